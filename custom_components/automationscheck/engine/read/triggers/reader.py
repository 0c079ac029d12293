"""Reads each type of trigger into its firings."""

from collections.abc import Callable, Iterable, Iterator
import re
from typing import Any

from homeassistant.const import MAJOR_VERSION, MINOR_VERSION

from ... import limits
from ...config.tree_nodes import Config, Node, as_list, with_options
from ...domains import device_automations
from ...domains.durations import seconds
from ...domains.states import is_misspelt_number
from ...logic.formulas import (
    AFTER,
    BEFORE,
    FALSE,
    NOW,
    STATE,
    TRUE,
    Formula,
    In,
    Rewriter,
    Var,
    all_of,
    compare,
    equals,
)
from ...logic.special_variables import CLOCK, EVENT, SUN
from ...logic.value_sets import ANYTHING, Values, one_of, span
from ...model.behaviour import ANY_STATE, Channel, Firing
from ...model.home import Routine
from ...model.messages import text
from ...templates.evaluate.operators import among
from ...templates.evaluate.symbols import Handle, Ref, Symbol, unknown
from ..conditions import times
from ..conditions.comparisons import change
from ..conditions.purpose_specific import PurposeReader
from ..conditions.reader import identity, in_range, in_zone
from ..scope import Scope
from ..template_result_types import wrong_results
from .missed_trigger import missed_change, missed_event, missed_number

STATE_FILTERS = ("from", "not_from", "to", "not_to")
_TIMER_STATES = {"timer.finished": "idle", "timer.cancelled": "idle", "timer.started": "active"}
_OF_RUNS = re.compile(r"\b(automation|scene|script)\.")
# An error in the templates of these triggers keeps them from being attached.
_RENDERED_AT_SETUP = ("event", "time")
_SUN_STATE_LAG = 300
# Which way the offset of `sun.sunrise` and `sun.sunset` goes, unless the trigger says.
_OFFSET_TYPE = "after" if (MAJOR_VERSION, MINOR_VERSION) >= (2026, 12) else "before"
_SUN_STATES = {("above_horizon",): "sunrise", ("below_horizon",): "sunset"}


def read_trigger(scope: Scope, node: Node) -> list[Firing]:
    """Return each way for a trigger to fire. An unreadable one coincides only with identical triggers."""
    kind, config, catalog = node.kind, node.config, scope.builder.catalog
    scope.visit(node)
    if kind == "device" and (plain := device_automations.plain_trigger(config, catalog)):
        kind, config = plain
    elif device_automations.is_mqtt(kind, config):
        return [_opaque(kind, device_automations.mqtt_identity(config))]
    settings = with_options(config)
    if reader := _READERS.get(kind):
        notes = scope.builder.templates.notes
        earlier, notes.raises = notes.raises, FALSE
        firings = list(reader(scope, kind, settings))
        if notes.raises is TRUE and kind in _RENDERED_AT_SETUP:
            firings = [never_firing(scope, kind, config)]
        notes.raises |= earlier
    elif (spec := catalog.meaning("trigger", kind)) and spec.covers(config.get("options") or {}):
        purpose = PurposeReader(scope, kind, spec, config)
        firings = list(purpose.firings())
        firings += [_opaque(kind, {"entity_id": each, **spec.fixed}) for each in purpose.unread]
    else:
        return [_opaque(kind, config)]
    scope.builder.context.budget.spend(len(firings) * limits.STEP_WORK)
    if not firings and _names_something(config):
        return [_opaque(kind, config)]
    if (duration := settings.get("for")) is not None:
        length = seconds(value := scope.value(duration, trigger=unknown("trigger")))
        # An undefined name gives an empty text, and is already reported as undefined.
        for flaw in wrong_results(duration, value, "duration", lambda v: v == "" or seconds(v) is not None):
            scope.flag(flaw)
        for firing in firings:
            firing.hold = length if length is not None else f"{value!r} {duration}"
    return firings


