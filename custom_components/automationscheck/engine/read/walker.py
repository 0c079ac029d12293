"""Walks a sequence of steps, through branches, loops and the scripts it calls."""

from collections.abc import Callable, Container, Mapping
from typing import Any, NamedTuple

from homeassistant.helpers import config_validation as cv

from .. import limits
from ..catalog import as_list
from ..findings import Location
from ..home import Config, Routine
from ..logic.formulas import FALSE, STATE, TRUE, Formula, any_of
from ..model import Branch, Channel, Pause, Repeat
from ..templates.symbols import FAILED, UNDEFINED, Handle, Symbol, forced, mapping, options, unknown
from . import devices
from .actions import Write
from .calls import ActionCall
from .conditions import read_condition, read_conditions
from .scope import Memory, Scope, longer, seconds
from .triggers import flattened, read_trigger

_SCRIPT_ACTIONS = frozenset({"script.turn_on", "script.turn_off", "script.toggle", "script.reload"})
_UNROLLED_COUNT = 4


class Outcome(NamedTuple):
    """How a step or block ends, given that it was reached."""

    stops: Formula = FALSE
    waits: Formula = FALSE


_GOES_ON = Outcome()


class Library(NamedTuple):
    """What steps can call, and which of the changes that this makes anybody hears."""

    routines: Mapping[str, Routine]
    """Automations and scripts by entity id."""
    scripts: Mapping[str, Routine]
    """By action name, which stays when the entity is renamed."""
    heard: Container[Channel]


def part(config: Config, key: str) -> Any:
    """An automation's `triggers`, `conditions` or `actions`, in either spelling."""
    return config[key] if key in config else config.get(key[:-1])


