"""What one Ignore covers: a finding as it stood, whatever its automations and entities are called later."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple

import probatio

from .config.template_spacing import spacings

if TYPE_CHECKING:
    from .model.findings import Finding, Report
    from .model.home import Routine

type Lookup = Callable[[str], str | None]
"""Between entity ids and the ids of the entity registry, which stay through a rename."""

_PAIRS = [probatio.ExactSequence([str, str])]
SCHEMA = probatio.Schema(
    {
        probatio.Required("id"): str,
        probatio.Optional("type"): str,
        probatio.Optional("rank"): int,
        probatio.Optional("subject"): str,
        probatio.Optional("routines"): _PAIRS,
        probatio.Optional("entities"): [probatio.ExactSequence([str, probatio.Maybe(str)])],
        probatio.Optional("branches"): _PAIRS,
    }
)


class Suppression(NamedTuple):
    """With only an id, it covers that finding as it is next seen."""

    id: str
    type: str = ""
    rank: int = 0
    subject: str = ""
    """A hash, unless it is an entity."""
    routines: tuple[tuple[str, str], ...] = ()
    """Each one's key and entity id."""
    entities: tuple[tuple[str, str | None], ...] = ()
    """Each one's entity id and registry id."""
    branches: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, finding: Finding, registry_id: Lookup = lambda _: None) -> Suppression:
        """Just what the finding is now."""
        return cls(
            finding.id,
            finding.type,
            finding.severity.rank,
            _subject(finding),
            tuple((routine.stored_key, routine.entity_id) for routine in finding.routines),
            tuple((entity_id, registry_id(entity_id)) for entity_id in finding.extent.entities),
            finding.extent.branches,
        )

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Suppression:
        """JSON has lists for tuples."""
        fields: dict[str, Any] = {
            key: tuple(map(tuple, value)) if isinstance(value, list) else value
            for key, value in SCHEMA(stored).items()
        }
        return cls(**fields)

    def as_stored(self) -> dict[str, Any]:
        """The reverse."""
        return {
            key: list(map(list, value)) if isinstance(value, tuple) else value
            for key, value in self._asdict().items()
        }

    @property
    def names(self) -> list[str]:
        """Its automations' keys and entity ids, or else its own id."""
        return [name for routine in self.routines for name in routine] or [self.id]

    def entity_ids(self, renamed: Lookup) -> set[str]:
        """As they were, and as they are now."""
        now = (renamed(registry_id) for _, registry_id in self.entities if registry_id)
        return {entity_id for entity_id, _ in self.entities}.union(filter(None, now))

    def has(self, routine: Routine) -> bool:
        """One without an id is known by its entity id, also after a save has given it one."""
        return any(key in (routine.key, routine.stored_key, routine.entity_id) for key, _ in self.routines)

    def _is_about(self, finding: Finding) -> bool:
        """Whether it has this subject. Older entries hold the hash of a template as it was spaced."""
        if finding.type != self.type:
            return False
        return self.subject == _subject(finding) or self.subject in map(
            _hash, (finding.subject, *spacings(finding.subject))
        )

    def fits(self, finding: Finding) -> bool:
        """Whether the finding has gained nothing, entities aside."""
        if not self.type:
            return self.id in finding.ids
        marks = {mark for branch in self.branches for mark in branch}
        branches = finding.extent.branches
        return (
            self._is_about(finding)
            and finding.severity.rank >= self.rank
            and all(map(self.has, finding.routines))
            and len(branches) <= len(self.branches)
            and not any(marks.isdisjoint(branch) for branch in branches)
        )

    def is_part_of(self, finding: Finding, renamed: Lookup) -> bool:
        """Whether what was ignored is still there, inside a finding that may have grown."""
        return (
            self._is_about(finding)
            and sum(map(self.has, finding.routines)) >= min(len(self.routines), 2)
            and not (self.entities and self.entity_ids(renamed).isdisjoint(finding.extent.entities))
        )


def covering(
    entries: Iterable[Suppression], finding: Finding, renamed: Lookup = lambda _: None
) -> list[Suppression]:
    """Those that together cover a finding, if any do: two findings become one when an automation leaves."""
    wanted = set(finding.extent.entities)
    shares = {
        entry: wanted & entry.entity_ids(renamed) if entry.type else wanted
        for entry in entries
        if entry.fits(finding)
    }
    return (
        [entry for entry, share in shares.items() if share or not wanted]
        if wanted == set().union(*shares.values())
        else []
    )


def added(before: Report, after: Report) -> tuple[Finding, ...]:
    """What remains of a finding when an automation leaves it has a new id, but is nothing new."""
    earlier = defaultdict(list)
    for finding in before.findings:
        coverage = Suppression.of(finding)
        for routine in finding.routines:
            earlier[routine.key].append(coverage)
    return tuple(each for each in after.findings if not covering(earlier[each.routines[0].key], each))


def _subject(finding: Finding) -> str:
    """A trigger id can be a secret, and the store is no place for one."""
    named = finding.subject and finding.subject not in finding.extent.entities
    return _hash(spacings(finding.subject)[0]) if named else ""


def _hash(subject: str) -> str:
    return sha256(subject.encode()).hexdigest()