def may_hear_runs(automation: Routine) -> bool:
    """Guess cheaply whether an automation triggers on events, automations, scripts or scenes."""
    for trigger in as_list(automation.config.get("triggers") or automation.config.get("trigger")):
        config = trigger if isinstance(trigger, dict) else {}
        if "event_type" in config or _OF_RUNS.search(str(config.get("entity_id"))):
            return True
    return bool(automation.blueprint)


def _names_something(config: Config) -> bool:
    """Whether the trigger names any target, even a registry id or area that cannot be resolved."""
    target = config.get("target")
    return bool(config.get("entity_id") or (isinstance(target, dict) and any(target.values())))


def _opaque(kind: str, config: Config) -> Firing:
    return Firing(Channel(kind, identity(config)), TRUE, "", {**config, "trigger": kind})


def never_firing(scope: Scope, kind: str, config: Config, entity_id: str | None = None) -> Firing:
    """Return the firing of a trigger that never fires. On a channel of its own, it coincides with nothing."""
    never = Channel("never", f"{scope.routine.entity_id} {scope.path} {entity_id}")
    if entity_id is None:
        return Firing(never, TRUE, "", {**config, "trigger": kind})
    return Firing(never, TRUE, kind, config, entity_id)


def _allowed(config: Config, key: str) -> Values:
    if (named := config.get(key)) is not None and named != "*":
        return one_of(as_list(named))
    if (excluded := config.get(f"not_{key}")) is not None:
        return ~one_of(as_list(excluded))
    return ANYTHING


def _state(scope: Scope, kind: str, config: Config) -> Iterator[Firing]:
    attribute = config.get("attribute") or STATE
    start, end = _allowed(config, "from"), _allowed(config, "to")
    named = {key: as_list(config[key]) for key in STATE_FILTERS if config.get(key) not in (None, "*")}
    states = () if attribute else tuple(map(str, named.get("to", ())))
    # Without any filter, a change of attributes alone fires it too.
    filtered = attribute or any(key in config for key in STATE_FILTERS)
    for entity_id in scope.builder.catalog.entity_ids(config.get("entity_id")):
        if not attribute:
            for key, values in named.items():
                scope.mention(entity_id, values, excluded=key.startswith("not_"))
        if not attribute and any(is_misspelt_number(entity_id, s) for each in named.values() for s in each):
            test = _number_change(entity_id, config, named)
        else:
            test = change(Var(entity_id, attribute), start, end) if filtered else TRUE
        if flaw := missed_change(scope.builder.catalog, entity_id, attribute, named, never=test is FALSE):
            scope.flag(flaw)
        if test is FALSE:
            yield never_firing(scope, kind, config, entity_id)
            continue
        if entity_id == "sun.sun" and states in _SUN_STATES and not config.get("for"):
            # The state turns within minutes of the event, on either side of it.
            moment = times.sun_moment(_SUN_STATES[states], None)
            test &= In(SUN, span(moment - _SUN_STATE_LAG, moment + _SUN_STATE_LAG))
        watched = attribute if filtered else None
        yield Firing(Channel("state", entity_id), test, kind, config, entity_id, 0, watched, end, states)


def change_to(test: Formula) -> list[Firing]:
    """Return the firing for a test becoming true, if the test only lists states of one entity."""
    if type(test) is not In or test.var.attribute or "." not in test.var.entity:
        return []
    if not (listed := test.values.listed()) or not all(isinstance(state, str) for state in listed):
        return []
    entity_id, states = test.var.entity, tuple(map(str, listed))
    turns, settings = change(Var(entity_id), ~test.values, test.values), {"to": list(states)}
    channel = Channel("state", entity_id)
    return [Firing(channel, turns, "state", settings, entity_id, 0, STATE, test.values, states)]


def _number_change(entity_id: str, config: Config, named: dict[str, list[Any]]) -> Formula:
    """Return the change formula of a number helper, without states in a format that it never has."""
    real = {key: [s for s in each if not is_misspelt_number(entity_id, s)] for key, each in named.items()}
    start, end = (_allowed({**config, **real}, key) for key in ("from", "to"))
    return change(Var(entity_id), start, end) if start and end else FALSE


