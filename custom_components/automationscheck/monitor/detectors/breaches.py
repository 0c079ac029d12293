"""Detects the commands of automations that break a house rule. It only watches, and holds nothing back."""

from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

from homeassistant.core import Event
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.trace import trace_cv, trace_stack_cv
import probatio

from ...engine.domains.states import domain_of
from ...engine.logic.formulas import Var
from ...engine.logic.value_sets import Values, canonical
from ...engine.model.catalog import Catalog
from ...engine.model.home import Home
from ...engine.model.rules import Rule
from ...engine.observations.model import BREACH, Observation
from ...load.ha_internals.private_attributes import live_entity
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
    test: Any
    """Home Assistant's own test of the rule's conditions."""


class BreachDetector:
    """Tests a rule's conditions at the moment at which a run asks for its forbidden state."""

    def __init__(self, context: MonitorContext) -> None:
        self.by_domain: dict[str, list[_Watched]] = {}
        self.exceptions: set[str] = set()
        self._context = context
        self._tests: dict[Rule, Any] = {}
        self._excepted_runs: deque[tuple[str, str]] = deque(maxlen=_EXCEPTED_RUNS)

    async def async_follow_rules(self) -> None:
        """Take over the rules of the latest check."""
        result, tests = self._context.check_result, {}
        for rule in result.report.rules:
            with suppress(HomeAssistantError, probatio.Invalid):  # The check reports such a rule.
                tests[rule] = self._tests.pop(rule, None) or await async_condition_test(
                    self._context.hass, rule.conditions
                )
        self.stop()
        self._tests, self.exceptions = tests, {each for rule in tests for each in rule.exceptions}
        for rule, test in tests.items():
            watched = _Watched(rule, rule.forbidden(result.catalog), test)
            for domain in set(map(domain_of, watched.forbidden)):
                self.by_domain.setdefault(domain, []).append(watched)

    def stop(self) -> None:
        """Forget the rules. A test with a duration listens to states until it is unloaded."""
        self.by_domain = {}
        while self._tests:
            self._tests.popitem()[1].async_unload()

    def note_script(self, entity_id: str, context_id: str) -> None:
        """Take the start of a script that some rule makes an exception for."""
        self._excepted_runs.append((entity_id, context_id))

    def note_call(self, run: JournalRun, event: Event[Any]) -> None:
        """Take a run's call to a domain that some rule is about."""
        hass = self._context.hass
        if not run.entity_id.startswith("automation."):
            return
        writes = async_call_effects(hass, _WITHOUT_GROUPS, event.data)
        for rule, forbidden, test in self.by_domain[event.data["domain"]]:
            asked = (
                (writes[Var(name)].value, state) for name, state in forbidden.items() if Var(name) in writes
            )
            if any(_is(*each) for each in asked) and not self._is_excepted(rule, run) and _passes(test):
                self._record(rule, run, event.time_fired_timestamp)

    def _is_excepted(self, rule: Rule, run: JournalRun) -> bool:
        scripts = (live_entity(self._context.hass, "script", each) for each in rule.exceptions)
        running = (each.entity_id for each in scripts if each and each.is_on)
        return run.entity_id in rule.exceptions or any(
            (each, run.id) in self._excepted_runs for each in running
        )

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
