"""The candidates that a thing offers to a condition phrase."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ..parse.phrases import concept, words
from .descriptions import Description, Descriptions, accepts, fields
from .model import Candidate, Config, Keywords, Param, ParamValues, duration, enum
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


def events(thing: Target, known: Descriptions, things: list[Target]) -> list[Candidate]:
    """Home Assistant's triggers for it, and plain state triggers for what those leave out."""
    if thing.is_group or thing.target is None:
        return []
    if thing.domain == "person":
        return list(_person(thing, things))
    states = dict(_states(thing, known))
    found = []
    for key, description in known.triggers.items():
        if accepts(description, thing) and (candidate := _described(thing, key, description, known)):
            same = _same_states(candidate, thing, states)
            if same:
                candidate = replace(
                    candidate, forms={**candidate.forms, "condition": partial(_is, thing, same)}
                )
            if len(same) == 1:
                twin = states.pop(same[0]).senses
                senses = Keywords(candidate.senses.plain + twin.plain, candidate.senses.loose + twin.loose)
                candidate = replace(candidate, senses=senses)
            found.append(candidate)
    if thing.domain in _PRESSED and not found:
        pressed = {
            "trigger": "state",
            "entity_id": thing.id,
            "not_from": "unavailable",
            "not_to": list(OFFLINE),
        }
        forms: Any = {"trigger": lambda _: pressed}
        found.append(
            Candidate(
                f"state:{thing.id}", f"{thing.label}: Pressed", Keywords.of("press"), thing, forms=forms
            )
        )
    return [*found, *states.values(), *_option(thing), *_thresholds(thing), *_told(thing)]


def held(values: ParamValues) -> Config:
    """The `for` key, if a time was given."""
    return {"for": duration(values["for"])} if values.get("for") else {}


def _described(thing: Target, key: str, description: Description, known: Descriptions) -> Candidate | None:
    described = fields(description)
    params = [FOR] if "for" in described else []
    needed = {name for name, field in described.items() if field.get("required")} - {"behavior", "for"}
    senses = Keywords.for_key(thing, key.partition(".")[2])
    if needed == {"event_type"} and (options := enum(thing.attributes.get("event_types"))):
        default = ""
        if len(plain := _PLAIN_PRESS & options.keys()) == 1:
            default, senses = plain.pop(), senses._replace(loose=(words("press"),))
        params.append(
            Param("event_type", "Event type", "enum", default=default, required=True, options=options)
        )
    elif needed:
        return None  # Thresholds and modes are offered as plain triggers, which can be conditions too.

    def trigger(values: ParamValues) -> Config:
        chosen = held(values) | ({"event_type": [values["event_type"]]} if needed else {})
        return {"trigger": key, "target": {"entity_id": thing.id}} | ({"options": chosen} if chosen else {})

    return Candidate(
        f"{key}:{thing.id}",
        f"{thing.label}: {known.name('triggers', key)}",
        senses,
        thing,
        tuple(params),
        words("mode") if thing.domain == "alarm_control_panel" else frozenset(),
        words("press") if needed else None,
        {"trigger": trigger},
    )


def _same_states(trigger: Candidate, thing: Target, states: Mapping[str, Candidate]) -> list[str]:
    """The states that a trigger leads to: `open` for "opened", each `armed_…` for "armed"."""
    if thing.domain in _MODAL:
        return ["off"] if "off" in states and trigger.senses.plain[0] == words("off") else []
    meant = trigger.senses.plain[0]
    if meant == words("arm"):
        return [state for state in states if state.startswith("armed_")]
    return [state for state, candidate in states.items() if meant in candidate.senses.plain][:1]


def _states(thing: Target, known: Descriptions) -> Iterator[tuple[str, Candidate]]:
    names = known.states.get((thing.domain, thing.device_class or "_")) or known.states.get(
        (thing.domain, "_"), {}
    )
    if thing.domain == "sun":
        return
    for state, name in names.items():
        # No phrase tells "opening" from "opens", and no alarm is in the bare state "armed".
        passing = state.endswith("ing") and any(
            other != state and concept(other) == concept(state) for other in names
        )
        if passing or state == "armed" or state not in thing.attributes.get("hvac_modes", [state]):
            continue
        senses = Keywords.for_key(thing, state)
        if thing.domain == "binary_sensor":
            key = {"on": "detected", "off": "cleared"}[state] if thing.device_class in _SENSING else name
            senses = Keywords(Keywords.for_key(thing, key).plain, (words(state),))
        yield (
            state,
            Candidate(
                f"state.{state}:{thing.id}",
                f"{thing.label}: {name}",
                senses,
                thing,
                (FOR,),
                words("mode") if thing.domain in (*_MODAL, "alarm_control_panel") else frozenset(),
                forms={"trigger": partial(_becomes, thing, state), "condition": partial(_is, thing, [state])},
            ),
        )


