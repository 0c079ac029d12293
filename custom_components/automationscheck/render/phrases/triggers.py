"""Describes in words what makes a trigger fire."""

from collections.abc import Callable
from typing import Any

from ...engine.config.tree_nodes import as_list
from ...engine.logic.formulas import STATE, Var
from ...engine.logic.special_variables import EVENT
from ...engine.logic.value_sets import PRESENT, one_of
from ...engine.model.behaviour import ANY_STATE, Firing
from ...engine.model.messages import (
    Argument,
    AttributeName,
    Duration,
    HaTerm,
    NamedTarget,
    Text,
    TimeOfDay,
    Value,
    listing,
    text,
)
from ...engine.read.triggers.reader import STATE_FILTERS
from ...engine.templates.evaluate.symbols import Symbol
from .trigger_and_condition_options import RawOrWorded, bounds, sun_event, threshold, weekdays

_EVERYTHING = 1_000
_ORDERS = {"all": "trigger_as_last", "first": "trigger_as_first", "last": "trigger_as_last"}


def trigger(firing: Firing) -> Argument:
    """Describe a firing, as in "Front door changes to Open and stays so for 5 minutes"."""
    happens = _PHRASES.get(firing.kind, _purpose if firing.kind else _opaque)(firing)
    if not firing.hold:
        return happens
    length = text("a_while") if isinstance(firing.hold, str) else Duration(firing.hold)
    return text("trigger_held", trigger=happens, duration=length)


def _entity(firing: Firing) -> NamedTarget:
    return NamedTarget(firing.subject or "")


def _var(firing: Firing) -> Var:
    return Var(firing.subject or "", firing.settings.get("attribute") or STATE)


def _state(firing: Firing) -> Text:
    var, parts = _var(firing), []
    if var.attribute:
        parts.append(text("its_attribute", attribute=AttributeName(var)))
    for key in STATE_FILTERS:
        named = as_list(firing.settings.get(key))
        # Leaving out "unavailable" is usual, and not worth saying.
        if named not in ([], ["*"]) and (key in ("from", "to") or one_of(named) & PRESENT):
            parts.append(text(f"filter_{key}", states=listing((Value(var, each) for each in named), "or")))
    if not parts:
        return text("trigger_changes", entity=NamedTarget(var.entity))
    return text("trigger_changes_how", entity=NamedTarget(var.entity), how=listing(parts, "space"))


def _numeric_state(firing: Firing) -> Text:
    var, entity = _var(firing), _entity(firing)
    if firing.settings.get("value_template"):
        # The entity's unit is not that of the template's result.
        return text("trigger_template_crosses", entity=entity, bounds=bounds(Var(""), firing.settings))
    crossed = {"entity": entity, "bounds": bounds(var, firing.settings)}
    if var.attribute:
        return text("trigger_attribute_crosses", attribute=AttributeName(var), **crossed)
    return text("trigger_crosses", **crossed)


def _template(firing: Firing) -> Text:
    if firing.in_blueprint:
        return text("trigger_in_blueprint", number=firing.index + 1)
    return text("trigger_template", template=str(firing.settings["value_template"]))


def _time(firing: Firing) -> Text:
    days = firing.settings.get("weekday")
    if not firing.subject:
        at = TimeOfDay(firing.settings["at"])
        return text("time_is_on", time=at, days=weekdays(days)) if days else text("time_is", time=at)
    held = text("trigger_time_held", entity=NamedTarget(firing.subject))
    if offset := firing.settings["offset"]:
        key = "trigger_time_before" if offset < 0 else "trigger_time_after"
        held = text(key, duration=Duration(abs(offset)), entity=NamedTarget(firing.subject))
    return text("with_detail", text=held, detail=weekdays(days)) if days else held


def _time_pattern(firing: Firing) -> Text:
    parts = [_pattern(unit, str(part)) for unit, part in firing.settings.items() if part is not None]
    return text("trigger_time_pattern", pattern=listing(parts, "comma"))


def _pattern(unit: str, part: str) -> Text:
    if not part.startswith("/"):
        return text(f"pattern_at_{unit}", value=part)
    step, span = int(part[1:]), 24 if unit == "hours" else 60
    # It starts afresh each day, hour or minute, so "/45" is not every 45.
    if step and span % step:
        return text(f"pattern_at_{unit}", value=listing(range(0, span, step), "or"))
    return text(f"pattern_every_{unit}", count=step)


def _event(firing: Firing) -> Text:
    if firing.channel == ANY_STATE:
        return text("trigger_any_state")
    fields = [_field(path, value) for path, value in firing.settings.items() if not isinstance(value, Symbol)]
    if not fields:
        return text("trigger_event", event=firing.channel.name)
    return text("trigger_event_with", event=firing.channel.name, data=listing(fields, "comma", _EVERYTHING))


def _field(path: str, value: Any) -> Text:
    return text("field", name=path.removeprefix("data."), value=Value(Var(EVENT, path), value))


def _mqtt(firing: Firing) -> Text:
    if (payload := firing.settings["payload"]) is None:
        return text("trigger_mqtt", topic=firing.channel.name)
    return text("trigger_mqtt_payload", topic=firing.channel.name, payload=str(payload))


def _zone(firing: Firing) -> Text:
    zone = RawOrWorded(NamedTarget(firing.settings["zone"]), firing.settings["zone"])
    return text(f"trigger_zone_{firing.settings['event']}", entity=_entity(firing), zone=zone)


def _purpose(firing: Firing) -> Text:
    reports = text("trigger_purpose", entity=_entity(firing), name=HaTerm("trigger", firing.kind))
    if order := _ORDERS.get(str(firing.settings.get("behavior"))):
        reports = text("with_detail", text=reports, detail=text(order))
    return threshold(reports, firing.settings)


def _opaque(firing: Firing) -> Argument:
    settings = firing.settings
    kind = settings["trigger"]
    if not (details := [str(settings[key]) for key in ("domain", "type", "subtype") if key in settings]):
        return text("trigger_other", kind=kind)
    which = listing(details, "space")
    generic = text("trigger_other_which", kind=kind, which=which)
    if kind != "device":
        return generic
    device = NamedTarget(str(settings.get("device_id")), "device_id")
    return RawOrWorded(text("trigger_device", which=which, device=device), generic)


_PHRASES: dict[str, Callable[[Firing], Argument]] = {
    "event": _event,
    "homeassistant": lambda firing: text(
        "trigger_start" if firing.channel.name == "start" else "trigger_shutdown"
    ),
    "mqtt": _mqtt,
    "numeric_state": _numeric_state,
    "state": _state,
    "sun": lambda firing: text("it_is", what=sun_event(firing.settings["event"], firing.settings["offset"])),
    "tag": lambda firing: text("trigger_tag", tag=str(firing.settings["tag_id"])),
    "template": _template,
    "time": _time,
    "time_pattern": _time_pattern,
    # A webhook's id is as good as a password.
    "webhook": lambda _: text("trigger_webhook"),
    "zone": _zone,
}
