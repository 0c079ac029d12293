"""The state that all the detectors share."""

from dataclasses import dataclass

from homeassistant.components.trace.models import BaseTrace
from homeassistant.core import HomeAssistant

from ..engine.model.behaviour import Behaviour
from ..engine.model.home import Routine
from ..load.live.traces import async_live_routine, async_trace
from .check_result import CheckResult
from .journal import Journal, JournalRun
from .observation_store import ObservationStore
from .step_locator import StepLocator


@dataclass(slots=True)
class MonitorContext:
    """Gives the detectors the journal, the observation store and the latest check's result."""

    hass: HomeAssistant
    journal: Journal
    store: ObservationStore
    check_result: CheckResult

    @property
    def locator(self) -> StepLocator:
        """A step locator for the latest check's result."""
        return StepLocator(self.hass, self.check_result)

    def routine(self, run: JournalRun) -> Routine | None:
        """Return the automation or script that a run belongs to, or None if it has been deleted."""
        return async_live_routine(self.hass, run.entity_id, self.check_result.routines.get(run.entity_id))

    def behaviour(self, run: JournalRun) -> Behaviour | None:
        """Return the behaviour of the run's routine, or None if the latest check has no current one."""
        return self.check_result.behaviour(self.routine(run))

    def trace(self, run: JournalRun) -> BaseTrace | None:
        """Return the run's trace, if Home Assistant still has it."""
        return async_trace(self.hass, run.entity_id, run.id)

    def traces(self, runs: list[JournalRun]) -> tuple[tuple[str, str], ...]:
        """Return each routine's key with the trace id of its last run here, for `Observation.traces`."""
        found = {}
        for run in runs:
            if (routine := self.routine(run)) and (trace := self.trace(run)):
                found[routine.key] = trace.run_id
        return tuple(found.items())
