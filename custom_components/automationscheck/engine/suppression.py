"""Records a finding that the user ignored, and recognises it later, even after things are renamed."""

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
"""Maps an entity id to its registry id, or the reverse. Registry ids survive a rename."""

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
    """The record of an ignored finding. With only an id, it covers that finding as it is next seen."""

    id: str
    type: str = ""
    rank: int = 0
    subject: str = ""
    """A hash of the finding's subject. It is empty if the subject is an entity."""
    routines: tuple[tuple[str, str], ...] = ()
    """The key and the entity id of each automation or script in the finding."""
    entities: tuple[tuple[str, str | None], ...] = ()
    """The entity id and the registry id of each entity in the finding."""
    branches: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, finding: Finding, registry_id: Lookup = lambda _: None) -> Suppression:
        """Return a suppression that covers exactly what the finding includes now."""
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
        """Validate stored JSON data and build a suppression from it."""
        fields: dict[str, Any] = {
            key: tuple(map(tuple, value)) if isinstance(value, list) else value
            for key, value in SCHEMA(stored).items()
        }
        return cls(**fields)

    def as_stored(self) -> dict[str, Any]:
        """Return the suppression as JSON data for storage."""
        return {
            key: list(map(list, value)) if isinstance(value, tuple) else value
            for key, value in self._asdict().items()
        }

    @property
    def names(self) -> list[str]:
        """The keys and entity ids of the suppression's routines, or its id if it has no routines."""
        return [name for routine in self.routines for name in routine] or [self.id]

    def entity_ids(self, renamed: Lookup) -> set[str]:
        """Return the ids of the suppression's entities, both as stored and after any rename."""
        now = (renamed(registry_id) for _, registry_id in self.entities if registry_id)
        return {entity_id for entity_id, _ in self.entities}.union(filter(None, now))

    def has(self, routine: Routine) -> bool:
        """Whether the suppression includes a routine. One stored without an id is matched by entity id."""
        return any(key in (routine.key, routine.stored_key, routine.entity_id) for key, _ in self.routines)

    def _is_about(self, finding: Finding) -> bool:
        """Whether the finding has the same type and subject. Older entries hash a template as spaced."""
        if finding.type != self.type:
            return False
        if self.subject == _subject(finding):
            return True
        return self.subject in map(_hash, (finding.subject, *spacings(finding.subject)))

    def fits(self, finding: Finding) -> bool:
        """Whether the finding matches and is no more severe or wider than when ignored, entities aside."""
        if not self.type:
            return self.id in finding.ids
        known = {part for branch in self.branches for part in branch}
        branches = finding.extent.branches
        return (
            self._is_about(finding)
            and finding.severity.rank >= self.rank
            and all(map(self.has, finding.routines))
            and len(branches) <= len(self.branches)
            and not any(known.isdisjoint(branch) for branch in branches)
        )

    def is_part_of(self, finding: Finding, renamed: Lookup) -> bool:
        """Whether the ignored fault is still part of this finding, which may have grown since."""
        return (
            self._is_about(finding)
            and sum(map(self.has, finding.routines)) >= min(len(self.routines), 2)
            and not (self.entities and self.entity_ids(renamed).isdisjoint(finding.extent.entities))
        )


def covering(
    entries: Iterable[Suppression], finding: Finding, renamed: Lookup = lambda _: None
) -> list[Suppression]:
    """Return the suppressions that cover a finding or any part of it, or an empty list if there are none."""
    entries = list(entries)
    found = (entry for each in (finding, *finding.parts) for entry in _covering(entries, each, renamed))
    return list(dict.fromkeys(found))


def _covering(entries: list[Suppression], finding: Finding, renamed: Lookup) -> list[Suppression]:
    # It can take several, because two findings become one when an automation leaves them.
    wanted = set(finding.extent.entities)
    covered = {
        entry: wanted & entry.entity_ids(renamed) if entry.type else wanted
        for entry in entries
        if entry.fits(finding)
    }
    if wanted != set().union(*covered.values()):
        return []
    return [entry for entry, entities in covered.items() if entities or not wanted]


def new_findings(before: Report, after: Report) -> tuple[Finding, ...]:
    """Return the findings that are new in `after`. What remains of an earlier finding is not new."""
    earlier = defaultdict(list)
    for finding in (part for each in before.findings for part in each.parts or (each,)):
        suppression = Suppression.of(finding)
        for key in [routine.key for routine in finding.routines] + [finding.subject]:
            earlier[key].append(suppression)
    return tuple(
        each
        for each in after.findings
        if not all(
            covering(earlier[part.routines[0].key if part.routines else part.subject], part)
            for part in each.parts or (each,)
        )
    )


def _subject(finding: Finding) -> str:
    """Return the subject to store. It is hashed, because a trigger id can be a secret."""
    named = finding.subject and finding.subject not in finding.extent.entities
    return _hash(spacings(finding.subject)[0]) if named else ""


def _hash(subject: str) -> str:
    return sha256(subject.encode()).hexdigest()
