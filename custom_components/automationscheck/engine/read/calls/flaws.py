"""Finds flaws in action calls: missing actions and targets, and values that an entity would refuse."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
import re
from typing import Any

from homeassistant.core import valid_entity_id

from ...config.jinja import templates_in
from ...config.key_spellings import DATA_KEYS, TARGET_KEYS, action_of
from ...domains.actions import ACTIONS
from ...domains.capabilities import CAPABILITIES, LIMITS, FieldLimit
from ...domains.states import domain_of, is_helper
from ...logic.formulas import FALSE, TRUE, Formula, Var, any_of, equals
from ...model.catalog import Catalog
from ...model.facts import Misspelling
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.inventory import ACTION, ActionInfo
from ...model.messages import NamedTarget, Text, Value, listing, quoted, text
from ...near_matches import LOOSE, nearest
from ...templates.evaluate.builtins import TooCostlyError, refuse_costly
from ...templates.evaluate.symbols import Ref, Symbol, options
from ...templates.lint.error_causes import described
from ..missing_names import ids_in, named_in_target
from ..template_result_types import is_entities, is_numeric, wrong_results
from .action_call import ActionCall
from .targets import ReachedEntity, named

# Fields that hold entities, though they are no target.
_ENTITY_FIELDS = {
    "media_player.join": "group_members",
    "scene.apply": "entities",
    "scene.create": "snapshot_entities",
    "tts.speak": "media_player_entity_id",
}
_CHECKED_ACTIONS = frozenset({*LIMITS, *_ENTITY_FIELDS, "scene.turn_on"})
_LIGHT_ON = ("light.turn_on", "light.toggle")
_NONE_WHILE_OFF = ("brightness", "color_temp_kelvin", "hs_color", "rgb_color", "xy_color")
_SELECTS = ("input_select", "select")


def invalid(action: str, about: str, reason: Text, advice: Text | None, *values: Any) -> Flaw:
    """Return an `invalid_action` flaw. `about` distinguishes it from other flaws of the same action."""
    details = {"action": action, "reason": reason}
    return Flaw("invalid_action", f"{action} {about}", reason, Severity.ERROR, advice, details, values=values)


def inspect_settings(call: ActionCall) -> None:
    """Flag a templated action name, target or data whose result Home Assistant would reject."""
    config, target = call.config, call.config.get("target")
    settings: list[tuple[str, Any, Any, str, Any]] = []
    if not isinstance(call.name, str) or not valid_entity_id(call.name):
        settings.append(("action", action_of(config), call.name, "action", _is_action))
    if isinstance(target, dict) and isinstance(call.target, dict) and call.target is not target:
        written = target.get("entity_id")
        settings.append(("target", written, call.target.get("entity_id"), "entity", is_entities))
    if call.whole is not None:
        written = config.get("data") or config.get("data_template")
        settings.append(("data", written, call.whole, "mapping", lambda each: isinstance(each, dict)))
    for name, written, value, need, fits in settings:
        for flaw in wrong_results(written, value, need, fits) if name not in call.flawed else ():
            # A last step that sometimes names no action logs an error then, but nothing is lost.
            if name == "action" and flaw.values[-1] == "" and flaw.when is not TRUE and _is_last(call):
                flaw.severity = Severity.NOTE
            call.scope.flag(flaw)
            call.flawed.add(name)


def _is_last(call: ActionCall) -> bool:
    routine = call.scope.routine
    steps = call.scope.builder.context.tree(routine).block("sequence" if routine.is_script else "actions")
    return not call.scope.via and steps.nodes[-1].path == call.location.path


def _is_action(value: Any) -> bool:
    return isinstance(value, str) and valid_entity_id(value.lower())


def inspect_call(call: ActionCall, action: str | None, test: Formula) -> None:
    """Flag missing names, wrong targets and refused values of a call, for one possible action name."""
    scope, catalog = call.scope, call.scope.builder.catalog
    known = catalog.action(action) if action else None
    call.refused = _copies_none(call) if call.is_templated and action in _LIGHT_ON else FALSE
    if action and isinstance(call.whole, str) and not templates_in([call.config.get(k) for k in DATA_KEYS]):
        scope.flag(
            replace(invalid(action, "data", text("data_is_text"), text("data_is_text_advice")), when=test)
        )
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


def _copies_none(call: ActionCall) -> Formula:
    """Return the condition under which a field copies an attribute that a light lacks while it is off."""
    return any_of(
        guard & equals(value.var, None)
        for field in _NONE_WHILE_OFF
        for guard, value in options(call.field(field))
        if isinstance(value, Ref) and value.kind == "any" and value.var.attribute == field
    )


def _is_plainly_sound(call: ActionCall, known: ActionInfo, action: str, entity_id: str) -> bool:
    """Whether the call is a simple one on an existing entity, which needs no further checks."""
    if known.features or known.response == "only" or action in _CHECKED_ACTIONS or call.is_templated:
        return False
    entity = call.scope.builder.catalog[entity_id]
    fits = entity_id.startswith(f"{known.domain}.") and "response_variable" not in call.config
    return fits and entity.exists and not entity.members


def _own_domain(action: str) -> str | None:
    domain, _, name = action.partition(".")
    return domain if name in ACTIONS.get(domain, ()) else None


def _refer_to_targets(call: ActionCall, action: str, test: Formula, *, with_data: bool) -> None:
    """Flag the call's missing targets, including those in its data if `with_data` is set."""
    # In the data of other actions, a key such as `device_id` may mean anything.
    scope, catalog = call.scope, call.scope.builder.catalog
    if call.single:
        scope.refer("entity_id", call.single, test)
    else:
        with_data |= action.startswith("homeassistant.")
        data, whole = (call.values, call.whole) if with_data else ({}, None)
        for guard, key, item, _ in named(scope, call.target, data, whole):
            for name in ids_in(catalog, key, item) if key in TARGET_KEYS else ():
                scope.refer(key, name, test & guard)
        excluded = call.target.get("exclude") if isinstance(call.target, dict) else None
        for key, name in named_in_target(catalog, excluded):
            scope.refer(key, name, test)
    if field := _ENTITY_FIELDS.get(action):
        for guard, value in options(call.field(field)):
            for name in ids_in(catalog, "entity_id", list(value) if isinstance(value, dict) else value):
                scope.refer("entity_id", name, test & guard)


