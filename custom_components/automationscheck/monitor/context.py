"""What all the watchers share."""

from dataclasses import dataclass

from homeassistant.core import HomeAssistant

from ..engine.model.home import Routine
from ..load.live.traces import async_live_routine, async_trace
from .check_result import CheckResult
from .journal import Journal, JournalRun
from .observation_store import ObservationStore
from .step_locator import StepLocator


@dataclass(slots=True)
class MonitorContext:
    """The outlook is replaced after each check."""

    hass: HomeAssistant
    journal: Journal
    evidence: ObservationStore
    check_result: CheckResult

    @property
    def culprits(self) -> StepLocator:
        """For the home as it is."""
        return StepLocator(self.hass, self.check_result)

    def routine(self, run: JournalRun) -> Routine | None:
        """None once it is deleted."""
        return async_live_routine(self.hass, run.entity_id)

    def traces(self, runs: list[JournalRun]) -> tuple[tuple[str, str], ...]:
        """As a mark holds them: the last of each automation."""
        found = {}
        for run in runs:
            if (routine := self.routine(run)) and (trace := async_trace(self.hass, run.entity_id, run.id)):
                found[routine.key] = trace.run_id
        return tuple(found.items())
