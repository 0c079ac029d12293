"""Findings as data. `present` puts them into words."""

import builtins
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from hashlib import sha256
import json
from typing import TYPE_CHECKING, NamedTuple

from ..config.template_spacing import spacings
from ..logic.formulas import Var
from ..logic.values import Values
from .facts import Fact, Harmless
from .home import Routine, Skipped, Source
from .location import Location
from .messages import Argument, Text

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
        """Zero for the worst."""
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


class Confidence(StrEnum):
    """Whether the fault that a finding claims is established."""

    PROVEN = "proven"
    DOUBTFUL = "doubtful"
    """It rests on an assumption. It becomes a warning once runs show it."""


class DiagramNode(NamedTuple):
    """One stop on the way from a trigger to a result, for drawing."""

    kind: str
    """`trigger`, `automation`, `script`, `scene`, `group`, `area`, `entity`, `event`, `step` and the like."""
    label: Argument
    entity_id: str | None = None
    value: Argument = None


class Paragraph(NamedTuple):
    """Sentences, and the list that they lead up to."""

    sentences: tuple[Text, ...]
    items: tuple[Argument, ...] = ()
    ordered: bool = False


def paragraph(*sentences: Text | None, items: Iterable[Argument] = (), ordered: bool = False) -> Paragraph:
    """The way to make a `Paragraph`."""
    return Paragraph(tuple(filter(None, sentences)), tuple(items), ordered)


class Extent(NamedTuple):
    """How far a fault goes. An Ignore covers no more than this."""

    entities: tuple[str, ...] = ()
    branches: tuple[tuple[str, str], ...] = ()
    """Each by its path and a hash of its conditions: moving it changes only one, and editing it the other."""


def counted(locations: Iterable[Location]) -> tuple[tuple[str, str], ...]:
    """As `Extent.branches`, for tests that all have the same fault: only their number tells growth."""
    return tuple((location.path, "") for location in locations)


class Seen(NamedTuple):
    """How often runs have shown a fault."""

    times: int
    last: float
    """A timestamp."""
    traces: tuple[tuple[Routine, str], ...] = ()
    """The latest runs, by the ids of their traces."""


@dataclass(frozen=True, eq=False)
class Finding:
    """One fault."""

    type: str
    severity: Severity
    routines: tuple[Routine, ...]
    message: tuple[Paragraph, ...]
    """Its first sentence says what is wrong. What follows shows the witness."""
    advice: tuple[Text, ...]
    locations: tuple[Location, ...]
    """The first is the primary one."""
    subject: str = ""
    """The entity or trigger id that tells it from its automations' other findings of this type."""
    details: Mapping[str, Argument] = field(default_factory=dict)
    """The public keys that this type adds: an argument, a `list` of them, or None. They are shown raw."""
    routes: tuple[tuple[DiagramNode, ...], ...] = ()
    """One route for each side of a clash. A cycle is one route whose end leads to its start."""
    topics: frozenset[str] = frozenset()
    """The entities, or `TRIGGER_IDS`, whose other faults it can explain. Empty for all."""
    extent: Extent = field(default_factory=Extent)
    timeline: Timeline | None = None
    """It is told after the first paragraph of the message."""
    seen: Seen | None = None
    observed: bool = False
    """Whether only runs showed it."""
    facts: tuple[Fact, ...] = ()

    def fact[T: Fact](self, kind: builtins.type[T]) -> T | None:
        """Return its fact of this class, if it has one."""
        return next((each for each in self.facts if isinstance(each, kind)), None)

    @property
    def confidence(self) -> Confidence:
        """Errors and warnings are proven. A note is doubtful, unless it is only harmless."""
        doubtful = self.severity is Severity.NOTE and self.fact(Harmless) is None
        return Confidence.DOUBTFUL if doubtful else Confidence.PROVEN

    @property
    def sources(self) -> list[Source]:
        """Its automations and scripts, and the other sources in which it has a location."""
        return list(dict.fromkeys((*self.routines, *(each.source for each in self.locations))))

    @cached_property
    def id(self) -> str:
        """Users' ignored repairs are stored under this, so the recipe can never change."""
        return self._id_for(self.subject)

    @cached_property
    def ids(self) -> frozenset[str]:
        """Its id, and those that it had if its template was spaced in another of the usual ways."""
        return frozenset({self.id, *map(self._id_for, spacings(self.subject))})

    def _id_for(self, subject: str) -> str:
        identity = json.dumps([sorted(routine.key for routine in self.routines), subject])
        return f"{self.type}_{sha256(identity.encode()).hexdigest()[:16]}"


TRIGGER_IDS = "trigger ids"


@dataclass(frozen=True)
class Report:
    """The result of one check."""

    findings: tuple[Finding, ...]
    """Worst first, in a fixed order."""
    checked: int
    skipped: tuple[Skipped, ...]
    partly_checked: tuple[Skipped, ...] = ()
    """Those of the checked for which a search was cut short."""
    changing_steps: int = 0
    """How many steps that can run change a state."""
    unresolved: Mapping[Routine, int] = field(default_factory=dict)
    """How many of those have a target that could not be worked out."""
    called: Mapping[Routine, tuple[Routine, ...]] = field(default_factory=dict)
    """The scripts and automations that each runs, whose values can turn up in its findings."""
    consulted: frozenset[str] = frozenset()
    """The entities that were asked about. A change to any other leaves the findings as they are."""
    behaviours: Sequence[Behaviour] = ()
    lapsed: frozenset[tuple[str, str]] = frozenset()
    """Types and keys of faults that runs showed, and that have stopped without being mended."""
    confirmations: Mapping[str, Confirmation] = field(default_factory=dict)
    """How runs confirm each type of finding that they can confirm."""
    fixable: frozenset[str] = frozenset()
    """The types that can have fixes. Whether a finding has any is worked out only on request."""


class TimelineEntry(NamedTuple):
    """One moment."""

    seconds: float | None
    """Since the first. None where a template or a device decides how long it takes."""
    says: Text
    firing: Firing | None = None
    """What happens then, if it comes from outside. The story can be played from these."""


class Timeline(NamedTuple):
    """Its last moment is the fault."""

    entries: tuple[TimelineEntry, ...]
    setting: tuple[tuple[Var, Values], ...]
    """How the home is at the start."""