def _responses(call: ActionCall, action: str, known: ActionInfo) -> Iterator[Flaw]:
    if known.response == ("none" if call.config.get("response_variable") else "only"):
        reason, advice = text(f"response_{known.response}"), text(f"response_{known.response}_advice")
        yield invalid(action, "response", reason, advice)


def wrong_responses(action: str, responses: list[tuple[Formula, Any]]) -> Iterator[Flaw]:
    """Yield a flaw for each response of a script that is no mapping, which ends the caller's run."""
    for guard, response in responses:
        for inner, value in options(response):
            if isinstance(value, (str, int, float, list)) and value:
                reason = text("response_no_mapping", what=described(value))
                flaw = invalid(action, "response", reason, text("response_no_mapping_advice"))
                yield replace(flaw, when=inner, inside=guard)


def _entity_flaws(call: ActionCall, action: str, domain: str, known: ActionInfo) -> Iterator[Flaw]:
    catalog = call.scope.builder.catalog
    reached, resolved = call.targets(domain)
    own = [each for each in reached if domain_of(each.entity_id) == domain]
    if own or not resolved:
        call.scope.builder.templates.notes.varied.add(id(call.config))
    if len(own) < len(reached):
        others = [each for each in reached if each not in own]
        yield from _other_domains(call, action, others, some_served=bool(own))
    if call.is_templated and own and not _is_written_out(call):
        _flag_unserved_firings(call, action, reached, own)
    ignores_errors = call.config.get("continue_on_error")
    for guard, entity_id, target in own:
        flaws = [*_scene_flaws(catalog, entity_id)] if domain == "scene" else []
        if known.features and (target is None or target.key == "entity_id"):
            flaws += _missing_feature(catalog, action, entity_id, known)
        for limit in LIMITS.get(action, ()):
            flaws += _past_limit(call, action, entity_id, limit)
        for flaw in flaws if flaws and not _is_tested_first(call, entity_id) else ():
            flaw.when &= guard
            if len(own) == 1 and domain != "scene":
                call.refused |= flaw.when
            if not ignores_errors:
                yield flaw


def _flag_unserved_firings(
    call: ActionCall, action: str, reached: list[ReachedEntity], own: list[ReachedEntity]
) -> None:
    """Flag an entity of another domain that is a trigger's only target, unless some other step serves it."""
    served = any_of(each.guard for each in own).firings
    call.scope.builder.templates.notes.varied.update(each.entity_id for each in own)
    for guard, entity_id, target in reached:
        if target is None and not guard.firings & served:
            flaw = _other_domain(call.scope.builder.catalog, action, entity_id, "nothing")
            call.scope.flag(replace(flaw, when=guard, fragile=True), entity_id)


def _is_written_out(call: ActionCall) -> bool:
    return not templates_in(call.config.get("target")) and not templates_in(call.values.get("entity_id"))


def _other_domain(catalog: Catalog, action: str, entity_id: str, about: str) -> Flaw:
    other = f"{domain_of(entity_id)}.{action.partition('.')[2]}"
    advice = text("use_action", action=other) if catalog.action(other) else None
    reason = text("other_domain", entity=NamedTarget(entity_id), domain=domain_of(entity_id))
    flaw = invalid(action, about, reason, advice, entity_id)
    flaw.fact = Misspelling("action", action, other) if advice else None
    return flaw


def _is_tested_first(call: ActionCall, entity_id: str) -> bool:
    """Whether a condition before the call tests the entity's options, features or limits."""
    attributes = ("options", "supported_features", *CAPABILITIES.get(domain_of(entity_id), ()))
    return any(var.entity == entity_id and var.attribute in attributes for var in call.scope.guard.reads)


