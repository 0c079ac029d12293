"""A home's automations and scripts as rules."""

from collections.abc import Callable, Container
from functools import partial
import logging
from traceback import format_tb
from typing import Any

from .. import limits
from ..logic.formulas import AFTER, BEFORE, FALSE, STATE, TRUE, In, Var, all_of, fired
from ..logic.values import span
from ..logic.variables import EVENT, LAST_CHANGED, LAST_TRIGGERED
from ..model.behaviour import ANY_STATE, Behaviour, Channel, Effect, Firing, Signal, Step, Trigger
from ..model.catalog import Catalog, as_list
from ..model.home import Config, Routine, Skip
from ..model.location import Location
from ..templates.results import Templates
from ..templates.symbols import (
    ANY_NAME,
    UNDEFINED,
    Choice,
    Handle,
    Lazy,
    Record,
    Ref,
    choice,
    forced,
    unknown,
)
from .conditions import read_conditions
from .scope import Memory, Reading, Scope
from .steps.table import READERS
from .steps.walker import Library, Walker, part
from .triggers import flattened, kind_of, read_trigger

_LOGGER = logging.getLogger(__name__)

# A script on its own is read only for the faults in its own steps.
_SCRIPT_REPEATED_STEPS = 100
_CHANGE_KEYS = ("entity_id", "to_state", "from_state", "event")
_MESSAGE_KEYS = ("topic", "payload", "payload_json", "json", "data", "query")
_TRIGGERED = Channel("event", "automation_triggered")


class _TriggerData(Record):
    """The `trigger` variable of one firing."""

    __slots__ = ()

    def __missing__(self, key: str) -> Any:
        if key in _CHANGE_KEYS or (key in _MESSAGE_KEYS and self["platform"] in ("event", "state", "time")):
            raise KeyError(key)
        return Ref(Var(EVENT, key))


class BehaviourReader:
    """Reads triggers first: some effects are worth recording only if anybody hears them."""

    def __init__(self, catalog: Catalog, templates: Templates) -> None:
        self.catalog, self.templates = catalog, templates
        self.skipped: list[Skip] = []

    def read(self, automations: list[Routine]) -> tuple[list[Behaviour], list[Behaviour]]:
        """The rules of these automations, and of every script on its own."""
        home = self.catalog.home
        scopes = [scope for scope in map(self._scope, automations) if self._attempt(scope, _read_triggers)]
        heard = {firing.channel for scope in scopes for firing in scope.reading.behaviour.firings}
        library = Library(
            {routine.entity_id: routine for routine in (*home.automations, *home.scripts)},
            {f"script.{script.config_id}": script for script in home.scripts},
            heard,
        )
        behaviours = [
            s.reading.behaviour
            for s in scopes
            if self._attempt(s, lambda scope: _read_automation(scope, library))
        ]
        scripts = [
            scope.reading.behaviour
            for scope in map(self._scope, sorted(home.scripts, key=lambda script: script.key))
            if self._attempt(scope, lambda scope: _read_script(scope, library))
        ]
        return behaviours, scripts

    def _scope(self, routine: Routine) -> Scope:
        reading = Reading(
            self.catalog, self.templates, Behaviour(routine, str(routine.config.get("mode", "single")))
        )
        return Scope(reading, routine, Memory({"this": Handle("this", routine.entity_id)}, {}))

    def _attempt(self, scope: Scope, read: Callable[[Scope], None]) -> bool:
        """One automation that cannot be read must not keep the others from being checked."""
        self.templates.tested_ids.clear()
        self.templates.id_names.clear()
        self.templates.work = 0
        try:
            read(scope)
        except limits.TooLargeError as error:
            reason = str(error)
        except RecursionError:
            reason = "It is nested too deeply"
        except Exception as error:
            # Only the type and the place: the message might quote a secret.
            place = "".join(format_tb(error.__traceback__, -5))
            _LOGGER.warning(
                "Could not read %s: %s at\n%s", scope.routine.entity_id, type(error).__name__, place
            )
            reason = f"It could not be read ({type(error).__name__})"
        else:
            return True
        self.skipped.append(Skip(scope.routine.name, reason, scope.routine.entity_id))
        return False


def _read_triggers(scope: Scope) -> None:
    behaviour, config = scope.reading.behaviour, scope.routine.config
    scope.assign(config.get("trigger_variables"))
    sources: list[tuple[Firing, Config]] = []
    for index, trigger in enumerate(flattened(part(config, "triggers"))):
        bits = 0
        if scope.enabled(trigger) is not FALSE:
            for firing in read_trigger(scope, trigger, f"triggers/{index}"):
                firing.index, firing.bit = index, 1 << len(sources)
                bits |= firing.bit
                sources.append((firing, trigger))
                behaviour.firings.append(firing)
        behaviour.triggers.append(Trigger(str(trigger.get("id", index)), "id" in trigger, bits))
    scope.reading.firings = (1 << len(sources)) - 1

    names = {"this": scope.memory.names["this"], "trigger": Lazy(partial(_trigger_variable, sources), ())}
    own = {
        firing: _own_variables(scope, firing, trigger)
        for firing, trigger in sources
        if "variables" in trigger
    }
    for name in {name: None for variables in own.values() for name in variables}:
        names[name] = choice((fired(f.bit), own.get(f, {}).get(name, UNDEFINED)) for f in behaviour.firings)
    scope.memory = Memory(names, {})


