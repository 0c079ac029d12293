"""Defines findings and the report of a check, as data. The `render` package puts them into words."""

import builtins
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from hashlib import sha256
import json
from typing import TYPE_CHECKING, NamedTuple

from ..config.template_spacing import spacings
from ..logic.formulas import Formula, Var
from ..logic.value_sets import Values
from .facts import Fact, Harmless
from .home import Routine, Skipped, Source
from .location import Location
from .messages import Argument, Text
from .rules import Rule

if TYPE_CHECKING:
    from ..observations.model import Confirmation
    from .behaviour import Behaviour, Firing


class Severity(StrEnum):
    """How bad a finding is, worst first."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"

    @property
    def rank(self) -> int:
        """The severity as a number for sorting, with 0 for the worst."""
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


class Confidence(StrEnum):
    """Whether the fault that a finding claims is established."""

    PROVEN = "proven"
    DOUBTFUL = "doubtful"
    """The finding depends on an assumption. It becomes a warning once real runs show the fault."""


class DiagramNode(NamedTuple):
    """One node in a finding's diagram, on the path from a trigger to a result."""

    kind: str
    """The type of node, such as `trigger`, `automation`, `script`, `scene`, `entity` or `step`."""
    label: Argument
    entity_id: str | None = None
    value: Argument = None


class Paragraph(NamedTuple):
    """A paragraph of a finding's message: sentences, optionally followed by a list of items."""

    sentences: tuple[Text, ...]
    items: tuple[Argument, ...] = ()
    ordered: bool = False


def paragraph(*sentences: Text | None, items: Iterable[Argument] = (), ordered: bool = False) -> Paragraph:
    """Build a `Paragraph`, leaving out the sentences that are None."""
    return Paragraph(tuple(filter(None, sentences)), tuple(items), ordered)


class Extent(NamedTuple):
    """The entities and branches that a finding includes. A suppression covers no more than these."""

    entities: tuple[str, ...] = ()
    branches: tuple[tuple[str, str], ...] = ()
    """Each branch's path and a hash of its conditions. Moving or editing it changes only one of the two."""


def counted_branches(locations: Iterable[Location]) -> tuple[tuple[str, str], ...]:
    """Return `Extent.branches` without hashes, for tests with one fault where only their number matters."""
    return tuple((location.path, "") for location in locations)


class Seen(NamedTuple):
    """How often, and when last, real runs have shown a fault."""

    times: int
    last: float
    """The timestamp of the latest run that showed the fault."""
    traces: tuple[tuple[Routine, str], ...] = ()
    """The latest runs that showed the fault, each as its routine and trace id."""


class CommonCause(NamedTuple):
    """Marks the findings that come from one mistake, so that they are reported as one."""

    key: Hashable
    label: Argument
    """What stands for this finding in the message of the one that it is merged into."""
    lead: str = "same_mistake"
    """The key of the sentence that leads to the list of labels."""


