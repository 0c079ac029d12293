"""The typed facts of a finding. Fixes and the handling of observations read these, and never its words."""

from typing import Literal, NamedTuple

from .home import Routine


class Misspelling(NamedTuple):
    """A name that does not exist, and the one that was probably meant."""

    kind: Literal["action", "entity", "field", "key", "option", "state", "target", "trigger_id", "variable"]
    written: str
    meant: str | None
    known: tuple[str, ...] = ()
    """The other names that would be right in its place, where the check has them at hand."""


class WrongType(NamedTuple):
    """A template uses a state's text as a number, or a state object as a state."""

    needed: Literal["number", "state"]
    sure: bool = True
    """False at a plus sign, which may have been meant to join texts."""


class BusyRoutine(NamedTuple):
    """The automation or script that drops a run because it is still running."""

    routine: Routine


class Harmless(NamedTuple):
    """The finding is a note because it matters little or is reported elsewhere, and not out of doubt."""


type Fact = Misspelling | WrongType | BusyRoutine | Harmless
