"""Defines the typed facts of a finding, which fixes and observations read instead of its message."""

from typing import Literal, NamedTuple

from .home import Routine
from .rules import Rule


class Misspelling(NamedTuple):
    """A name that does not exist, and the one that was probably meant."""

    kind: Literal[
        "action", "attribute", "entity", "field", "key", "option", "state", "target", "trigger_id", "variable"
    ]
    written: str
    meant: str | None
    known: tuple[str, ...] = ()
    """The other names that would be valid in this place, if the check has them."""


class WrongType(NamedTuple):
    """The fact that a template uses a state's text as a number, or a state object as a state."""

    needed: Literal["number", "state"]
    sure: bool = True
    """Whether the needed type is certain. It is not at a plus sign, which may be meant to join texts."""


class MissingTriggerKey(NamedTuple):
    """The fact that a template reads a key of `trigger` which some of the triggers do not have."""

    key: str


class GuardsNothing(NamedTuple):
    """The fact that a condition is the last step of its block, so that nothing depends on it."""


class RemovedDevice(NamedTuple):
    """The removed device that a missing entity belonged to."""

    device_id: str


class BusyRoutine(NamedTuple):
    """The automation or script that drops a run because it is still running."""

    routine: Routine


class OfRule(NamedTuple):
    """The house rule that a finding is about."""

    rule: Rule


class Harmless(NamedTuple):
    """Marks a finding as a note because it matters little or is reported elsewhere, not out of doubt."""


type Fact = (
    Misspelling
    | WrongType
    | MissingTriggerKey
    | GuardsNothing
    | RemovedDevice
    | BusyRoutine
    | OfRule
    | Harmless
)
