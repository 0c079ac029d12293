"""Reads one action call into a step, its effects on entities, and the events that it fires."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
import json
from sys import intern
from typing import Any

from homeassistant.util import slugify

from ... import limits
from ...config.jinja import has_template
from ...config.key_spellings import DATA_KEYS, TARGET_KEYS, action_of
from ...config.tree_nodes import Config, as_list
from ...domains.actions import ACTIONS, EntityCall, PropertyWrite, set_to_now
from ...domains.scenes import compared_writes, scene_writes
from ...domains.states import domain_of, is_helper
from ...logic.formulas import FALSE, STATE, TRUE, Formula, Var, any_of
from ...logic.value_sets import Values, canonical, only
from ...model.behaviour import CallData, Channel, Effect, SceneSnapshot, Signal, Step, UnreadCall
from ...model.home import Routine
from ...model.location import Location
from ...model.messages import NamedTarget, Text, text
from ...templates.evaluate.operators import among
from ...templates.evaluate.symbols import (
    FAILED,
    UNDEFINED,
    Ref,
    Symbol,
    Unknown,
    either,
    forced,
    lift,
    mapping,
    options,
    unknown,
)
from ...templates.evaluate.value_types import as_text
from ..scope import HelperValues, Scope, member, usable
from ..triggers.reader import paths
from .log_events import log_written
from .switch_as_x import switch_writes
from .targets import ReachedEntity, read_targets, single_target
from .unread_calls import (
    add_template_steps,
    add_unread,
    of_unknown_action,
    with_unknown_name,
    with_unknown_target,
)

CALLS = Channel("event", "call_service")
_TIMER_EVENTS = {"start": "started", "pause": "paused", "cancel": "cancelled", "finish": "finished"}
# These change no state that an automation could be waiting for.
_HARMLESS = frozenset({"logbook", "notify", "persistent_notification", "system_log", "tts"})
# Beyond this many, a run's own helper changes are no longer remembered.
_REMEMBERED = 64
_STARTING = ("scene.turn_on", "script.turn_on", "script.toggle")
_RESHAPING = ("input_select.set_options", "group.set")


class ActionCall:
    """An action step with its templates evaluated, which can record its own effects and signals."""

    def __init__(self, scope: Scope, config: Config, path: str) -> None:
        self.scope, self.config = scope, config
        self.location = Location(scope.routine, path)
        self.values: dict[str, Any] = {}
        """The call's data by field name. A value may be `Lazy`."""
        self.whole: Any = None
        """The call's data if a single template gives all of it, otherwise None."""
        self.flawed: set[str] = set()
        """The names of the fields and settings whose templates have a flaw."""
        self.refused: Formula = FALSE
        """The condition under which Home Assistant refuses the call, so that it changes nothing."""
        self.passed_on: list[tuple[Formula, Routine]] = []
        """The steps of template entities that the call runs, each with its guard."""
        self.is_templated = has_template(config)
        setting = self._setting if self.is_templated else _as_written
        self.name = setting("action", action_of(config))
        self.target = setting("target", config.get("target") or {})
        if "entity_id" in config and isinstance(self.target, dict):
            self.target = mapping(self.target | {"entity_id": setting("target", config["entity_id"])})
        for key in DATA_KEYS:
            if key not in config:
                continue
            if not isinstance(data := config[key], dict):
                self.whole = setting("data", data)
            elif self.is_templated:
                for name, written in data.items():
                    self.values[name] = self._setting(name, written, later=name not in TARGET_KEYS)
            else:
                self.values |= data
        if self.is_templated:
            scope.stop_on_error(config)
        self.single = single_target(self.target, self.values) if self.whole is None else None
        """The target's entity id if the call names exactly one ordinary entity, as most do."""

    def _setting(self, name: str, written: Any, *, later: bool = False) -> Any:
        if not has_template(written):
            return written
        value, sound = self.scope.checked(written, later=later)
        if not sound:
            self.flawed.add(name)
        return value

    def names(self) -> list[tuple[Formula, str | None]]:
        """Return each action name that the call can have, with its guard. An unknown name is None."""
        if isinstance(self.name, str):
            return [(TRUE, intern(self.name.lower()))]
        return [
            (test, None if isinstance(option, Symbol) else str(option).lower())
            for test, option in options(lift("spread", self.scope.home().spread, self.name))
            if option is not FAILED and self.scope.reaches(test)
        ]

    def field(self, name: str) -> Any:
        """Return the value of one field of the call's data, or UNDEFINED."""
        if name in self.values:
            return forced(self.values[name])
        return UNDEFINED if self.whole is None else member(self.scope, self.whole, name)

    def data(self) -> Any:
        """Return the call's data and target as the variables that a called script receives."""
        if self.whole is not None or not isinstance(self.target, dict):
            return self.whole if self.target == {} else unknown("data", self.whole, self.target)
        targets = {key: v if isinstance(v, Symbol) else as_list(v) for key, v in self.target.items()}
        return {name: usable(value) for name, value in (self.values | targets).items()}

    def step(self, action: str | Text, test: Formula) -> Step:
        """Record and return a `Step` for this call, taken if the test holds."""
        self.scope.builder.steps.append(step := self.scope.step(self.location, action, test))
        return step

    def count(self, *, resolved: bool) -> None:
        """Count the call as a step that changes a state, and note whether its target was resolved."""
        changing = self.scope.builder.changing
        changing[self.location] = resolved and changing.get(self.location, True)

    def targets(self, domain: str) -> tuple[list[ReachedEntity], bool]:
        """Return the entities that the call can reach, and whether that list is complete."""
        if self.single:
            return [ReachedEntity(TRUE, self.single)], True
        return read_targets(self.scope, domain, self.target, self.values, self.whole)

    def perform(
        self, action: str | None, test: Formula, asked: tuple[CallData, ...]
    ) -> list[tuple[Formula, str]]:
        """Record the call's step, effects and signals, and return the scripts that it starts."""
        step = self.step(action or text("step_templated"), test)
        step.asked = asked
        domain, _, name = (action or "").partition(".")
        started: list[tuple[Formula, str]] = []
        generic = domain == "homeassistant" and name in ("turn_on", "turn_off", "toggle")
        if generic or name in ACTIONS.get(domain, ()) or action in _STARTING:
            targets, resolved = self.targets(domain)
            step.understood = resolved
            for guard, entity_id, target in targets:
                kind = domain_of(entity_id)
                if kind == "script" and (generic or domain == kind) and name != "turn_off":
                    started.append((test & guard, entity_id))
                elif generic or kind == domain:
                    self._command(step, guard, entity_id, name, target)
            step.delegates = bool(started) and step.understood
            if not resolved:
                step.unread = with_unknown_target(self.scope, domain, name, self.field)
            if not started or not step.understood:
                self.count(resolved=step.understood)
        elif action == "scene.apply":
            self._scene(step, TRUE, self.field("entities"), None)
            self.count(resolved=step.understood)
        elif action == "mqtt.publish":
            self._publish(step)
        elif action is None:
            # A name from a variable may still be known to begin with a domain.
            written = getattr(self.name, "pattern", "") or str(action_of(self.config))
            step.understood = domain_of(written) in _HARMLESS
            if not step.understood:
                self.count(resolved=False)
                step.unread = with_unknown_name(written, *self.targets(domain_of(written)))
        else:
            step.understood = domain in _HARMLESS
            if not step.understood:
                step.unread = of_unknown_action(self.scope, action, self.values, *self.targets(domain))
            self.scope.run_vars = self.scope.run_vars.after_yield()
            if action == "scene.create":
                self._snapshot(step)
            elif action == "system_log.write":
                log_written(self.scope, step, self.field)
            elif action in _RESHAPING:
                self._reshape(domain)
        if action and self.scope.builder.is_heard(CALLS):
            data = {"domain": domain, "service": name, "service_data": unknown("call", self.location.path)}
            self.signal(step, TRUE, CALLS, paths("data", data))
        return started

    def _snapshot(self, step: Step) -> None:
        name, entities = self.field("scene_id"), self.field("snapshot_entities")
        if isinstance(name, str) and not isinstance(entities, Symbol):
            named = self.scope.builder.catalog.entity_ids(entities)
            leaves = (leaf for each in named for leaf in self.scope.builder.catalog.leaves(each))
            self.scope.builder.snapshots.append(SceneSnapshot(step, f"scene.{slugify(name)}", tuple(leaves)))

    def _reshape(self, domain: str) -> None:
        named = [each.entity_id for each in self.targets(domain)[0]]
        self.scope.builder.reshapes += named or [f"group.{self.field('object_id')}"]

    def _command(
        self, step: Step, guard: Formula, entity_id: str, name: str, target: NamedTarget | None
    ) -> None:
        catalog, domain = self.scope.builder.catalog, domain_of(entity_id)
        if domain == "scene" and name == "turn_on":
            if self.scope.builder.is_heard(Channel("state", entity_id)):
                call = EntityCall(self.scope.home(), entity_id, self.field)
                self.write(step, guard, entity_id, set_to_now(call))
            if guard is TRUE and any(each.scene == entity_id for each in self.scope.builder.snapshots):
                self.scope.builder.snapshots.append(SceneSnapshot(step, entity_id, None))
            self._scene(step, guard, catalog.scene(entity_id), entity_id)
            return
        # A group decides a toggle by its own state, then sends the result to every member.
        has_data = bool(self.values) or self.whole is not None
        call = EntityCall(self.scope.home(), entity_id, self.field, has_data)
        writes = [write for setter in ACTIONS.get(domain, {}).get(name, ()) for write in setter(call)]
        if domain == "timer" and name in _TIMER_EVENTS:
            # Only `start` does anything to an idle timer, and only a running one can be paused.
            idle = ~call.is_now("active") if name == "pause" else call.is_now("idle")
            event, data = Channel("event", f"timer.{_TIMER_EVENTS[name]}"), {"data.entity_id": entity_id}
            self.signal(step, guard & (idle if name == "start" else ~idle), event, data)
            if name == "start":
                self.signal(step, guard & ~idle, Channel("event", "timer.restarted"), data)
            elif name == "pause":
                guard &= ~idle
        for leaf in catalog.leaves(entity_id):
            self.write(step, guard, leaf, writes, entity_id if leaf != entity_id else None, target)
            if actions := catalog[leaf].actions:
                self._pass_on(step, guard, actions, name, call)

    def _pass_on(
        self, step: Step, guard: Formula, actions: Mapping[str, Routine], name: str, call: EntityCall
    ) -> None:
        """Record which of a template entity's own steps a command runs."""
        keys = [(TRUE, name.removeprefix("alarm_"))]
        if name == "toggle":
            keys = [(call.is_now("on"), "turn_off"), (~call.is_now("on"), "turn_on")]
        # A light that is given a brightness or a colour runs the steps for that setting instead.
        if name in ("toggle", "turn_on") and self.values and any(key.startswith("set_") for key in actions):
            self.count(resolved=False)
            add_template_steps(step, actions)
            return
        self.passed_on += ((guard & test, actions[key]) for test, key in keys if key in actions)

    def _scene(self, step: Step, guard: Formula, entities: Any, scene: str | None) -> None:
        if not isinstance(entities, dict):
            step.understood = False
            add_unread(step, UnreadCall("scene", frozenset({scene})) if scene else UnreadCall(""))
            return
        for entity_id, setting in entities.items():
            for leaf in self.scope.builder.catalog.leaves(str(entity_id).lower()):
                writes, test = scene_writes(domain_of(leaf), setting), guard
                compared = None if is_helper(leaf) else compared_writes(domain_of(leaf), writes)
                if compared and not any(isinstance(write.value, Symbol) for write in compared):
                    # A scene sends nothing to an entity that is already as it should be.
                    test &= any_of(
                        ~among(self.scope.read(leaf, w.attribute), only(w.value), leaf) for w in compared
                    )
                self.write(step, test, leaf, writes, scene)
                if actions := self.scope.builder.catalog[leaf].actions:
                    add_template_steps(step, actions)

    def _publish(self, step: Step) -> None:
        step.understood = False
        given = self.field("payload")
        for first, topic in options(self.field("topic")):
            for second, payload in options(self.field("payload_template") if given is UNDEFINED else given):
                if not isinstance(topic, Symbol):
                    parsed = payload
                    if isinstance(payload, str):
                        with suppress(ValueError, RecursionError):
                            parsed = json.loads(payload)
                    data = {"topic": topic, "payload": payload} | paths("payload_json", parsed)
                    self.signal(step, first & second, Channel("mqtt", str(topic)), data)

    def fire(self) -> None:
        """Record an `event` step and the event that it fires."""
        name = str(self.config["event"])
        written = {**self.config.get("event_data", {}), **self.config.get("event_data_template", {})}
        given = self.scope.deferred(written)
        if self.scope.builder.templates.notes.raises is TRUE:
            given = {}  # Home Assistant only logs the error, and fires the event without its data.
        step, channel = self.step(text("step_event", event=name), TRUE), Channel("event", name)
        data = paths("data", forced(given)) if self.scope.builder.is_heard(channel) else {}
        self.signal(step, TRUE, channel, data | {"event_type": name})

    def signal(self, step: Step, test: Formula, channel: Channel, data: dict[str, Any]) -> None:
        """Record an event or MQTT message that the step sends if the test holds."""
        self.scope.builder.signals.append(Signal(step, channel, data, step.guard & test))

    def write(
        self,
        step: Step,
        test: Formula,
        entity_id: str,
        writes: Iterable[PropertyWrite],
        through: str | None = None,
        target: NamedTarget | None = None,
    ) -> None:
        """Record the effects of property writes on an entity, one for each value that can be written."""
        scope, helper = self.scope, is_helper(entity_id)
        named = None
        if not helper and (source := scope.builder.catalog[entity_id].switch_as_x):
            named, through = entity_id, through or entity_id
            entity_id, writes = source.switch, switch_writes(source, writes)
        if self.refused is not FALSE:
            test &= ~self.refused
        if len(scope.builder.effects) > limits.EFFECTS:
            raise limits.TooLargeError(text("limit_effects", limit=limits.EFFECTS))
        for attribute, values, relative in writes:
            if values is UNDEFINED:
                continue
            for inner, value in options(values):
                if value is UNDEFINED or value is FAILED:
                    continue
                if scope.reaches(guard := step.guard & test & inner):
                    stored = _effect_value(value)
                    effect = Effect(
                        step, entity_id, attribute, stored, guard, relative, through, target, named
                    )
                    scope.builder.effects.append(effect)
                    scope.builder.context.budget.spend(limits.STEP_WORK)
            if helper and attribute == STATE and len(scope.run_vars.helpers) < _REMEMBERED:
                # The scope's guard does not include the part that a templated action name added.
                taken = test if step.guard is scope.guard else step.guard & test
                new = either(taken, lift("state", _as_state, values), scope.read(entity_id))
                helpers = HelperValues(scope.run_vars.helpers | {Var(entity_id): new})
                scope.run_vars = replace(scope.run_vars, helpers=helpers)
        if not helper:
            scope.run_vars = scope.run_vars.after_yield()


def _as_written(_: str, written: Any) -> Any:
    return written


def _effect_value(value: Any) -> Any:
    """Convert a value to the form that an `Effect` stores: canonical, a reference, or unknown."""
    if isinstance(value, (Ref, Unknown, Values)):
        return value
    return unknown("value", value) if isinstance(value, Symbol) else canonical(value)


def _as_state(value: Any) -> Any:
    return as_text(value) if isinstance(value, Symbol) else str(value)
