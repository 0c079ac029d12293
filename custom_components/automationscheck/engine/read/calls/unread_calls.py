"""Works out the most that a call can do when its action or its target is not understood."""

from collections.abc import Callable, Mapping
from typing import Any

from homeassistant.core import valid_entity_id

from ...config.tree_nodes import as_list
from ...domains.actions import ACTIONS, EntityCall
from ...domains.states import domain_of, may_change_the_state
from ...logic.formulas import STATE
from ...logic.value_sets import ANYTHING, NOTHING, Values, only
from ...model.behaviour import Step, UnreadCall
from ...model.home import Routine
from ...model.inventory import ACTION
from ...references.names import names_in
from ...templates.evaluate.symbols import FAILED, UNDEFINED, Symbol, forced, options
from ..scope import Scope
from .targets import ReachedEntity

_GENERIC = {"turn_on": ~only("off"), "turn_off": only("off")}
# The actions whose names begin like this ask for no state.
_ONLY_LOOKING = ("get_", "reload", "stop_cover", "stop_valve")


def with_unknown_target(scope: Scope, domain: str, name: str, field: Callable[[str], Any]) -> UnreadCall:
    """Return what a known action can ask of whichever entity it gets."""
    if domain not in ACTIONS:
        return UnreadCall(domain, None, _GENERIC.get(name, ANYTHING))
    call, states = EntityCall(scope.home(), f"{domain}.any", field), NOTHING
    for write in (each for setter in ACTIONS[domain][name] for each in setter(call)):
        for _, value in options(write.value):
            if value is UNDEFINED or value is FAILED:
                continue
            if write.attribute == STATE and not isinstance(value, Symbol):
                states |= value if isinstance(value, Values) else only(value)
            elif write.attribute == STATE or may_change_the_state(
                domain, write.attribute, relative=write.relative
            ):
                states = ANYTHING
    return UnreadCall(domain, None, states)


def with_unknown_name(written: str, targets: list[ReachedEntity], resolved: bool) -> UnreadCall:
    """Return what a call can do whose action comes from a template, as in `light.turn_{{ state }}`."""
    domain = domain_of(written) if domain_of(written).replace("_", "").isalpha() else ""
    is_aimed = resolved and targets and domain != "script"
    return UnreadCall(domain, frozenset(each.entity_id for each in targets) if is_aimed else None)


def of_unknown_action(
    scope: Scope, action: str, data: Mapping[str, Any], targets: list[ReachedEntity], resolved: bool
) -> UnreadCall | None:
    """Return what an action can do whose effects are not known: anything to the entities that it is given."""
    domain, _, name = action.partition(".")
    named = {each.entity_id for each in targets}
    if action == "scene.create":
        given = [forced(data[key]) for key in ("entities", "snapshot_entities") if key in data]
        is_known = not any(isinstance(item, Symbol) for each in given for item in as_list(each))
        named = {item for each in given for item in scope.builder.catalog.entity_ids(_keys(each))}
        return UnreadCall("", frozenset(named) if is_known else None, NOTHING)
    if name.startswith(_ONLY_LOOKING) or domain == "homeassistant" or action == "script.turn_off":
        return None
    if domain == "script":
        return None if scope.builder.catalog.is_missing(ACTION, action) else UnreadCall("")
    items = (item for value in data.values() for item in as_list(value))
    named.update(each for each in items if isinstance(each, str) and valid_entity_id(each))
    if not resolved:
        return UnreadCall(domain)
    return UnreadCall("", frozenset(named)) if named else None


def _keys(value: Any) -> Any:
    return list(value) if isinstance(value, dict) else value


def add_template_steps(step: Step, actions: Mapping[str, Routine]) -> None:
    """Record that a step may run any of a template entity's own steps."""
    add_unread(step, UnreadCall("", names_in([each.config for each in actions.values()])))


def add_unread(step: Step, unread: UnreadCall) -> None:
    """Widen what a step is known to be able to do."""
    earlier = step.unread or unread
    is_known = earlier.entities is not None and unread.entities is not None
    step.unread = UnreadCall(
        unread.domain if unread.domain == earlier.domain else "",
        frozenset().union(earlier.entities or (), unread.entities or ()) if is_known else None,
    )
