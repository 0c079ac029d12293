"""What a call names that is not there, and what its entities would refuse."""

from collections.abc import Iterator
from typing import Any

from homeassistant.core import valid_entity_id

from ...config.jinja import templates_in
from ...config.keys import TARGET_KEYS, action_of
from ...domains.actions import ACTIONS
from ...domains.capabilities import CAPABILITIES, LIMITS, FieldLimit
from ...domains.states import domain_of, is_helper
from ...logic.formulas import Formula, Var
from ...model.catalog import Catalog
from ...model.facts import Misspelling
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.inventory import ACTION, ActionInfo
from ...model.messages import NamedTarget, Text, Value, listing, quoted, text
from ...near_matches import LOOSE, nearest
from ...templates.evaluate.symbols import Symbol, options
from ..missing_names import ids_in
from ..result_types import is_entities, is_numeric, unfit
from .action_call import ActionCall
from .targets import ReachedEntity, named

# Fields that hold entities, though they are no target.
_ENTITY_FIELDS = {
    "media_player.join": "group_members",
    "scene.apply": "entities",
    "scene.create": "snapshot_entities",
    "tts.speak": "media_player_entity_id",
}
_LOOKED_INTO = frozenset({*LIMITS, *_ENTITY_FIELDS, "scene.turn_on"})
_SELECTS = ("input_select", "select")


def invalid(action: str, about: str, reason: Text, advice: Text | None, *values: Any) -> Flaw:
    """`about` tells it from other flaws of calls to that action."""
    details = {"action": action, "reason": reason}
    return Flaw("invalid_action", f"{action} {about}", reason, Severity.ERROR, advice, details, values=values)


def inspect_settings(call: ActionCall) -> None:
    """A templated name, target or data must give what Home Assistant takes there."""
    config, target = call.config, call.config.get("target")
    settings: list[tuple[str, Any, Any, str, Any]] = []
    if not isinstance(call.name, str) or not valid_entity_id(call.name):
        written = action_of(config)
        settings.append(("action", written, call.name, "action", _is_action))
    if isinstance(target, dict) and isinstance(call.target, dict) and call.target is not target:
        settings.append(
            ("target", target.get("entity_id"), call.target.get("entity_id"), "entity", is_entities)
        )
    if call.whole is not None:
        written = config.get("data") or config.get("data_template")
        settings.append(("data", written, call.whole, "mapping", lambda each: isinstance(each, dict)))
    for name, written, value, need, fits in settings:
        for flaw in unfit(written, value, need, fits) if name not in call.flawed else ():
            call.scope.flag(flaw)
            call.flawed.add(name)


def _is_action(value: Any) -> bool:
    return isinstance(value, str) and valid_entity_id(value.lower())


def inspect_call(call: ActionCall, action: str | None, test: Formula) -> None:
    """For one of the actions that it can be."""
    scope, catalog = call.scope, call.scope.reading.catalog
    known = catalog.action(action) if action else None
    if known and call.single and _is_plainly_sound(call, known, str(action), call.single):
        return
    if action and known is None and "action" not in call.flawed:
        scope.refer(ACTION, action, test)
    domain = known.domain if known else _own_domain(action or "")
    if "target" not in call.flawed:
        _refer_to_targets(call, action or "", test, with_data=bool(domain))
    if not action:
        return
    flaws = [*_responses(call, action, known)] if known else []
    if domain and "target" not in call.flawed:
        flaws += _entity_flaws(call, action, domain, known or ActionInfo())
    for flaw in flaws:
        flaw.when &= test
        scope.flag(flaw, id(call.config) if flaw.subject == f"{action} nothing" else None)


def _is_plainly_sound(call: ActionCall, known: ActionInfo, action: str, entity_id: str) -> bool:
    """Most calls are, and need none of the rest."""
    if known.features or known.response == "only" or action in _LOOKED_INTO or call.is_templated:
        return False
    entity = call.scope.reading.catalog[entity_id]
    fits = entity_id.startswith(f"{known.domain}.") and "response_variable" not in call.config
    return fits and entity.exists and not entity.members


def _own_domain(action: str) -> str | None:
    domain, _, name = action.partition(".")
    return domain if name in ACTIONS.get(domain, ()) else None


def _refer_to_targets(call: ActionCall, action: str, test: Formula, *, with_data: bool) -> None:
    """In the data of any other action, a key such as `device_id` may mean anything."""
    scope, catalog = call.scope, call.scope.reading.catalog
    if call.single:
        scope.refer("entity_id", call.single, test)
    else:
        with_data |= action.startswith("homeassistant.")
        data, whole = (call.values, call.whole) if with_data else ({}, None)
        for guard, key, item, _ in named(scope, call.target, data, whole):
            for name in ids_in(catalog, key, item) if key in TARGET_KEYS else ():
                scope.refer(key, name, test & guard)
    if field := _ENTITY_FIELDS.get(action):
        for guard, value in options(call.field(field)):
            for name in ids_in(catalog, "entity_id", list(value) if isinstance(value, dict) else value):
                scope.refer("entity_id", name, test & guard)


def _responses(call: ActionCall, action: str, known: ActionInfo) -> Iterator[Flaw]:
    if known.response == ("none" if call.config.get("response_variable") else "only"):
        reason, advice = text(f"response_{known.response}"), text(f"response_{known.response}_advice")
        yield invalid(action, "response", reason, advice)


