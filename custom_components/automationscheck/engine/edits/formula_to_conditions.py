"""Converts formulas into Home Assistant conditions that the UI editor can show."""

from math import isfinite
from typing import Any

from homeassistant.const import WEEKDAYS

from ..analysis.graph import Graph
from ..config.jinja import TemplateParser, templates_in
from ..config.tree_nodes import Config
from ..logic.formulas import (
    BEFORE,
    FALSE,
    TRUE,
    And,
    Compare,
    Formula,
    In,
    Junction,
    Opaque,
    Var,
    all_of,
    any_of,
)
from ..logic.solver import NoWitness
from ..logic.special_variables import AFTER_TEMPLATE_ERROR, CLOCK, DAY, EVENT, MOMENTS, WEEKDAY
from ..logic.value_sets import DOWN, NUMBERS, Edge, Values, canonical
from ..model.behaviour import Firing, WrittenConditions
from ..templates.evaluate import signatures
from .fix_context import Conditions, every, none, some, template

_MAX_ATOMS = 60
_SIGNS = {"above": ">", "below": "<"}


class InexpressibleError(Exception):
    """Raised when a test cannot be written as a Home Assistant condition."""


def is_satisfiable(graph: Graph, *formulas: Formula) -> bool:
    """Whether the formulas may hold together while every entity is available."""
    return graph.solver.available(*formulas) is not NoWitness.IMPOSSIBLE


def simplified(graph: Graph, formula: Formula, known: Formula) -> Formula:
    """Simplify a formula by dropping the parts that `known` implies, also for unavailable entities."""
    if len(formula.atoms) > _MAX_ATOMS:
        raise InexpressibleError
    if graph.solver.conceivable(~AFTER_TEMPLATE_ERROR, known, formula) is NoWitness.IMPOSSIBLE:
        return FALSE
    if graph.solver.conceivable(~AFTER_TEMPLATE_ERROR, known, ~formula) is NoWitness.IMPOSSIBLE:
        return TRUE
    if not isinstance(formula, Junction):
        return formula
    # Each part may rest on the others, so those that would need a template go first.
    parts = sorted(formula.parts, key=lambda part: all(var.when != BEFORE for var in part.reads))
    for index, part in enumerate(parts):
        others = parts[:index] + parts[index + 1 :]
        context = all_of(others) if isinstance(formula, And) else ~any_of(others)
        parts[index] = simplified(graph, part, known & context)
    return all_of(parts) if isinstance(formula, And) else any_of(parts)


def copied(clause: WrittenConditions) -> Conditions:
    """Return conditions as the user wrote them. Raise if they would mean something else elsewhere."""
    parser = TemplateParser({})
    for node in (inner for each in clause.conditions for inner in each.walk()):
        names = {name for site in templates_in(node.config) for name in parser.names(site.text)}
        if node.kind == "trigger" or names - signatures.global_names().keys():
            raise InexpressibleError
    written = [
        {"condition": "template", **node.config} if node.kind == "template" else node.config
        for node in clause.conditions
    ]
    return written if clause.holds else [none([every(written)])]


def conditions(graph: Graph, formula: Formula, firing: Firing | None = None) -> Conditions:
    """Convert a formula to a list of conditions. `firing` says which entity's old state a run can read."""
    if formula is TRUE:
        return []
    if isinstance(formula, And):
        return [each for part in formula.parts for each in conditions(graph, part, firing)]
    if isinstance(formula, Junction):
        return [some([every(conditions(graph, part, firing)) for part in formula.parts])]
    if isinstance(formula, Compare) and formula.left[:2] == formula.right[:2]:
        return [template(f"{_term(formula.left, firing)} {formula.relation} {_term(formula.right, firing)}")]
    if not isinstance(formula, In) or isinstance(formula, Opaque):
        raise InexpressibleError
    var, values = formula.var, formula.values
    if var[:2] == CLOCK[:2]:
        return [some([_time(low, high) for low, high in values.ranges()])]
    if var[:2] == WEEKDAY[:2]:
        days = [day for index, day in enumerate(WEEKDAYS) if index in values]
        return [{"condition": "time", "weekday": days}]
    if var.entity == EVENT:
        return [_event_field(var, values, firing)]
    if "." not in var.entity or var.attribute.startswith("@") or var.attribute in MOMENTS:
        raise InexpressibleError
    states = None if var.attribute else graph.catalog.states(var.entity)
    if values.edges and not states and (formula.numeric or NUMBERS & ~values):
        return [_number_condition(var, values, firing)]
    return [_state_condition(var, values, states, firing)]


