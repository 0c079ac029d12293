"""Defines observations of real runs. They name routines by their keys, which survive a rename."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import NamedTuple

from ..model.findings import Finding

ERROR = "error"
"""The kind of observation for a run that ends in an error. Every other kind is a type of finding."""

CONFIRMED_BY_NAME = ("unknown_entity", "unknown_target")
"""The finding types that explain an error only if the error names their subject."""
GROWING = ("fires_on_reconnect", "interrupted_run")
"""The kinds of observation that are kept while unproven, since they may become proven."""
BREACH = "broken_rule"
"""The kind of observation whose subject is the id of a house rule, and whose attribute is its version."""
CYCLES = ("loop", "self_trigger")

FLAPS = 20
"""The number of reversals in a row that counts as flapping."""
FAILURES = 3
"""The number of errors in a row that counts as failing."""
RECONNECTS = 3
"""The number of runs, started by a mere return, that make a finding of one that is not dangerous."""
RUNAWAY = 50
"""The number of runs starting each other that counts as a loop, whatever the checks say."""


class Participant(NamedTuple):
    """One automation's part in a conflict."""

    key: str
    side: int
    """A number that is the same for participants which set the same value."""
    value: str | None
    """The value that was set, if it is one of the entity's listed states. Any other could be a secret."""


@dataclass(frozen=True, slots=True)
class Observation:
    """A fault that was seen in real runs, with how often and when it last happened."""

    kind: str
    routines: tuple[str, ...]
    subject: str = ""
    """The entity concerned or, for an error or a dropped run, the place at which it happened."""
    attribute: str = ""
    proven: bool = False
    """Whether the observation is enough for a finding by itself. Otherwise it only confirms one."""
    places: tuple[tuple[str, str], ...] = ()
    """The routine key and path of each location, the primary one first."""
    traces: tuple[tuple[str, str], ...] = ()
    """The routine key and run id of each trace."""
    shares: tuple[Participant, ...] = ()
    cause: str = ""
    """The entity that the runs reacted to, or the class of their error."""
    named: tuple[str, ...] = ()
    """The subjects of findings that the error message names."""
    of_the_action: bool = False
    """Whether the action accepted the call and then failed, as when a device is offline."""
    times: int = 1
    last: float = 0
    versions: tuple[tuple[str, str], ...] = ()
    """A hash of the configuration of each automation and script that took part."""
    complaint: str = field(default="", repr=False)
    """The error's text. It can quote action data, so it is never stored."""

    @property
    def identity(self) -> tuple[object, ...]:
        """A key that is the same each time that the same fault is observed."""
        return self.kind, frozenset(self.routines), self.subject, self.attribute


class Confirmation(NamedTuple):
    """A rule that says which observations confirm a type of finding."""

    kind: str
    """The kind of observation that can confirm the finding."""
    shows: Callable[[Observation, Finding], bool]
    sure_texts: Mapping[str, str | None] = MappingProxyType({})
    """The translation key that replaces each caveat once the fault has happened. None drops the caveat."""