def _becomes(thing: Target, state: str, values: ParamValues) -> Config:
    return {"trigger": "state", "entity_id": thing.id, "not_from": list(OFFLINE), "to": state} | held(values)


def _is(thing: Target, states: list[str], values: ParamValues) -> Config | None:
    if len(states) == 1:
        return {"condition": "state", "entity_id": thing.id, "state": states[0]} | held(values)
    return None if held(values) else {"condition": "state", "entity_id": thing.id, "state": list(states)}


def _told(thing: Target) -> Iterator[Candidate]:
    if not thing.tells:
        return
    forms: Any = {"condition": partial(_is, thing, ["on"])}
    if thing.tells == "dark":  # A workday begins at midnight, which nobody means by "on workdays".
        forms["trigger"] = partial(_becomes, thing, "on")
    yield Candidate(
        f"state.{thing.tells}:{thing.id}",
        f"{thing.label}: It is {'dark' if thing.tells == 'dark' else 'a workday'}",
        Keywords.of(thing.tells),
        thing,
        (FOR,),
        words("after outside" if thing.tells == "dark" else "today"),
        forms=forms,
    )


def _option(thing: Target) -> Iterator[Candidate]:
    if options := enum(thing.attributes.get("options")):
        yield Candidate(
            f"state.option:{thing.id}",
            f"{thing.label}: Is an option",
            Keywords(),
            thing,
            (Param("option", "Option", "enum", required=True, options=options), FOR),
            by_value=words("mode option"),
            forms={
                "trigger": lambda values: _becomes(thing, values["option"], values),
                "condition": lambda values: _is(thing, [values["option"]], values),
            },
        )


def _thresholds(thing: Target) -> Iterator[Candidate]:
    unit = thing.attributes.get("unit_of_measurement") or ""
    measures = unit or "state_class" in thing.attributes
    if thing.domain not in _NUMERIC or (thing.domain == "sensor" and not measures):
        return
    for side, verbs in (("above", "rise climb"), ("below", "drop fall dip")):
        yield Candidate(
            f"numeric_state.{side}:{thing.id}",
            f"{thing.label}: {side.capitalize()} a value",
            Keywords.of(side),
            thing,
            (Param(side, side.capitalize(), "number", unit, required=True), FOR),
            words(f"{verbs} use usage draw"),
            forms={
                "trigger": partial(_crosses, "trigger", thing, side),
                "condition": partial(_crosses, "condition", thing, side),
            },
        )


def _crosses(form: str, thing: Target, side: str, values: ParamValues) -> Config | None:
    if form == "condition" and held(values):
        return None
    return {form: "numeric_state", "entity_id": thing.id, side: values[side]} | held(values)


def _person(thing: Target, things: list[Target]) -> Iterator[Candidate]:
    zones = [zone.names[0] for zone in things if zone.domain == "zone" and zone.id != "zone.home"]
    params = (
        Param("place", "Place", "enum", default="home", required=True, options=enum(["home", *zones])),
        FOR,
    )

    def leaves(values: ParamValues) -> Config:
        left = {"trigger": "state", "entity_id": thing.id, "from": values["place"], "not_to": list(OFFLINE)}
        return left | held(values)

    def is_away(values: ParamValues) -> Config | None:
        return (
            None if held(values) else {"condition": "not", "conditions": [_is(thing, [values["place"]], {})]}
        )

    yield Candidate(
        f"state.arrives:{thing.id}",
        f"{thing.label}: Arrives at or is at a place",
        Keywords.of("arrive | return"),
        thing,
        params,
        by_value=words("come back reach enter"),
        forms={
            "trigger": lambda values: _becomes(thing, values["place"], values),
            "condition": lambda values: _is(thing, [values["place"]], values),
        },
    )
    yield Candidate(
        f"state.leaves:{thing.id}",
        f"{thing.label}: Leaves or is away from a place",
        Keywords.of("leave | away | away from"),
        thing,
        params,
        words("house"),
        forms={"trigger": leaves, "condition": is_away},
    )
