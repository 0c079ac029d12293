"""Translates a command to a `switch_as_x` entity into the command that its source switch gets."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from ...domains.actions import PropertyWrite
from ...domains.states import ON_OFF
from ...logic.formulas import STATE
from ...logic.value_sets import Values
from ...model.switch_as_x import SourceSwitch
from ...templates.evaluate.symbols import UNDEFINED, Symbol, lift, unknown


def switch_writes(source: SourceSwitch, writes: Iterable[PropertyWrite]) -> list[PropertyWrite]:
    """Return the writes as on/off writes to the source switch, dropping brightness, speed and position."""
    return [
        write._replace(value=lift(source, partial(_switch_state, source), write.value))
        for write in writes
        if write.attribute == STATE
    ]


def _switch_state(source: SourceSwitch, value: Any) -> Any:
    if isinstance(value, Symbol):
        return value if value is UNDEFINED or source.states == ON_OFF else unknown(source, value)
    meant = [
        state
        for own, state in zip(source.states, ON_OFF, strict=True)
        if (own in value if isinstance(value, Values) else own == value)
    ]
    return meant[0] if len(meant) == 1 else UNDEFINED