def _entity_flaws(call: ActionCall, action: str, domain: str, known: ActionInfo) -> Iterator[Flaw]:
    catalog = call.scope.reading.catalog
    reached, resolved = call.targets(domain)
    own = [each for each in reached if domain_of(each.entity_id) == domain]
    if own or not resolved:
        call.scope.reading.templates.notes.varied.add(id(call.config))
    if len(own) < len(reached):
        yield from _strangers(
            call, action, [each for each in reached if each not in own], some_served=bool(own)
        )
    excused = call.config.get("continue_on_error")
    for guard, entity_id, target in own if not excused else ():
        flaws = [*_scene_flaws(catalog, entity_id)] if domain == "scene" else []
        if known.features and (target is None or target.key == "entity_id"):
            flaws += _lacking(catalog, action, entity_id, known)
        for limit in LIMITS.get(action, ()):
            flaws += _past_limit(call, action, entity_id, limit)
        for flaw in flaws if flaws and not _asks_first(call, entity_id) else ():
            flaw.when &= guard
            yield flaw


def _asks_first(call: ActionCall, entity_id: str) -> bool:
    """Whether the way to the call tests what the entity can take."""
    telling = ("options", "supported_features", *CAPABILITIES.get(domain_of(entity_id), ()))
    return any(var.entity == entity_id and var.attribute in telling for var in call.scope.guard.reads)


def _strangers(
    call: ActionCall, action: str, others: list[ReachedEntity], *, some_served: bool
) -> Iterator[Flaw]:
    """An area, a group or a list from a template holds all sorts, and the action takes what is its own."""
    catalog, domain = call.scope.reading.catalog, domain_of(action)
    written = not templates_in(call.config.get("target")) and not templates_in(call.values.get("entity_id"))
    for guard, entity_id, target in others:
        if target is None and (written or not some_served) and not catalog.is_missing("entity_id", entity_id):
            other = f"{domain_of(entity_id)}.{action.partition('.')[2]}"
            advice = text("use_action", action=other) if catalog.action(other) else None
            reason = text("other_domain", entity=NamedTarget(entity_id), domain=domain_of(entity_id))
            flaw = invalid(action, "other domain" if written else "nothing", reason, advice, entity_id)
            flaw.when, flaw.fact = guard, Misspelling("action", action, other) if advice else None
            yield flaw
    if not some_served and all(each.target for each in others):
        holders = dict.fromkeys(each.target for each in others if each.target)
        reason = text("holds_none", targets=listing(holders), domain=domain)
        flaw = invalid(action, "nothing", reason, None, *(each.id for each in holders))
        flaw.when, flaw.severity, flaw.fragile = others[0].guard, Severity.WARNING, True
        yield flaw


def _lacking(catalog: Catalog, action: str, entity_id: str, known: ActionInfo) -> Iterator[Flaw]:
    features = catalog[entity_id].features
    if features is not None and not any(features & needed == needed for needed in known.features):
        yield invalid(
            action, entity_id, text("lacks_feature", entity=NamedTarget(entity_id)), None, entity_id
        )


def _past_limit(call: ActionCall, action: str, entity_id: str, limit: FieldLimit) -> Iterator[Flaw]:
    if limit.field in call.flawed:
        return
    catalog = call.scope.reading.catalog
    for guard, value in options(call.field(limit.field)):
        if not isinstance(value, Symbol) and (flaw := _refusal(catalog, action, entity_id, limit, value)):
            flaw.when = guard
            yield flaw


def _refusal(catalog: Catalog, action: str, entity_id: str, limit: FieldLimit, value: Any) -> Flaw | None:
    """What a device takes can change with its mode, so only a helper's refusal is certain."""
    has: dict[str, Any] = {"options": catalog.states(entity_id), **(catalog[entity_id].capabilities or {})}
    bounds: list[Any] = [has.get(name) for name in limit.attributes]
    entity, suggestion = NamedTarget(entity_id), None
    if None in bounds or isinstance(value, (list, dict)):
        return None
    if len(bounds) > 1:
        if not is_numeric(value) or bounds[0] <= float(value) <= bounds[1]:
            return None
        low, high, given = (Value(Var(""), float(each)) for each in (*bounds, value))
        reason = text("out_of_range", entity=entity, value=given, low=low, high=high)
    else:
        if str(value) in bounds[0] or (not is_helper(entity_id) and len(bounds[0]) < 2):
            return None
        suggestion = nearest(str(value), bounds[0], LOOSE)
        reason = text(
            "no_option", entity=entity, value=quoted(str(value)), options=listing(map(quoted, bounds[0]))
        )
    advice = text("did_you_mean", name=quoted(suggestion)) if suggestion else None
    flaw = invalid(action, f"{entity_id} {value}", reason, advice, entity_id, value)
    flaw.details = {**flaw.details, "suggestion": suggestion}
    flaw.fact = Misspelling("option", str(value), suggestion, tuple(bounds[0])) if suggestion else None
    flaw.severity = Severity.ERROR if is_helper(entity_id) else Severity.WARNING
    return flaw


def _scene_flaws(catalog: Catalog, scene: str) -> Iterator[Flaw]:
    for entity_id, setting in (catalog.scene(scene) or {}).items():
        states = catalog.states(entity_id) if domain_of(entity_id) in _SELECTS else None
        if (
            states
            and len(states) > 1
            and (state := setting["state"]) not in (*states, "unavailable", "unknown")
        ):
            reason = text(
                "scene_option", scene=NamedTarget(scene), entity=NamedTarget(entity_id), value=quoted(state)
            )
            flaw = invalid(
                "scene.turn_on", f"{scene} {entity_id}", reason, text("scene_option_advice"), scene
            )
            flaw.severity = Severity.WARNING
            yield flaw
