"""Proposes the successor of an action's field that Home Assistant has removed, with the value converted."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from homeassistant.util.color import color_temperature_mired_to_kelvin

from ..config.key_spellings import DATA_KEYS
from ..model.facts import Misspelling
from ..model.messages import quoted, text
from ..read.template_result_types import is_numeric
from .fix_context import FixContext
from .operations import Edits, Proposal, Put, at
from .text_edits import renamed


class Successor(NamedTuple):
    """The field that took the place of a removed one."""

    field: str
    convert: Callable[[float], int] | None = None
    """Converts a value to the new field's unit. None if the unit is the same."""


_LIGHT = {
    "color_temp": Successor("color_temp_kelvin", color_temperature_mired_to_kelvin),
    "kelvin": Successor("color_temp_kelvin"),
}
_SUCCESSORS = {"light.turn_on": _LIGHT, "light.toggle": _LIGHT}
# A larger colour temperature is not in mireds, so it is unclear what it should be converted to.
_MOST_MIREDS = 1000


def successor_of(action: str, field: str) -> Successor | None:
    """Return what replaced a removed field of an action, or None for any other field."""
    return _SUCCESSORS.get(action, {}).get(field)


def replace_removed_field(context: FixContext) -> Iterator[Proposal]:
    """Propose the new field at each place where the old one's value can be carried over."""
    fact, action = context.finding.fact(Misspelling), str(context.finding.details.get("action"))
    if not fact or fact.kind != "field" or not (successor := successor_of(action, fact.written)):
        return
    edits: Edits = {}
    for routine, renames in renamed(
        context.finding.locations, fact.written, successor.field, DATA_KEYS
    ).items():
        for rename in renames:
            if successor.convert:
                value = at(routine.config, rename.keys)
                if not is_numeric(value) or not 0 < float(value) < _MOST_MIREDS:
                    return
                edits.setdefault(routine, []).append(Put(rename.keys, successor.convert(float(value))))
            edits.setdefault(routine, []).append(rename)
    title = text("fix_replace", old=quoted(fact.written), new=quoted(successor.field))
    yield Proposal(title, edits, (text("fix_converted"),) if successor.convert else (), certain=True)
