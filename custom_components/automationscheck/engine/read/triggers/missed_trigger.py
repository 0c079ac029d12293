"""Finds state and numeric state triggers that miss the change that they are meant to catch."""

from typing import Any

from ...domains.states import CLOSED_STATES, domain_of
from ...logic.value_sets import DOWN
from ...model.catalog import Catalog
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.messages import NamedTarget, Text, listing, quoted, text

# The state of these is the time at which they were last used.
_TIMESTAMP_DOMAINS = frozenset({"button", "event", "input_button", "scene"})
# A device that reports one of these sends another type of event between two presses.
_PHASES = ("initial", "release", "_up", "_down", "_end", "_start")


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


def _flaw(entity_id: str, reason: Text, remedy: str) -> Flaw:
    advice, details = text(f"missed_advice_{remedy}"), {"reason": reason, "entity": entity_id}
    return Flaw("missed_trigger", entity_id, reason, Severity.WARNING, advice, details, values=(entity_id,))