@dataclass(frozen=True, eq=False)
class Finding:
    """One fault that is reported to the user, with its message, advice and locations."""

    type: str
    severity: Severity
    routines: tuple[Routine, ...]
    message: tuple[Paragraph, ...]
    """The paragraphs of the message. The first sentence says what is wrong; the rest shows the witness."""
    advice: tuple[Text, ...]
    locations: tuple[Location, ...]
    """The places in the configuration that are involved, the primary one first."""
    subject: str = ""
    """The entity or trigger id that distinguishes this from its routines' other findings of the type."""
    details: Mapping[str, Argument] = field(default_factory=dict)
    """The public keys that this type adds, each an argument, a `list` of them or None. They are shown raw."""
    routes: tuple[tuple[DiagramNode, ...], ...] = ()
    """The diagram: a path for each side of a clash, or for a cycle one path whose end leads to its start."""
    topics: frozenset[str] = frozenset()
    """The entities, or `TRIGGER_IDS`, whose other faults this finding can explain. Empty means all."""
    extent: Extent = field(default_factory=Extent)
    timeline: Timeline | None = None
    """The events that lead to the fault, shown after the first paragraph of the message."""
    seen: Seen | None = None
    observed: bool = False
    """Whether the finding comes only from observed runs, and not from a check."""
    facts: tuple[Fact, ...] = ()
    cause: CommonCause | None = None
    parts: tuple[Finding, ...] = ()
    """The findings that were merged into this one. A suppression of any of them covers it."""
    blamed: tuple[Routine, ...] = ()
    """The automations that the title names, if the others only suffer from the fault."""

    def fact[T: Fact](self, kind: builtins.type[T]) -> T | None:
        """Return the finding's fact of this class, or None if it has none."""
        return next((each for each in self.facts if isinstance(each, kind)), None)

    @property
    def confidence(self) -> Confidence:
        """Whether the finding is proven or doubtful. Only notes that are not `Harmless` are doubtful."""
        doubtful = self.severity is Severity.NOTE and self.fact(Harmless) is None
        return Confidence.DOUBTFUL if doubtful else Confidence.PROVEN

    @property
    def sources(self) -> list[Source]:
        """The finding's automations and scripts, and the other sources in which it has a location."""
        return list(dict.fromkeys((*self.routines, *(each.source for each in self.locations))))

    @property
    def named(self) -> Sequence[Source]:
        """The sources that stand for the finding in a title or a list."""
        return self.blamed or self.routines or self.sources

    @cached_property
    def id(self) -> str:
        """The finding's stable id. Ignored repairs are stored under it, so its formula must never change."""
        return self._id_for(self.subject)

    @cached_property
    def ids(self) -> frozenset[str]:
        """The finding's id, those of its parts, and those that other usual spacings of a template give."""
        own = frozenset({self.id, *map(self._id_for, spacings(self.subject))})
        return own.union(*(each.ids for each in self.parts))

    def _id_for(self, subject: str) -> str:
        identity = json.dumps([sorted(routine.key for routine in self.routines), subject])
        return f"{self.type}_{sha256(identity.encode()).hexdigest()[:16]}"


TRIGGER_IDS = "trigger ids"


@dataclass(frozen=True)
class Report:
    """The result of checking a home: the findings, and what was checked or skipped."""

    findings: tuple[Finding, ...]
    """The findings, worst first and in a fixed order."""
    checked: int
    skipped: tuple[Skipped, ...]
    partly_checked: tuple[Skipped, ...] = ()
    """The checked routines for which a search was cut short."""
    changing_steps: int = 0
    """The number of steps that can run and that change a state."""
    unresolved: Mapping[Routine, int] = field(default_factory=dict)
    """The number of state-changing steps in each routine whose target could not be resolved."""
    called: Mapping[Routine, tuple[Routine, ...]] = field(default_factory=dict)
    """The scripts and automations that each routine runs, whose values can appear in its findings."""
    consulted: frozenset[str] = frozenset()
    """The entities that the check asked about. A change to any other leaves the findings as they are."""
    behaviours: Sequence[Behaviour] = ()
    of_routines: tuple[Finding, ...] = ()
    """The findings as the checks gave them, before other sources were added and findings were merged."""
    lapsed: frozenset[tuple[str, str]] = frozenset()
    """The type and routine key of each observed fault that has stopped without being fixed."""
    confirmations: Mapping[str, Confirmation] = field(default_factory=dict)
    """The rule by which observed runs confirm a finding, for each type that has one."""
    fixable: frozenset[str] = frozenset()
    """The finding types that can have fixes. A finding's actual fixes are worked out only on request."""
    rules: Mapping[Rule, Formula] = field(default_factory=dict)
    """The house rules, each with its conditions."""
    exposed: Mapping[Behaviour, Sequence[Firing]] = field(default_factory=dict)
    """Each automation's firings that an entity can cause by merely coming back."""


class TimelineEntry(NamedTuple):
    """One event in the timeline of a finding."""

    seconds: float | None
    """The time since the first entry, or None if a template or a device decides it."""
    says: Text
    firing: Firing | None = None
    """The firing that happens at this point, if it comes from outside. These let a test replay the events."""


class Timeline(NamedTuple):
    """The sequence of events that leads to a fault. The last entry is the fault itself."""

    entries: tuple[TimelineEntry, ...]
    setting: tuple[tuple[Var, Values], ...]
    """The values that variables have at the start of the timeline."""
