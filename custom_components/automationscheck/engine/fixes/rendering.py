"""Formulas as conditions that the editor can show."""

from math import isfinite
from typing import Any

from homeassistant.const import WEEKDAYS

from ..analysis.graph import Graph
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
from ..logic.values import DOWN, NUMBERS, Edge, Values, canonical
from ..logic.variables import CLOCK, DAY, MENDED, MOMENTS, WEEKDAY
from ..model.behaviour import Clause, Firing
from ..syntax.jinja import Parser, sites_in
from ..syntax.nodes import Config
from ..templates import signatures
from .case import Conditions, every, none, some, template

_ATOMS = 60
_SIGNS = {"above": ">", "below": "<"}


class UnsayableError(Exception):
    """No condition asks for this."""


def holds_somewhere(graph: Graph, *formulas: Formula) -> bool:
    """While every entity is available."""
    return graph.situations.available(*formulas) is not NoWitness.IMPOSSIBLE


def simplified(graph: Graph, formula: Formula, known: Formula) -> Formula:
    """Simplify a formula by dropping the parts that `known` implies, also for unavailable entities."""
    if len(formula.atoms) > _ATOMS:
        raise UnsayableError
    if graph.situations.conceivable(~MENDED, known, formula) is NoWitness.IMPOSSIBLE:
        return FALSE
    if graph.situations.conceivable(~MENDED, known, ~formula) is NoWitness.IMPOSSIBLE:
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


def copied(clause: Clause) -> Conditions:
    """Conditions as the user wrote them, if they mean the same in any automation."""
    parser = Parser({})
    for node in (inner for each in clause.conditions for inner in each.walk()):
        names = {name for site in sites_in(node.config) for name in parser.names(site.text)}
        if node.kind == "trigger" or names - signatures.global_names().keys():
            raise UnsayableError
    written = [
        {"condition": "template", **node.config} if node.kind == "template" else node.config
        for node in clause.conditions
    ]
    return written if clause.holds else [none([every(written)])]


def conditions(graph: Graph, formula: Formula, firing: Firing | None = None) -> Conditions:
    """All of which hold just when it does. `firing` tells of which entity a run knows the former state."""
    if formula is TRUE:
        return []
    if isinstance(formula, And):
        return [each for part in formula.parts for each in conditions(graph, part, firing)]
    if isinstance(formula, Junction):
        return [some([every(conditions(graph, part, firing)) for part in formula.parts])]
    if isinstance(formula, Compare) and formula.left[:2] == formula.right[:2]:
        return [template(f"{_term(formula.left, firing)} {formula.relation} {_term(formula.right, firing)}")]
    if not isinstance(formula, In) or isinstance(formula, Opaque):
        raise UnsayableError
    var, values = formula.var, formula.values
    if var[:2] == CLOCK[:2]:
        return [some([_time(low, high) for low, high in values.ranges()])]
    if var[:2] == WEEKDAY[:2]:
        return [
            {"condition": "time", "weekday": [day for index, day in enumerate(WEEKDAYS) if index in values]}
        ]
    if "." not in var.entity or var.attribute.startswith("@") or var.attribute in MOMENTS:
        raise UnsayableError
    states = None if var.attribute else graph.catalog.states(var.entity)
    if values.edges and not states and (formula.numeric or NUMBERS & ~values):
        return [_numbers(var, values, firing)]
    return [_words(var, values, states, firing)]


def _term(var: Var, firing: Firing | None) -> str:
    """In a template."""
    if firing is None or firing.through or firing.channel != ("state", var.entity):
        raise UnsayableError
    state = "trigger.from_state" if var.when == BEFORE else "trigger.to_state"
    return f"{state}.attributes.get({var.attribute!r})" if var.attribute else f"{state}.state"


def _about(var: Var) -> dict[str, Any]:
    return {"entity_id": var.entity} | ({"attribute": var.attribute} if var.attribute else {})


def _words(var: Var, values: Values, states: tuple[str, ...] | None, firing: Firing | None) -> Config:
    named = ~values if values.inverted else values
    words: list[Any] = (
        [each for each in (*states, *DOWN) if canonical(each) in named]
        if states
        else sorted(named.words - {None}, key=str)
    )
    if not words:
        raise UnsayableError
    if var.when == BEFORE:
        relation = "not in" if values.inverted else "in"
        return template(f"{_term(var, firing)} {relation} {[str(each) for each in words]}")
    condition = {"condition": "state", **_about(var), "state": words if words[1:] else words[0]}
    return none([condition]) if values.inverted else condition


def _numbers(var: Var, values: Values, firing: Firing | None) -> Config:
    """A test of a range fails for a missing value, so values that include one are said by their opposite."""
    with_missing = (None if var.attribute else DOWN[0]) in values
    ranges = list((NUMBERS & ~values if with_missing else values).ranges())
    if not ranges:
        raise UnsayableError
    test = some([every(_between(var, low, high, firing)) for low, high in ranges])
    return none([test]) if with_missing else test


def _between(var: Var, low: Edge, high: Edge, firing: Firing | None) -> Conditions:
    """Conditions for one range of numbers. Only a template can let a bound's own value in."""
    bounds = [(low[0], "above", bool(low[1])), (high[0], "below", not high[1])]
    bounds = [(_number(value), side, strict) for value, side, strict in bounds if isfinite(value)]
    if var.when != BEFORE and bounds and all(strict for _, _, strict in bounds):
        return [{"condition": "numeric_state", **_about(var), **{side: value for value, side, _ in bounds}}]
    if var.when == BEFORE:
        term = _term(var, firing)
    else:
        term = (
            f"state_attr({var.entity!r}, {var.attribute!r})" if var.attribute else f"states({var.entity!r})"
        )
    tests = [
        f"{term} | float {_SIGNS[side]}{'' if strict else '='} {value}" for value, side, strict in bounds
    ]
    return [template(" and ".join([f"is_number({term})", *tests]))]


def _number(value: float) -> float:
    return int(value) if value == int(value) else value


def _time(low: Edge, high: Edge) -> Config:
    edges = {key: int(value) for key, (value, _) in (("after", low), ("before", high)) if 0 < value < DAY}
    if not edges or low[0] == high[0]:
        raise UnsayableError
    times = {key: f"{each // 3600:02}:{each // 60 % 60:02}:{each % 60:02}" for key, each in edges.items()}
    return {"condition": "time", **times}
