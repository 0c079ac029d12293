"""A command to an entity that is made from a switch, as the command that the switch gets."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from ...domains.actions import PropertyWrite
from ...domains.states import ON_OFF
from ...logic.formulas import STATE
from ...logic.values import Values
from ...model.switch_as_x import SourceSwitch
from ...templates.evaluate.symbols import UNDEFINED, Symbol, lift, unknown


def switch_writes(stand_in: SourceSwitch, writes: Iterable[PropertyWrite]) -> list[PropertyWrite]:
    """It has no brightness, speed or position."""
    return [
        write._replace(value=lift(stand_in, partial(_switch_state, stand_in), write.value))
        for write in writes
        if write.attribute == STATE
    ]


def _switch_state(stand_in: SourceSwitch, value: Any) -> Any:
    if isinstance(value, Symbol):
        return value if value is UNDEFINED or stand_in.states == ON_OFF else unknown(stand_in, value)
    meant = [
        state
        for own, state in zip(stand_in.states, ON_OFF, strict=True)
        if (own in value if isinstance(value, Values) else own == value)
    ]
    return meant[0] if len(meant) == 1 else UNDEFINED