class Walker:
    """Reads the steps of one rule."""

    def __init__(self, library: Library, repeated_steps: int) -> None:
        self.library = library
        self.steps = 0
        self.repeated_steps = repeated_steps
        self.followed: dict[tuple[str, int], tuple[set[Formula], Formula]] = {}

    def block(
        self, outer: Scope, test: Formula, steps: Any, path: str, first: int = 0
    ) -> tuple[Outcome, Memory]:
        """Read steps that run if the test holds. A failed condition ends only this block."""
        scope = outer.enter(test)
        if scope.depth > limits.NESTING:
            raise limits.TooLargeError(f"Its blocks and scripts are nested more than {limits.NESTING} deep")
        passed, stops, waits = TRUE, [], []
        exits: list[tuple[Formula, Memory]] = []
        for index, step in enumerate(as_list(steps), first):
            if not scope.reaches():
                break
            self._count(scope)
            if (enabled := scope.enabled(step) if isinstance(step, dict) else TRUE) is FALSE:
                continue
            here = f"{path}/{index}"
            kind = (
                cv.determine_script_action(step)
                if isinstance(step, dict)
                else cv.SCRIPT_ACTION_CHECK_CONDITION
            )
            if kind == cv.SCRIPT_ACTION_CHECK_CONDITION:
                holds = self.branch(scope, scope.guard, read_condition(scope, step, here), here) | ~enabled
                exits.append((holds, scope.memory))
                passed, scope.guard = passed & holds, scope.guard & holds
                continue
            outcome = (
                self._step(scope, kind, step, here)
                if enabled is TRUE
                else self._maybe(scope, enabled, kind, step, here)
            )
            self.note_ids(scope, here)
            if outcome.waits is not FALSE:
                waits.append(passed & outcome.waits)
                scope.late |= outcome.waits
            if outcome.stops is not FALSE:
                stops.append(passed & outcome.stops)
                scope.guard &= ~outcome.stops
        memory = scope.memory
        for holds, earlier in reversed(exits if scope.depth > 1 else ()):
            memory = scope.merged(holds, memory, earlier)
        return Outcome(any_of(stops), any_of(waits)) if stops or waits else _GOES_ON, memory

    def _count(self, scope: Scope) -> None:
        self.steps += 1
        self.repeated_steps -= len(scope.via) > 1
        if self.steps > limits.STEPS:
            raise limits.TooLargeError(f"With its scripts it has more than {limits.STEPS:,} steps")

    def _step(self, scope: Scope, kind: str, step: Config, path: str) -> Outcome:
        return _STEPS.get(kind, Walker._other)(self, scope, step, path)

    def _maybe(self, scope: Scope, test: Formula, kind: str, step: Config, path: str) -> Outcome:
        inner = scope.enter(test)
        outcome = self._step(inner, kind, step, path)
        scope.memory = scope.merged(test, inner.memory, scope.memory)
        return Outcome(test & outcome.stops, test & outcome.waits)

    def branch(self, scope: Scope, context: Formula, test: Formula, path: str) -> Formula:
        """Record conditions that were just read."""
        self.note_ids(scope, path)
        if not scope.via:
            scope.reading.rule.branches.append(Branch(Location(scope.routine, path), context, test))
        return test

    def note_ids(self, scope: Scope, path: str) -> None:
        """Record the trigger ids that templates have tested since the last call."""
        if tested := scope.reading.templates.tested_ids:
            if not scope.via:
                scope.reading.rule.tested_ids += [(item, Location(scope.routine, path)) for item in tested]
            tested.clear()

    def _fork(
        self, scope: Scope, arms: list[tuple[Any, str, Any, str]], otherwise: Any, path: str
    ) -> Outcome:
        """The first arm whose conditions hold. All conditions are looked at before any arm runs."""
        tested: list[tuple[Formula, Formula]] = []
        remaining = TRUE
        for conditions, where, _, _ in arms:
            if not scope.reaches(remaining):
                break
            test = self.branch(
                scope, scope.guard & remaining, read_conditions(scope, conditions, where), where
            )
            tested.append((test, remaining & test))
            remaining &= ~test
        when = scope.reading.when
        results = []
        for (_, taken), (_, _, steps, where) in zip(
            [*tested, (TRUE, remaining)], [*arms[: len(tested)], (None, "", otherwise, path)], strict=True
        ):
            latest, scope.reading.when = scope.reading.when, when
            outcome, memory = self.block(scope, taken, steps, where) if steps else (_GOES_ON, scope.memory)
            scope.reading.when = max(latest, scope.reading.when)
            results.append((taken, outcome, memory))
        memory = results[-1][2]
        for (test, _), (_, _, taken_memory) in zip(reversed(tested), reversed(results[:-1]), strict=True):
            memory = scope.merged(test, taken_memory, memory)
        scope.memory = memory
        if all(outcome is _GOES_ON for _, outcome, _ in results):
            return _GOES_ON
        return Outcome(*(any_of([taken & outcome[side] for taken, outcome, _ in results]) for side in (0, 1)))

    def _choose(self, scope: Scope, step: Config, path: str) -> Outcome:
        arms = [
            (
                arm.get("conditions"),
                f"{path}/choose/{n}/conditions",
                arm.get("sequence"),
                f"{path}/choose/{n}/sequence",
            )
            for n, arm in enumerate(as_list(step["choose"]))
        ]
        return self._fork(scope, arms, step.get("default"), f"{path}/default")

    def _if(self, scope: Scope, step: Config, path: str) -> Outcome:
        arm = (step["if"], f"{path}/if", step.get("then"), f"{path}/then")
        return self._fork(scope, [arm], step.get("else"), f"{path}/else")

    def _sequence(self, scope: Scope, step: Config, path: str) -> Outcome:
        outcome, scope.memory = self.block(scope, TRUE, step["sequence"], f"{path}/sequence")
        return outcome

    def _parallel(self, scope: Scope, step: Config, path: str) -> Outcome:
        outcomes = []
        before = pause = scope.memory.pause
        for index, arm in enumerate(as_list(step["parallel"])):
            where = f"{path}/parallel/{index}"
            if isinstance(arm, list):
                outcome, memory = self.block(scope, TRUE, arm, where)
            else:
                outcome, memory = self.block(scope, TRUE, [arm], f"{path}/parallel", index)
            outcomes.append(outcome)
            pause = longer(pause, memory.pause)
            scope.memory = memory._replace(pause=before)
        scope.memory = scope.memory._replace(pause=pause)
        return Outcome(*(any_of([outcome[side] for outcome in outcomes]) for side in (0, 1)))

    def _repeat(self, scope: Scope, step: Config, path: str) -> Outcome:
        config, where = step["repeat"], f"{path}/repeat"
        outer = scope.memory.names.get("repeat", UNDEFINED)
        items = scope.value(config.get("for_each", config.get("count")))
        stops, waits = [], []
        for test, option in options(items):
            if option is FAILED or not scope.reaches(test):
                continue
            if "count" in config and str(option).isdecimal() and int(option) <= _UNROLLED_COUNT:
                option = [None] * int(option)
            inner = scope.enter(test)
            if isinstance(option, list | tuple) and len(option) <= limits.UNROLLED:
                outcome = self._unrolled(inner, option, config["sequence"], where)
            else:
                outcome = self._looped(inner, config, where)
            stops.append(test & outcome.stops)
            waits.append(test & outcome.waits)
            scope.memory = scope.merged(test, inner.memory, scope.memory)
        scope.define(repeat=outer)
        return Outcome(any_of(stops), any_of(waits))

    def _unrolled(self, scope: Scope, items: list[Any] | tuple[Any, ...], steps: Any, path: str) -> Outcome:
        stops, waits = FALSE, FALSE
        for index, item in enumerate(items, 1):
            scope.define(
                repeat=mapping(
                    {"index": index, "first": index == 1, "last": index == len(items), "item": item}
                )
            )
            outcome, scope.memory = self.block(scope, ~stops, steps, f"{path}/sequence")
            stops, waits, scope.late = (
                stops | outcome.stops,
                waits | outcome.waits,
                scope.late | outcome.waits,
            )
        return Outcome(stops, waits)

    def _looped(self, scope: Scope, config: Config, path: str) -> Outcome:
        """Read the body once, for any round: what it assigns is unknown in it and after it."""
        reading, identity = scope.reading, (scope.routine.entity_id, path)
        changing = {name: unknown((identity, name)) for name in ("repeat", *_assigned(config["sequence"]))}
        scope.define(**changing)
        entered = TRUE
        if "while" in config:
            entered = self.branch(
                scope, scope.guard, read_conditions(scope, config["while"], f"{path}/while"), f"{path}/while"
            )
        first, before = len(reading.rule.steps), scope.memory
        reading.when += 1
        outcome, memory = self.block(scope, entered, config["sequence"], f"{path}/sequence")
        scope.memory = memory._replace(names=before.names, helpers={})
        reading.when += 1
        if (key := next((key for key in ("while", "until") if key in config), None)) is not None:
            test = read_conditions(scope, config[key], f"{path}/{key}")
            scope.define(**{name: unknown((identity, name, "again")) for name in changing})
            counts = not _alike(test, read_conditions(scope, config[key], f"{path}/{key}"))
            if outcome == _GOES_ON and not counts and not scope.via:
                goes_on = test if key == "while" else ~test
                repeat = Repeat(
                    Location(scope.routine, path), scope.guard & entered, goes_on, reading.rule.steps[first:]
                )
                reading.rule.repeats.append(repeat)
        return Outcome(entered & outcome.stops, entered & outcome.waits)

    def _wait(self, scope: Scope, length: float | None, watched: set[str]) -> None:
        scope.reading.when += 1
        pause = Pause(length, scope.reading.when, frozenset(watched))
        if earlier := scope.memory.pause:
            total = None if length is None or earlier.seconds is None else length + earlier.seconds
            pause = Pause(total, earlier.since, earlier.watched | watched)
        scope.memory = Memory(scope.memory.names, {}, pause, prompt=False)

    def _delay(self, scope: Scope, step: Config, path: str) -> Outcome:
        delay = step["delay"]
        lengths = [(test, seconds(value)) for test, value in options(scope.value(delay))]
        waits = any_of([test for test, length in lengths if length != 0])
        if waits is not FALSE:
            known = [length for _, length in lengths if length is not None]
            self._wait(scope, max(known) if len(known) == len(lengths) else None, set())
        return Outcome(waits=waits)

    def _wait_for(self, scope: Scope, step: Config, path: str) -> Outcome:
        if "wait_template" in step:
            if (test := scope.test(step["wait_template"], path)) is TRUE:
                return _GOES_ON
            watched = {var.entity for var in test.reads}
        else:
            watched = set()
            for index, config in enumerate(flattened(step["wait_for_trigger"])):
                scope.reading.rule.wait_ids.add(str(config.get("id", index)))
                if scope.enabled(config) is not FALSE:
                    firings = read_trigger(scope, config, f"{path}/wait_for_trigger/{index}")
                    watched |= {firing.channel.name for firing in firings}
        self._wait(scope, None, watched)
        scope.define(wait=unknown(("wait", scope.routine.entity_id, path), when=scope.reading.when))
        return Outcome(waits=TRUE)

    def _variables(self, scope: Scope, step: Config, path: str) -> Outcome:
        scope.assign(step["variables"])
        return _GOES_ON

    def _other(self, scope: Scope, step: Config, path: str) -> Outcome:
        ActionCall(scope, step, path, self.library.heard).step("a conversation response", TRUE)
        return _GOES_ON

    def _event(self, scope: Scope, step: Config, path: str) -> Outcome:
        ActionCall(scope, step, path, self.library.heard).fire()
        return _GOES_ON

    def _call(self, scope: Scope, step: Config, path: str) -> Outcome:
        call, waits = ActionCall(scope, step, path, self.library.heard), FALSE
        call.note_trigger_ids()
        for test, action in list(call.names()):
            if script := self.library.scripts.get(action or ""):
                waits |= test & self._run(call, test, script, call.data())
            elif action == "automation.trigger":
                targets, resolved = call.targets("automation")
                call.step(action, test).understood = resolved
                for guard, entity_id in targets:
                    if automation := self.library.routines.get(entity_id):
                        waits |= (
                            test & guard & self._run(call, test & guard, automation, call.field("variables"))
                        )
            else:
                for guard, entity_id in call.perform(action, test):
                    if script := self.library.routines.get(entity_id):
                        self._start(call, guard, script)
                if action and action.startswith("script.") and action not in _SCRIPT_ACTIONS:
                    # A script that is not known here may well wait.
                    self._wait(scope, None, set())
                    waits |= test
        scope.reading.when += 1
        if name := step.get("response_variable"):
            scope.define(
                **{str(name): unknown(("response", scope.routine.entity_id, path), when=scope.reading.when)}
            )
        return _GOES_ON if waits is FALSE else Outcome(waits=waits)

    def _start(self, call: ActionCall, test: Formula, script: Routine) -> None:
        """`script.turn_on` does not wait for the script."""
        pause = call.scope.memory.pause
        self._run(call, test, script, call.field("variables"))
        call.scope.memory = call.scope.memory._replace(pause=pause)

    def _run(self, call: ActionCall, test: Formula, routine: Routine, given: Any) -> Formula:
        """Read a script, or a triggered automation, as part of its caller. Returns when it waits."""
        scope, rule, entity_id = call.scope, call.scope.reading.rule, routine.entity_id
        is_script = entity_id.startswith("script.")
        if routine is rule.routine or entity_id in scope.via:
            step = call.step(entity_id if is_script else "automation.trigger", test)
            if routine is rule.routine and not is_script:
                rule.recalls.append(step)
                step.guard &= self._enter(call, TRUE, routine, given)[1]
            return FALSE
        key = None
        if self.repeated_steps < 0 and scope.via:
            values = (
                {name: forced(value) for name, value in given.items()} if isinstance(given, dict) else given
            )
            key = (entity_id, unknown("given", mapping(values) if isinstance(values, dict) else values).key)
        if key and (followed := self.followed.get(key)):
            if scope.guard & test not in followed[0] and rule.firings:
                rule.incomplete = "Its scripts call each other in too many ways; repeated calls were left out"
            return FALSE if followed[1] is FALSE else TRUE
        if Channel("state", entity_id) in self.library.heard and is_script:
            call.write(call.step(entity_id, test), TRUE, entity_id, [Write(STATE, "on"), Write(STATE, "off")])
        inner, allowed = self._enter(call, test, routine, given)
        steps = routine.config.get("sequence") if is_script else part(routine.config, "actions")
        outcome, memory = self.block(inner, allowed, steps, "sequence" if is_script else "actions")
        scope.reading.templates.tested_ids.clear()
        scope.memory = scope.merged(test & allowed, memory._replace(names=scope.memory.names), scope.memory)
        if key:
            self.followed.setdefault(key, (set(), outcome.waits))[0].add(inner.guard)
        return allowed & outcome.waits

    def _enter(self, call: ActionCall, test: Formula, routine: Routine, given: Any) -> tuple[Scope, Formula]:
        """The scope in which a called routine starts, and when its conditions let it."""
        self.note_ids(call.scope, call.location.path)
        scope, config = call.scope.enter(test), routine.config
        scope.routine, scope.via, scope.depth = routine, (*scope.via, routine.entity_id), scope.depth - 1
        names: dict[Any, Any] = {"this": Handle("this", routine.entity_id)}
        if isinstance(given, dict):
            names |= given
        elif isinstance(given, Symbol) and given is not UNDEFINED:
            names[...] = True
        if routine.entity_id.startswith("automation."):
            names["trigger"] = {"platform": None}
        scope.memory = scope.memory._replace(names=names)
        scope.assign(
            {**(config.get("trigger_variables") or {}), **(config.get("variables") or {})}, keep=names
        )
        if "trigger" in names and call.field("skip_condition") is False:
            return scope, read_conditions(scope, part(config, "conditions"), "conditions")
        return scope, TRUE


