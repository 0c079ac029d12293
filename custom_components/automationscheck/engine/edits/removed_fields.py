"""Proposes the field that was meant where an action lacks one, such as the successor of a removed field."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from homeassistant.util.color import color_temperature_mired_to_kelvin

from ..config.jinja import is_template
from ..config.key_spellings import DATA_KEYS, TARGET_KEYS
from ..config.template_tokens import Code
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
_OF_EVERY_ACTION = (*TARGET_KEYS, "exclude", "metadata")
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
    converted: int | str
    certain = True
    for routine, renames in renamed(
        context.finding.locations, fact.written, successor.field, DATA_KEYS
    ).items():
        for rename in renames:
            if successor.convert:
                value = at(routine.config, rename.keys)
                if is_template(value):
                    converted, certain = _in_kelvins(value), False
                elif is_numeric(value) and 0 < float(value) < _MOST_MIREDS:
                    converted = successor.convert(float(value))
                else:
                    return
                edits.setdefault(routine, []).append(Put(rename.keys, converted))
            edits.setdefault(routine, []).append(rename)
    title = text("fix_replace", old=quoted(fact.written), new=quoted(successor.field))
    yield Proposal(title, edits, (text("fix_converted"),) if successor.convert else (), certain=certain)


def _in_kelvins(template: str) -> str:
    """Return a template that converts the result of another from mireds."""
    code = Code(template)
    blocks = [token.kind for _, token in code if token.kind.endswith(("_begin", "data"))]
    if blocks == ["variable_begin"]:
        return f"{{{{ (1000000 / ({code.text(1, len(code.tokens) - 2)}) | float) | int }}}}"
    return f"{{% set mireds %}}{template.rstrip()}{{% endset %}}{{{{ (1000000 / mireds | float) | int }}}}"


def use_other_field(context: FixContext) -> Iterator[Proposal]:
    """Propose the action's only other field for one that it does not have, as `option` for `value`."""
    fact, action = context.finding.fact(Misspelling), str(context.finding.details.get("action"))
    known = context.graph.catalog.action(action)
    fields = [each for each in known.fields if each not in _OF_EVERY_ACTION] if known else []
    if not fact or fact.kind != "field" or fact.meant or len(fields) != 1:
        return
    edits = renamed(context.finding.locations, fact.written, fields[0], DATA_KEYS)
    for routine, renames in edits.items():
        # YAML reads a bare on or off as a boolean, which is not the name of any mode or option.
        values = ((each.keys, at(routine.config, each.keys)) for each in list(renames))
        is_named = fields[0].endswith(("mode", "option"))
        renames[:0] = [
            Put(keys, "on" if value else "off")
            for keys, value in values
            if is_named and isinstance(value, bool)
        ]
    yield Proposal(text("fix_replace", old=quoted(fact.written), new=quoted(fields[0])), edits)
