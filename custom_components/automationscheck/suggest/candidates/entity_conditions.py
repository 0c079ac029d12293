"""Builds the trigger and condition candidates of one entity."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ..parse.phrases import concept, words
from .ha_descriptions import Description, Descriptions, accepts, fields
from .model import Candidate, Config, Form, FormName, Keywords, Param, ParamValues, duration, enum
from .targets import Target

FOR = Param("for", "For at least", "minutes", "min", "0", low=0, high=10080)
# A device that comes back from these has not changed.
OFFLINE = ("unavailable", "unknown")

_NUMERIC = ("counter", "input_number", "number", "sensor")
_PRESSED = ("button", "input_button")
# Their state is a mode, while their triggers such as "started heating" are about what they do.
_MODAL = ("climate", "humidifier", "water_heater")
# What integrations call a plain press of a button.
_PLAIN_PRESS = {"single", "single_press", "press", "pressed", "short_press", "short_release", "press_end"}
_SENSING = {"motion", "occupancy", "moisture", "smoke"}


def condition_candidates(target: Target, known: Descriptions, targets: list[Target]) -> list[Candidate]:
    """Return an entity's candidates: Home Assistant's triggers for it, and state triggers for the rest."""
    if target.is_group or target.action_target is None:
        return []
    if target.domain == "person":
        return list(_person(target, targets))
    states = dict(_states(target, known))
    found = []
    for key, description in known.triggers.items():
        if accepts(description, target) and (candidate := _described(target, key, description, known)):
            if same := _same_states(candidate, target, states):
                condition = partial(_is, target, same)
                candidate = replace(candidate, forms={**candidate.forms, "condition": condition})
            if len(same) == 1:
                own, twin = candidate.keywords, states.pop(same[0]).keywords
                keywords = Keywords(own.plain + twin.plain, own.loose + twin.loose)
                candidate = replace(candidate, keywords=keywords)
            found.append(candidate)
    if target.domain in _PRESSED and not found:
        filters = {"not_from": "unavailable", "not_to": list(OFFLINE)}
        forms: Any = {"trigger": lambda _: {"trigger": "state", "entity_id": target.id, **filters}}
        name = f"{target.label}: Pressed"
        found.append(Candidate(f"state:{target.id}", name, Keywords.of("press"), target, forms=forms))
    return [*found, *states.values(), *_option(target), *_thresholds(target), *_indicator(target)]


def held(values: ParamValues) -> Config:
    """Return the `for` option of a trigger or condition, or nothing if no duration was given."""
    return {"for": duration(values["for"])} if values.get("for") else {}


def _described(target: Target, key: str, description: Description, known: Descriptions) -> Candidate | None:
    described = fields(description)
    params = [FOR] if "for" in described else []
    needed = {name for name, field in described.items() if field.get("required")} - {"behavior", "for"}
    keywords = Keywords.for_key(target, key.partition(".")[2])
    if needed == {"event_type"} and (options := enum(target.attributes.get("event_types"))):
        default = ""
        if len(plain := _PLAIN_PRESS & options.keys()) == 1:
            default, keywords = plain.pop(), keywords._replace(loose=(words("press"),))
        param = Param("event_type", "Event type", "enum", default=default, required=True, options=options)
        params.append(param)
    elif needed:
        return None  # Thresholds and modes are offered as plain triggers, which can be conditions too.

    def trigger(values: ParamValues) -> Config:
        chosen = held(values) | ({"event_type": [values["event_type"]]} if needed else {})
        return {"trigger": key, "target": {"entity_id": target.id}} | ({"options": chosen} if chosen else {})

    return Candidate(
        f"{key}:{target.id}",
        f"{target.label}: {known.name('triggers', key)}",
        keywords,
        target,
        tuple(params),
        words("mode") if target.domain == "alarm_control_panel" else frozenset(),
        words("press") if needed else None,
        {"trigger": trigger},
    )


def _same_states(trigger: Candidate, target: Target, states: Mapping[str, Candidate]) -> list[str]:
    """Return the states that a trigger leads to: `open` for "opened", each `armed_…` for "armed"."""
    if target.domain in _MODAL:
        return ["off"] if "off" in states and trigger.keywords.plain[0] == words("off") else []
    meant = trigger.keywords.plain[0]
    if meant == words("arm"):
        return [state for state in states if state.startswith("armed_")]
    return [state for state, candidate in states.items() if meant in candidate.keywords.plain][:1]


def _states(target: Target, known: Descriptions) -> Iterator[tuple[str, Candidate]]:
    if (domain := target.domain) == "sun":
        return
    names = known.states.get((domain, target.device_class or "_")) or known.states.get((domain, "_"), {})
    for state, name in names.items():
        # "Opening" and "opens" have one stem, and no alarm is in the bare state "armed".
        alike = (other != state and concept(other) == concept(state) for other in names)
        passing = state.endswith("ing") and any(alike)
        if passing or state == "armed" or state not in target.attributes.get("hvac_modes", [state]):
            continue
        keywords = Keywords.for_key(target, state)
        if domain == "binary_sensor":
            key = {"on": "detected", "off": "cleared"}[state] if target.device_class in _SENSING else name
            keywords = Keywords(Keywords.for_key(target, key).plain, (words(state),))
        if target.opens:
            keywords = keywords._replace(loose=(*keywords.loose, words("open" if state == "on" else "close")))
        allows = words("mode" if domain in (*_MODAL, "alarm_control_panel") else "")
        forms: Any = {"trigger": partial(_becomes, target, state), "condition": partial(_is, target, [state])}
        candidate_id, label = f"state.{state}:{target.id}", f"{target.label}: {name}"
        yield state, Candidate(candidate_id, label, keywords, target, (FOR,), allows, forms=forms)


def _becomes(target: Target, state: str, values: ParamValues) -> Config:
    return {"trigger": "state", "entity_id": target.id, "not_from": list(OFFLINE), "to": state} | held(values)


def _is(target: Target, states: list[str], values: ParamValues) -> Config | None:
    if len(states) == 1:
        return {"condition": "state", "entity_id": target.id, "state": states[0]} | held(values)
    return None if held(values) else {"condition": "state", "entity_id": target.id, "state": list(states)}


def _state_from_param(target: Target, param: str) -> dict[FormName, Form]:
    return {
        "trigger": lambda values: _becomes(target, values[param], values),
        "condition": lambda values: _is(target, [values[param]], values),
    }


def _indicator(target: Target) -> Iterator[Candidate]:
    if not target.indicates:
        return
    forms: Any = {"condition": partial(_is, target, ["on"])}
    if target.indicates == "dark":  # A workday begins at midnight, which nobody means by "on workdays".
        forms["trigger"] = partial(_becomes, target, "on")
    yield Candidate(
        f"state.{target.indicates}:{target.id}",
        f"{target.label}: It is {'dark' if target.indicates == 'dark' else 'a workday'}",
        Keywords.of(target.indicates),
        target,
        (FOR,),
        words("after outside" if target.indicates == "dark" else "today"),
        forms=forms,
    )


def _option(target: Target) -> Iterator[Candidate]:
    if options := enum(target.attributes.get("options")):
        yield Candidate(
            f"state.option:{target.id}",
            f"{target.label}: Is an option",
            Keywords(),
            target,
            (Param("option", "Option", "enum", required=True, options=options), FOR),
            by_value=words("mode option"),
            forms=_state_from_param(target, "option"),
        )


def _thresholds(target: Target) -> Iterator[Candidate]:
    unit = target.attributes.get("unit_of_measurement") or ""
    measures = unit or "state_class" in target.attributes
    if target.domain not in _NUMERIC or (target.domain == "sensor" and not measures):
        return
    for bound, verbs in (("above", "rise climb"), ("below", "drop fall dip")):
        yield Candidate(
            f"numeric_state.{bound}:{target.id}",
            f"{target.label}: {bound.capitalize()} a value",
            Keywords.of(bound),
            target,
            (Param(bound, bound.capitalize(), "number", unit, required=True), FOR),
            words(f"{verbs} use usage draw"),
            forms={form: partial(_crosses, form, target, bound) for form in ("trigger", "condition")},
        )


def _crosses(form: str, target: Target, bound: str, values: ParamValues) -> Config | None:
    if form == "condition" and held(values):
        return None
    return {form: "numeric_state", "entity_id": target.id, bound: values[bound]} | held(values)


def _person(target: Target, targets: list[Target]) -> Iterator[Candidate]:
    zones = [zone.names[0] for zone in targets if zone.domain == "zone" and zone.id != "zone.home"]
    places = enum(["home", *zones])
    params = Param("place", "Place", "enum", default="home", required=True, options=places), FOR

    def leaves(values: ParamValues) -> Config:
        left = {"trigger": "state", "entity_id": target.id, "from": values["place"], "not_to": list(OFFLINE)}
        return left | held(values)

    def is_away(values: ParamValues) -> Config | None:
        is_there = _is(target, [values["place"]], {})
        return None if held(values) else {"condition": "not", "conditions": [is_there]}

    yield Candidate(
        f"state.arrives:{target.id}",
        f"{target.label}: Arrives at or is at a place",
        Keywords.of("arrive | return"),
        target,
        params,
        by_value=words("come back reach enter"),
        forms=_state_from_param(target, "place"),
    )
    yield Candidate(
        f"state.leaves:{target.id}",
        f"{target.label}: Leaves or is away from a place",
        Keywords.of("leave | away | away from"),
        target,
        params,
        words("house"),
        forms={"trigger": leaves, "condition": is_away},
    )
