"""Describes the solver's formulas in words, for requirements that match no written condition."""

from math import inf

from homeassistant.const import WEEKDAYS

from ...engine.logic.formulas import And, Compare, Fired, In, Junction, Opaque, Var
from ...engine.logic.special_variables import (
    CLOCK,
    DAY,
    DAY_OF_MONTH,
    LAST_TRIGGERED,
    MOMENTS,
    MONTH,
    SUN,
    SUN_EVENTS,
    WEEKDAY,
    ZONE,
    is_worth_showing,
)
from ...engine.logic.value_sets import DOWN, Edge, Values, span
from ...engine.model.messages import (
    Argument,
    Duration,
    NamedTarget,
    Requirement,
    Text,
    TimeOfDay,
    Value,
    listing,
    quoted,
    text,
)
from .trigger_and_condition_options import RawOrWorded, weekdays

_DEPTH = 2
_MINUTE = 60
_RELATIONS = {"==": "equals", "!=": "differs_from", "<": "is_below", "<=": "is_at_most"}


def requirement(required: Requirement, depth: int = 0) -> Argument:
    """Describe what a formula requires, or return None if that is not worth saying."""
    match formula := required.formula:
        case Opaque():
            return text("is_true" if formula.holds else "is_false", test=formula.source)
        case In():
            return _fact(formula.var, formula.values) if is_worth_showing(formula) else None
        case Compare():
            return text(_RELATIONS[formula.relation], left=formula.left, right=formula.right)
        case Fired():
            ids = [quoted(name) for name, _, firings in required.triggers if firings & formula.firings]
            return text("trigger_is", ids=listing(ids, "or")) if ids else text("another_trigger")
        case Junction() if depth < _DEPTH:
            inner = (requirement(Requirement(part, required.triggers), depth + 1) for part in formula.parts)
            parts = listing(filter(None, inner), "and" if isinstance(formula, And) else "or")
            return text("bracketed", text=parts) if depth and len(parts.items) > 1 else parts
    return text("further_conditions") if isinstance(formula, Junction) else None


def _fact(var: Var, values: Values) -> Text:
    if var[:2] == WEEKDAY[:2]:
        return text("it_is", what=weekdays([day for number, day in enumerate(WEEKDAYS) if number in values]))
    if var[:2] == MONTH[:2]:
        return text("month_is", months=listing((str(n) for n in range(1, 13) if n in values), "or", most=12))
    if var[:2] == DAY_OF_MONTH[:2]:
        return text("day_is", days=listing((str(n) for n in range(1, 32) if n in values), "or"))
    if var[:2] == CLOCK[:2]:
        return _clock(values)
    if var[:2] == SUN[:2]:
        return _sun(values)
    if var.attribute.startswith(ZONE):
        zone = var.attribute.removeprefix(ZONE)
        key = "in_zone" if True in values else "outside_zone"
        return text(key, entity=NamedTarget(var.entity), zone=RawOrWorded(NamedTarget(zone), zone))
    if var.attribute in MOMENTS and values.edges:
        (start, _), (end, _) = next(values.ranges())
        relation, seconds = ("at_least", -end) if start == -inf else ("less_than", -start)
        key = "last_ran" if var.attribute == LAST_TRIGGERED else "last_changed"
        return text(key, entity=NamedTarget(var.entity), age=text(relation, value=Duration(seconds)))
    return text("is", what=var, values=_members(var, values))


def _clock(values: Values) -> Text:
    ranges = list((values & span(0, DAY, from_low=True)).ranges()) or [((0, 0), (DAY, 0))]
    (start, _), (end, _) = ranges[0]
    if len(ranges) > 1 and not start and ranges[-1][1][0] == DAY:
        start, end = ranges[-1][0][0], end + DAY
    if end - start < _MINUTE:
        return text("time_is", time=TimeOfDay(start))
    return text("time_is_between", start=TimeOfDay(start), end=TimeOfDay(end % DAY))


def _sun(values: Values) -> Text:
    (start, _), (end, _) = next(values.ranges())
    rise, down = SUN_EVENTS.values()
    if end <= rise:
        return text("it_is", what=text("before", value=text("sunrise")))
    if start >= down:
        return text("it_is", what=text("after", value=text("sunset")))
    return text("sun_is_up" if rise <= start and end <= down else "sun_is_low")


def _members(var: Var, values: Values) -> Argument:
    if values.inverted:
        excluded = (~values).listed() or sorted(values.words, key=str)
        named = [Value(var, each) for each in excluded if each is not None and each not in DOWN]
        if not named:
            return text("available")
        return text("neither" if len(named) > 1 else "not", values=listing(named, "nor"))
    if (members := values.listed()) is not None:
        return listing((Value(var, member) for member in members), "or")
    return listing((_range(var, low, high) for low, high in values.ranges()), "or")


def _range(var: Var, low: Edge, high: Edge) -> Argument:
    if low[0] == high[0]:
        return Value(var, low[0])
    parts = []
    if low[0] > -inf:
        parts.append(text("above" if low[1] else "at_least", value=Value(var, low[0], bound=True)))
    if high[0] < inf:
        parts.append(text("at_most" if high[1] else "below", value=Value(var, high[0], bound=True)))
    return listing(parts) if parts else text("a_number")
