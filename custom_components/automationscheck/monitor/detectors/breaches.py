"""Detects the commands of automations that break a house rule. It only watches, and holds nothing back."""

from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

from homeassistant.core import CALLBACK_TYPE, Event, EventStateChangedData, State, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.event import async_track_state_change_event
from homeassistant.helpers.trace import trace_cv, trace_stack_cv
import probatio

from ...engine.domains.states import domain_of
from ...engine.logic.formulas import Formula, Var, equals
from ...engine.logic.solver import NoWitness, solve
from ...engine.logic.value_sets import Values, canonical
from ...engine.model.catalog import Catalog
from ...engine.model.home import Home
from ...engine.model.rules import Rule
from ...engine.observations.model import BREACH, Observation
from ...load.live.call_effects import async_call_effects
from ...load.live.rules import async_condition_test
from ..context import MonitorContext
from ..journal import JournalRun

# A group passes a command on to each member, so only the call that names the member itself counts.
_WITHOUT_GROUPS = Catalog(Home())
_EXCEPTED_RUNS = 500


class _Watched(NamedTuple):
    rule: Rule
    forbidden: dict[str, object]
    conditions: Formula
    test: Any
    """Home Assistant's own test of the conditions."""


class BreachDetector:
    """Tests a rule's conditions for the moment at which a run asked for its forbidden state.

    Home Assistant can finish a whole run before it hands out the run's events. They do come in order, so
    the states that were heard before a call are those that it was made in.
    """

    def __init__(self, context: MonitorContext) -> None:
        self.by_domain: dict[str, list[_Watched]] = {}
        self._context = context
        self._tests: dict[Rule, Any] = {}
        self._heard: dict[str, State | None] = {}
        self._unfollow: CALLBACK_TYPE = lambda: None
        self._excepted_runs: deque[tuple[str, str]] = deque(maxlen=_EXCEPTED_RUNS)

    async def async_follow_rules(self) -> None:
        """Take over the rules of the latest check."""
        hass, result, tests = self._context.hass, self._context.check_result, {}
        for rule in result.report.rules:
            with suppress(HomeAssistantError, probatio.Invalid):  # The check reports such a rule.
                tests[rule] = self._tests.get(rule) or await async_condition_test(hass, rule.conditions)
        self._tests = {rule: test for rule, test in self._tests.items() if rule not in tests}
        self.stop()
        self._tests = tests
        for rule, test in tests.items():
            watched = _Watched(rule, rule.forbidden(result.catalog), result.report.rules[rule], test)
            for domain in set(map(domain_of, watched.forbidden)):
                self.by_domain.setdefault(domain, []).append(watched)
            read = (var.entity for var in watched.conditions.reads if "." in var.entity)
            self._heard |= {
                each: hass.states.get(each) for each in (*read, *rule.exceptions, *watched.forbidden)
            }
        self._unfollow = async_track_state_change_event(hass, self._heard, self._on_change)

    def stop(self) -> None:
        """Forget the rules. A test with a duration listens to states until it is unloaded."""
        self._unfollow()
        self.by_domain, self._heard, self._unfollow = {}, {}, lambda: None
        while self._tests:
            self._tests.popitem()[1].async_unload()

    @callback
    def _on_change(self, event: Event[EventStateChangedData]) -> None:
        self._heard[event.data["entity_id"]] = event.data["new_state"]

    def note_script(self, entity_id: str, context_id: str) -> None:
        """Take the start of a script, which matters if a rule makes an exception for it."""
        if entity_id in self._heard:
            self._excepted_runs.append((entity_id, context_id))

    def note_call(self, run: JournalRun, event: Event[Any]) -> None:
        """Take a run's call to a domain that some rule is about."""
        if not run.entity_id.startswith("automation."):
            return
        writes = async_call_effects(self._context.hass, _WITHOUT_GROUPS, event.data, self._heard.get)
        for watched in self.by_domain[event.data["domain"]]:
            asked = (
                _is(writes[Var(name)].value, state)
                for name, state in watched.forbidden.items()
                if Var(name) in writes
            )
            if any(asked) and not self._is_excepted(watched.rule, run) and self._held(watched):
                self._record(watched.rule, run, event.time_fired_timestamp)

    def _is_excepted(self, rule: Rule, run: JournalRun) -> bool:
        running = (each for each in rule.exceptions if (state := self._heard[each]) and state.state == "on")
        return run.entity_id in rule.exceptions or any(
            (each, run.id) in self._excepted_runs for each in running
        )

    def _held(self, watched: _Watched) -> bool:
        """Whether the conditions held at the call. If the states have moved on, only the formula can tell."""
        heard = {
            var: self._heard[var.entity] for var in watched.conditions.reads if var.entity in self._heard
        }
        if all(state is self._context.hass.states.get(var.entity) for var, state in heard.items()):
            return _passes(watched.test)
        facts = (
            equals(var, state.attributes.get(var.attribute) if var.attribute else state.state)
            for var, state in heard.items()
            if state and (not var.attribute or var.attribute in state.attributes)
        )
        return solve([~watched.conditions, *facts]) is NoWitness.IMPOSSIBLE

    def _record(self, rule: Rule, run: JournalRun, time: float) -> None:
        if routine := self._context.routine(run):
            traces = self._context.traces([run])
            seen = Observation(BREACH, (routine.key,), rule.id, rule.version, True, traces=traces, last=time)
            self._context.store.async_add(seen)


def _is(value: Any, state: object) -> bool:
    return not value.inverted and state in value if isinstance(value, Values) else canonical(value) == state


def _passes(test: Any) -> bool:
    """Run a test of conditions. It would otherwise write into the trace of the run that is being watched."""
    tokens = trace_cv.set({}), trace_stack_cv.set(None)
    try:
        return bool(test.async_check(variables={}))
    except HomeAssistantError:
        return False
    finally:
        trace_cv.reset(tokens[0])
        trace_stack_cv.reset(tokens[1])