def _other_domains(
    call: ActionCall, action: str, others: list[ReachedEntity], *, some_served: bool
) -> Iterator[Flaw]:
    """Yield flaws for targets that belong to another domain than the action."""
    # An area, a group or a templated list may mix domains; the action then picks its own entities.
    catalog, domain = call.scope.builder.catalog, domain_of(action)
    written = _is_written_out(call)
    for guard, entity_id, target in others:
        if target is None and (written or not some_served) and not catalog.is_missing("entity_id", entity_id):
            yield replace(
                _other_domain(catalog, action, entity_id, "other domain" if written else "nothing"),
                when=guard,
            )
    if not some_served and all(each.target for each in others):
        holders = dict.fromkeys(each.target for each in others if each.target)
        reason = text("holds_none", targets=listing(holders), domain=domain)
        flaw = invalid(action, "nothing", reason, None, *(each.id for each in holders))
        flaw.when, flaw.severity, flaw.fragile = others[0].guard, Severity.WARNING, True
        yield flaw


def _missing_feature(catalog: Catalog, action: str, entity_id: str, known: ActionInfo) -> Iterator[Flaw]:
    features = catalog[entity_id].features
    if features is not None and not any(features & needed == needed for needed in known.features):
        reason = text("lacks_feature", entity=NamedTarget(entity_id))
        yield invalid(action, entity_id, reason, None, entity_id)


def _past_limit(call: ActionCall, action: str, entity_id: str, limit: FieldLimit) -> Iterator[Flaw]:
    if limit.field in call.flawed:
        return
    catalog = call.scope.builder.catalog
    for guard, value in options(call.field(limit.field)):
        if not isinstance(value, Symbol) and (flaw := _refusal(catalog, action, entity_id, limit, value)):
            flaw.when = guard
            yield flaw


def _refusal(catalog: Catalog, action: str, entity_id: str, limit: FieldLimit, value: Any) -> Flaw | None:
    """Return a flaw if a value is outside an entity's range or options."""
    # A device's limits can change with its mode, so this is an error only for a helper.
    has: dict[str, Any] = {"options": catalog.states(entity_id), **(catalog[entity_id].capabilities or {})}
    bounds: list[Any] = [has.get(name) for name in limit.attributes]
    entity, suggestion = NamedTarget(entity_id), None
    if None in bounds or isinstance(value, (list, dict)):
        return None
    if limit.is_length:
        if bounds[0] <= len(str(value)) <= bounds[1]:
            return None
        reason = text("wrong_length", entity=entity, length=len(str(value)), low=bounds[0], high=bounds[1])
        value = "length"  # The text itself may be a secret.
    elif limit.attributes == ("pattern",):
        if not _fails_to_match(bounds[0], str(value)):
            return None
        reason, value = text("wrong_pattern", entity=entity), "pattern"
    elif len(bounds) > 1:
        if not is_numeric(value) or bounds[0] <= float(value) <= bounds[1]:
            return None
        low, high, given = (Value(Var(""), float(each)) for each in (*bounds, value))
        reason = text("out_of_range", entity=entity, value=given, low=low, high=high)
    else:
        if str(value) in bounds[0] or (not is_helper(entity_id) and len(bounds[0]) < 2):
            return None
        suggestion = nearest(str(value), bounds[0], LOOSE)
        offered = listing(map(quoted, bounds[0]))
        reason = text("no_option", entity=entity, value=quoted(str(value)), options=offered)
    advice = text("did_you_mean", name=quoted(suggestion)) if suggestion else None
    flaw = invalid(action, f"{entity_id} {value}", reason, advice, entity_id, value)
    flaw.details = {**flaw.details, "suggestion": suggestion}
    flaw.fact = Misspelling("option", str(value), suggestion, tuple(bounds[0])) if suggestion else None
    flaw.severity = Severity.ERROR if is_helper(entity_id) else Severity.WARNING
    return flaw


def _fails_to_match(pattern: str, value: str) -> bool:
    with suppress(TooCostlyError, re.error):
        refuse_costly("match", (value, pattern))
        return re.match(pattern, value) is None
    return False


def _scene_flaws(catalog: Catalog, scene: str) -> Iterator[Flaw]:
    for entity_id, setting in (catalog.scene(scene) or {}).items():
        states = catalog.states(entity_id) if domain_of(entity_id) in _SELECTS else None
        if states and len(states) > 1 and setting["state"] not in (*states, "unavailable", "unknown"):
            entity, state = NamedTarget(entity_id), quoted(setting["state"])
            reason = text("scene_option", scene=NamedTarget(scene), entity=entity, value=state)
            flaw = invalid(
                "scene.turn_on", f"{scene} {entity_id}", reason, text("scene_option_advice"), scene
            )
            flaw.severity = Severity.WARNING
            yield flaw