def _numeric_state(scope: Scope, kind: str, config: Config) -> Iterator[Firing]:
    attribute = None if config.get("value_template") else config.get("attribute") or STATE
    for entity_id in scope.builder.catalog.entity_ids(config.get("entity_id")):
        inside = in_range(scope, config, entity_id, trigger=unknown("trigger"))
        if attribute == STATE and (flaw := missed_number(entity_id)):
            scope.flag(flaw)
        accepts = inside.values if type(inside) is In and attribute is not None else ANYTHING
        test = inside & ~before_change(inside, entity_id)
        yield Firing(Channel("state", entity_id), test, kind, config, entity_id, 0, attribute, accepts)


def before_change(formula: Formula, entity_id: str) -> Formula:
    """Return the formula with one entity's variables replaced by their values before the change."""
    return Rewriter(lambda var: var.at(BEFORE) if var.entity == entity_id else var)(formula)


def _template(scope: Scope, kind: str, config: Config) -> Iterator[Firing]:
    template = str(config["value_template"])
    holds = scope.test(template, lenient=True)
    owners = sorted({var.entity for var in holds.reads})
    for entity_id in owners:
        if "." in entity_id:
            yield Firing(Channel("state", entity_id), holds & ~before_change(holds, entity_id), kind, config)
    if not all("." in owner for owner in owners) or (holds.atoms and not owners):
        yield Firing(Channel("template", template), holds, kind, config)


def _zone(scope: Scope, kind: str, config: Config) -> Iterator[Firing]:
    catalog = scope.builder.catalog
    leaves = config.get("event") == "leave" or kind == "zone.left"
    target = config.get("target") or {"entity_id": config.get("entity_id")}
    if config.get("behavior") not in (None, "each", "any"):
        return
    for entity_id in catalog.select(target, expand=False):
        for zone in catalog.entity_ids(config.get("zone")):
            inside, outside = (BEFORE, NOW) if leaves else (NOW, BEFORE)
            test = in_zone(entity_id, zone, inside) & ~in_zone(entity_id, zone, outside)
            settings = {"zone": zone, "event": "leave" if leaves else "enter"}
            yield Firing(Channel("state", entity_id), test, "zone", settings, entity_id)


def _time(scope: Scope, kind: str, config: Config) -> Iterator[Firing]:
    days = times.on_days(config.get("weekday"), NOW)
    for entry in as_list(config.get("at")):
        at = scope.limited_value(entry)
        if isinstance(at, Symbol):
            yield _opaque("time", config)
        elif not isinstance(at, dict) and (moment := times.time_of_day(at)) is not None:
            yield Firing(Channel("time"), times.at_time(moment) & days, kind, {**config, "at": moment})
        else:
            holder = str(at["entity_id"] if isinstance(at, dict) else at).lower()
            offset = (seconds(at.get("offset", 0)) or 0) if isinstance(at, dict) else 0
            test = TRUE if offset else compare(CLOCK, "==", Var(holder, times.TIME_OF_DAY))
            channel = Channel("time", f"{holder} {offset}")
            yield Firing(channel, test & days, kind, {**config, "offset": offset}, holder)


def _time_pattern(scope: Scope, kind: str, config: Config) -> Iterator[Firing]:
    parts = {key: config.get(key) for key in ("hours", "minutes", "seconds")}
    test = times.pattern(*(None if part is None else str(part) for part in parts.values()))
    yield Firing(Channel("time"), test, kind, parts)


def _sun(scope: Scope, kind: str, config: Config) -> Iterator[Firing]:
    event = str(config.get("event") or kind.removeprefix("sun.")).lower()
    offset = (seconds(config["offset"]) or 0) if config.get("offset") else 0
    if config.get("offset_type", _OFFSET_TYPE if kind != "sun" else "after") == "before":
        offset = -offset
    settings = {"event": event, "offset": offset}
    test = times.at_sun_event(event, offset, scope.builder.catalog.daylight())
    yield Firing(Channel("sun", f"{event} {float(offset or 0)}"), test, "sun", settings)