def _term(var: Var, firing: Firing | None) -> str:
    """Return the template expression for the old or new value of the trigger's entity."""
    if firing is None or firing.through or firing.channel != ("state", var.entity):
        raise InexpressibleError
    state = "trigger.from_state" if var.when == BEFORE else "trigger.to_state"
    return f"{state}.attributes.get({var.attribute!r})" if var.attribute else f"{state}.state"


def _event_field(var: Var, values: Values, firing: Firing | None) -> Config:
    """Return a condition that an event field is one of some texts. A formula cannot tell 1 from "1"."""
    words, path = values.listed() or [], var.attribute.split(".")
    is_plain = path[0] == "data" and all(each.isidentifier() and not hasattr(dict, each) for each in path)
    are_texts = words and all(isinstance(each, str) for each in words)
    if not (firing and firing.kind == "event" and is_plain and are_texts):
        raise InexpressibleError
    return template(f"trigger.event.{var.attribute} " + (f"in {words}" if words[1:] else f"== {words[0]!r}"))


def _subject(var: Var) -> dict[str, Any]:
    return {"entity_id": var.entity} | ({"attribute": var.attribute} if var.attribute else {})


def _state_condition(
    var: Var, values: Values, states: tuple[str, ...] | None, firing: Firing | None
) -> Config:
    named = ~values if values.inverted else values
    words: list[Any] = sorted(named.words - {None}, key=str)
    if states:
        words = [each for each in (*states, *DOWN) if canonical(each) in named]
    if not words:
        raise InexpressibleError
    if var.when == BEFORE:
        relation = "not in" if values.inverted else "in"
        return template(f"{_term(var, firing)} {relation} {[str(each) for each in words]}")
    condition = {"condition": "state", **_subject(var), "state": words if words[1:] else words[0]}
    return none([condition]) if values.inverted else condition


def _number_condition(var: Var, values: Values, firing: Firing | None) -> Config:
    """Return a condition for ranges of numbers. A range fails for a missing value, so it may be negated."""
    with_missing = (None if var.attribute else DOWN[0]) in values
    ranges = list((NUMBERS & ~values if with_missing else values).ranges())
    if not ranges:
        raise InexpressibleError
    test = some([every(_between(var, low, high, firing)) for low, high in ranges])
    return none([test]) if with_missing else test


def _between(var: Var, low: Edge, high: Edge, firing: Firing | None) -> Conditions:
    """Return the conditions for one range of numbers. An inclusive bound needs a template."""
    bounds = [(low[0], "above", bool(low[1])), (high[0], "below", not high[1])]
    bounds = [(_number(value), key, strict) for value, key, strict in bounds if isfinite(value)]
    if var.when != BEFORE and bounds and all(strict for _, _, strict in bounds):
        return [{"condition": "numeric_state", **_subject(var), **{key: value for value, key, _ in bounds}}]
    if var.when == BEFORE:
        term = _term(var, firing)
    elif var.attribute:
        term = f"state_attr({var.entity!r}, {var.attribute!r})"
    else:
        term = f"states({var.entity!r})"
    tests = [f"{term} | float {_SIGNS[key]}{'' if strict else '='} {value}" for value, key, strict in bounds]
    return [template(" and ".join([f"is_number({term})", *tests]))]


def _number(value: float) -> float:
    return int(value) if value == int(value) else value


def _time(low: Edge, high: Edge) -> Config:
    # A single moment is written as the second that it begins.
    ends = (("after", low[0]), ("before", high[0] + (low[0] == high[0])))
    if not (edges := {key: int(value) for key, value in ends if 0 < value < DAY}):
        raise InexpressibleError
    times = {key: f"{each // 3600:02}:{each // 60 % 60:02}:{each % 60:02}" for key, each in edges.items()}
    return {"condition": "time", **times}
