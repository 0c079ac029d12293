"""Finds triggers that miss the change or the event that they are meant to catch."""

from dataclasses import replace
from typing import Any

from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import EventStateChangedData

from ...config.tree_nodes import Config
from ...domains.states import CLOSED_STATES, domain_of
from ...logic.value_sets import DOWN
from ...model.behaviour import Firing
from ...model.catalog import Catalog
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.messages import NamedTarget, Text, listing, quoted, text

# The state of these is the time at which they were last used.
_TIMESTAMP_DOMAINS = frozenset({"button", "event", "input_button", "scene"})
# A device that reports one of these sends another type of event between two presses.
_PHASES = ("initial", "release", "_up", "_down", "_end", "_start")
_STATE_CHANGED_FIELDS = EventStateChangedData.__required_keys__
_TIMER_EVENTS = ("cancelled", "finished", "paused", "restarted", "started", "changed")


def missed_change(
    catalog: Catalog, entity_id: str, attribute: str, named: dict[str, list[Any]], *, never: bool
) -> Flaw | None:
    """Return a flaw if a state trigger misses its change. `named` has its `to`, `from` and `not_` values."""
    entity, wanted = NamedTarget(entity_id), [str(each) for each in named.get("to", ())]
    states = listing(map(quoted, wanted or map(str, named.get("from", ()))), "or")
    if never:
        return _flaw(entity_id, text("missed_spelling", entity=entity, states=states), "spelling")
    if domain_of(entity_id) not in _TIMESTAMP_DOMAINS:
        return None
    if attribute == "event_type" and "from" not in named:
        types = (catalog[entity_id].capabilities or {}).get("event_types") or ()
        if types and not any(phase in str(each) for each in types for phase in _PHASES):
            return _flaw(entity_id, text("missed_repeat", entity=entity), "press")
    if not attribute and wanted and not any(each in DOWN or each[:1].isdigit() for each in wanted):
        return _flaw(entity_id, text("missed_stamp", entity=entity, states=states), "press")
    return None


def missed_number(entity_id: str) -> Flaw | None:
    """Return a flaw if a numeric state trigger watches an entity whose state is never a number."""
    if domain_of(entity_id) not in CLOSED_STATES:
        return None
    return _flaw(entity_id, text("missed_number", entity=NamedTarget(entity_id)), "number")


def missed_event(catalog: Catalog, event_type: Any, data: Config) -> Flaw | None:
    """Return a flaw if an event trigger waits for an event or a field that Home Assistant never sends."""
    if not isinstance(event_type, str):
        return None
    if event_type == EVENT_STATE_CHANGED and (extra := sorted(map(str, data.keys() - _STATE_CHANGED_FIELDS))):
        reason = text("missed_field", fields=listing(map(quoted, extra), "or"))
        return _flaw(event_type, reason, "field", is_entity=False)
    domain, _, name = event_type.partition(".")
    if domain == "timer" and name not in _TIMER_EVENTS and catalog[event_type].exists:
        return _flaw(event_type, text("missed_timer", entity=NamedTarget(event_type)), "timer")
    return None


def endless_wait() -> Flaw:
    """Return the flaw for a wait without a timeout whose triggers name no entity."""
    return replace(_flaw("wait", text("missed_nothing"), "nothing", is_entity=False), fragile=True)


def late_wait(firing: Firing) -> Flaw:
    """Return the flaw for a wait that begins after the run itself has caused what it waits for."""
    flaw = _flaw(
        firing.channel.name, text("missed_already"), "already", is_entity=firing.channel.kind == "state"
    )
    return replace(flaw, fragile=True)


def _flaw(subject: str, reason: Text, remedy: str, *, is_entity: bool = True) -> Flaw:
    advice, details = (
        text(f"missed_advice_{remedy}"),
        {"reason": reason, "entity": subject if is_entity else None},
    )
    return Flaw("missed_trigger", subject, reason, Severity.WARNING, advice, details, values=(subject,))
