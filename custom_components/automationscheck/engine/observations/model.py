"""What runs have shown, as data. It names automations and scripts by their keys, which outlast a rename."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import NamedTuple

from ..model.findings import Finding

ERROR = "error"
"""The kind of mark that a run leaves when it ends in an error. Every other kind is a type of finding."""

NAMING = ("unknown_entity", "unknown_target")
"""The types that explain an error only if it names their subject."""
CYCLES = ("loop", "self_trigger")

FLAPS = 20
"""So many reversals running are flapping."""
FAILURES = 3
"""So many errors running are failing."""
RUNAWAY = 50
"""So many runs that started each other are a loop, whatever the checks say."""


class Participant(NamedTuple):
    """One automation's part in a conflict."""

    key: str
    side: int
    """The same for those that agree."""
    value: str | None
    """Only if it is one of the entity's listed states, since any other could be a secret."""


@dataclass(frozen=True, slots=True)
class Observation:
    """One fault, and the latest time that it happened."""

    kind: str
    routines: tuple[str, ...]
    subject: str = ""
    """The entity. For an error or a dropped run, its place."""
    attribute: str = ""
    proven: bool = False
    """Whether it would make a finding alone. Otherwise it only confirms one."""
    places: tuple[tuple[str, str], ...] = ()
    """Keys and paths, the primary one first."""
    traces: tuple[tuple[str, str], ...] = ()
    """Keys and run ids."""
    shares: tuple[Participant, ...] = ()
    cause: str = ""
    """The entity that the runs answered, or the class of their error."""
    named: tuple[str, ...] = ()
    """The subjects of findings that the error names."""
    of_the_action: bool = False
    """Whether the action took the call and then failed, as when a device is offline."""
    times: int = 1
    last: float = 0
    versions: tuple[tuple[str, str], ...] = ()
    """A hash of the configuration of each automation and script that took part."""
    complaint: str = field(default="", repr=False)
    """The error's text. It can quote action data, so it is never stored."""

    @property
    def identity(self) -> tuple[object, ...]:
        """The same for each time that the same fault happens."""
        return self.kind, frozenset(self.routines), self.subject, self.attribute


class Confirmation(NamedTuple):
    """How real runs show a type of finding."""

    kind: str
    """The kind of observation that can show it."""
    shows: Callable[[Observation, Finding], bool]
    sure_texts: Mapping[str, str | None] = MappingProxyType({})
    """What takes the place of each sentence of doubt once the fault has happened. None drops it."""
