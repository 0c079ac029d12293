"""A fault that unfolds over time, moment by moment."""

from typing import NamedTuple

from ..logic.formulas import Var
from ..logic.values import Values
from .arguments import Text
from .behaviour import Firing


class Beat(NamedTuple):
    """One moment."""

    seconds: float | None
    """Since the first. None where a template or a device decides how long it takes."""
    says: Text
    firing: Firing | None = None
    """What happens then, if it comes from outside. The story can be played from these."""


class Timeline(NamedTuple):
    """Its last moment is the fault."""

    beats: tuple[Beat, ...]
    setting: tuple[tuple[Var, Values], ...]
    """How the home is at the start."""