def _alike(first: Formula, second: Formula) -> bool:
    """Whether two readings of the same conditions rest on the same unknowns."""
    return [getattr(atom, "var", None) for atom in first.atoms] == [
        getattr(atom, "var", None) for atom in second.atoms
    ]


def _assigned(config: Any) -> list[str]:
    """The names that steps assign, at any depth."""
    if isinstance(config, list):
        return [name for item in config for name in _assigned(item)]
    if not isinstance(config, dict) or "action" in config or "service" in config:
        response = config.get("response_variable") if isinstance(config, dict) else None
        return [str(response)] if response else []
    own = config.get("variables")
    return [*map(str, own if isinstance(own, dict) else ()), *_assigned(list(config.values()))]


_STEPS: dict[str, Callable[[Walker, Scope, Config, str], Outcome]] = {
    cv.SCRIPT_ACTION_ACTIVATE_SCENE: lambda walker, scope, step, path: walker._call(
        scope, {"action": "scene.turn_on", "entity_id": step["scene"]}, path
    ),
    cv.SCRIPT_ACTION_CALL_SERVICE: Walker._call,
    cv.SCRIPT_ACTION_CHOOSE: Walker._choose,
    cv.SCRIPT_ACTION_DELAY: Walker._delay,
    cv.SCRIPT_ACTION_DEVICE_AUTOMATION: lambda walker, scope, step, path: walker._call(
        scope, devices.plain_action(step), path
    ),
    cv.SCRIPT_ACTION_FIRE_EVENT: Walker._event,
    cv.SCRIPT_ACTION_IF: Walker._if,
    cv.SCRIPT_ACTION_PARALLEL: Walker._parallel,
    cv.SCRIPT_ACTION_REPEAT: Walker._repeat,
    cv.SCRIPT_ACTION_SEQUENCE: Walker._sequence,
    cv.SCRIPT_ACTION_STOP: lambda *_: Outcome(stops=TRUE),
    cv.SCRIPT_ACTION_VARIABLES: Walker._variables,
    cv.SCRIPT_ACTION_WAIT_FOR_TRIGGER: Walker._wait_for,
    cv.SCRIPT_ACTION_WAIT_TEMPLATE: Walker._wait_for,
}