def paths(prefix: str, value: Any) -> dict[str, Any]:
    """Flatten nested mappings into one mapping keyed by dotted path."""
    if not isinstance(value, dict):
        return {prefix: value}
    return {path: item for key in value for path, item in paths(f"{prefix}.{key}", value[key]).items()}


def _fields(fields: dict[str, Any]) -> Formula:
    return all_of(
        unknown(path, value, Ref(Var(EVENT, path))).test(text("unread_field", field=path))
        if isinstance(value, Symbol)
        else equals(Var(EVENT, path), value)
        for path, value in fields.items()
    )


def _event(scope: Scope, kind: str, config: Config) -> Iterator[Firing]:
    data = paths("data", scope.limited_value(config.get("event_data") or {}))
    test = _fields(data) & all_of(
        In(Var(EVENT, f"context.{key}"), one_of(as_list(value)))
        for key, value in (config.get("context") or {}).items()
    )
    for name in as_list(scope.limited_value(config.get("event_type"))):
        fixed = data | {"event_type": name}
        if flaw := missed_event(scope.builder.catalog, name, config.get("event_data") or {}):
            scope.flag(flaw)
        if isinstance(name, Symbol):
            yield _opaque("event", config)
        elif name == "state_changed" and isinstance(entity_id := data.get("data.entity_id"), str):
            fixed["data.new_state"] = Handle("state", entity_id, AFTER)
            fixed["data.old_state"] = Handle("state", entity_id, BEFORE)
            rest = _fields({key: value for key, value in data.items() if key != "data.entity_id"})
            yield Firing(Channel("state", entity_id), rest, "state", {}, entity_id, data=fixed)
        elif name == "state_changed":
            yield Firing(ANY_STATE, test, kind, {}, data=fixed)
        else:
            timer, state = data.get("data.entity_id"), _TIMER_STATES.get(str(name))
            implied = equals(Var(timer), state) if state and isinstance(timer, str) else TRUE
            yield Firing(Channel("event", str(name)), test & implied, kind, data, data=fixed)


def _mqtt(scope: Scope, kind: str, config: Config) -> Iterator[Firing]:
    topic, payload = scope.limited_value(config.get("topic")), scope.value(config.get("payload"))
    if isinstance(topic, Symbol) or isinstance(payload, Symbol):
        yield _opaque("mqtt", config)
        return
    test = TRUE
    if payload is not None:
        value, template = Ref(Var(EVENT, "payload")), config.get("value_template")
        if template:
            value = scope.value(template, value=value, value_json=Ref(Var(EVENT, "payload_json")))
        test = among(value, one_of((payload,)), str(template))
    yield Firing(Channel("mqtt", str(topic)), test, kind, {"payload": payload})


def _tag(scope: Scope, kind: str, config: Config) -> Iterator[Firing]:
    readers = as_list(config.get("device_id"))
    test = In(Var(EVENT, "data.device_id"), one_of(readers)) if readers else TRUE
    for tag in as_list(config.get("tag_id")):
        data = {"data.tag_id": tag}
        yield Firing(Channel("event", "tag_scanned"), _fields(data) & test, kind, {"tag_id": tag}, data=data)


def _homeassistant(scope: Scope, kind: str, config: Config) -> Iterator[Firing]:
    yield Firing(Channel(kind, str(config.get("event"))), TRUE, kind, {})


def _webhook(scope: Scope, kind: str, config: Config) -> Iterator[Firing]:
    yield Firing(Channel(kind, str(config.get("webhook_id"))), TRUE, kind, {})


_READERS: dict[str, Callable[[Scope, str, Config], Iterable[Firing]]] = {
    "event": _event,
    "homeassistant": _homeassistant,
    "mqtt": _mqtt,
    "numeric_state": _numeric_state,
    "state": _state,
    "sun": _sun,
    "sun.sunrise": _sun,
    "sun.sunset": _sun,
    "tag": _tag,
    "template": _template,
    "time": _time,
    "time_pattern": _time_pattern,
    "webhook": _webhook,
    "zone": _zone,
    "zone.entered": _zone,
    "zone.left": _zone,
}