def _trigger_variable(sources: list[tuple[Firing, Config]]) -> Any:
    records = tuple((fired(firing.bit), _trigger_data(firing, config)) for firing, config in sources)
    return records[0][1] if len(records) == 1 else Choice(records)


def _own_variables(scope: Scope, firing: Firing, config: Config) -> dict[str, Any]:
    inner = scope.enter(TRUE)
    inner.define(trigger=_trigger_data(firing, config))
    inner.assign(config["variables"])
    return {name: forced(inner.memory.names[name]) for name in config["variables"]}


def _trigger_data(firing: Firing, config: Config) -> Record:
    trigger_id = str(config.get("id", firing.index))
    kind, (channel, name) = kind_of(config), firing.channel
    data = _TriggerData(id=trigger_id, idx=str(firing.index), platform=kind, alias=config.get("alias"))
    if kind in ("event", "tag"):
        data["event"] = Handle("event", known=firing)
    elif channel == "state":
        data.update(
            entity_id=name,
            to_state=Handle("state", name, AFTER, firing),
            from_state=Handle("state", name, BEFORE),
        )
    elif channel == "mqtt" and not {"+", "#"} & set(name):
        data["topic"] = name
    elif channel not in ("homeassistant", "mqtt", "sun", "time", "webhook"):
        # Such a trigger may provide anything.
        data.update({key: Ref(Var(EVENT, key)) for key in _CHANGE_KEYS})
    return data


def _read_automation(scope: Scope, library: Library) -> None:
    behaviour, config = scope.reading.behaviour, scope.routine.config
    if not behaviour.firings:
        return
    walker = Walker(READERS, library, limits.REPEATED_STEPS)
    given = dict(scope.memory.names)
    scope.assign(config.get("trigger_variables"), keep=given)
    scope.assign(config.get("variables"), keep=given)
    walker.note_ids(scope, "variables")
    if conditions := part(config, "conditions"):
        behaviour.gate = walker.branch(scope, read_conditions(scope, conditions, "conditions"), "conditions")
    if behaviour.mode == "queued":
        # Its turn may come long after its trigger.
        scope.reading.when += 1
    _announce(behaviour, library.heard)
    behaviour.waits = walker.block(scope, behaviour.gate, part(config, "actions"), "actions")[0].waits
    _add_ages(behaviour)


def _announce(behaviour: Behaviour, heard: Container[Channel]) -> None:
    """Each run updates the automation's own entity and fires an event."""
    entity_id = behaviour.routine.entity_id
    watched = Channel("state", entity_id) in heard or ANY_STATE in heard
    if watched or _TRIGGERED in heard:
        step = Step(
            Location(behaviour.routine, ""),
            "the start of its run",
            behaviour.gate,
            FALSE,
            None,
            (),
            prompt=True,
        )
        data = {"data.entity_id": entity_id, "data.name": behaviour.routine.name}
        behaviour.signals.append(Signal(step, _TRIGGERED, data, behaviour.gate))
        behaviour.effects.append(
            Effect(step, entity_id, LAST_TRIGGERED, unknown("now", volatile=True), behaviour.gate, True)
        )


def _add_ages(behaviour: Behaviour) -> None:
    """Where a condition asks how long a state has lasted, a trigger on that state knows."""
    if not behaviour.branches or not any(firing.states for firing in behaviour.firings):
        return
    tests = all_of(branch.test for branch in behaviour.branches if branch.test is not FALSE)
    asked = {var.entity for var in tests.reads if var.attribute == LAST_CHANGED}
    for firing in behaviour.firings if asked else ():
        if (
            firing.subject in asked
            and firing.states
            and firing.attribute == STATE
            and not isinstance(firing.hold, str)
        ):
            age = span(-firing.hold - 1, -firing.hold, to_high=True)
            firing.test &= In(Var(firing.channel.name, LAST_CHANGED), age, numeric=True)


def _read_script(scope: Scope, library: Library) -> None:
    config = scope.routine.config
    steps = as_list(config.get("sequence"))
    if all(isinstance(step, dict) and ("action" in step or "service" in step) for step in steps):
        return  # Calls alone hold no fault of their own.
    fields = dict.fromkeys(config.get("fields") or ())
    scope.memory = Memory({**scope.memory.names, ANY_NAME: True}, {})
    scope.assign(config.get("variables"), keep=fields)
    Walker(READERS, library, _SCRIPT_REPEATED_STEPS).block(scope, TRUE, config.get("sequence"), "sequence")
