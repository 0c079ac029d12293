"""What all the watchers share."""

from dataclasses import dataclass

from homeassistant.core import HomeAssistant

from ..adapter.traces import async_live_routine, async_trace
from ..engine.model.home import Routine
from .culprits import Culprits
from .evidence import Evidence
from .journal import Journal, Run
from .outlook import Outlook


@dataclass(slots=True)
class Post:
    """The outlook is replaced after each check."""

    hass: HomeAssistant
    journal: Journal
    evidence: Evidence
    outlook: Outlook

    @property
    def culprits(self) -> Culprits:
        """For the home as it is."""
        return Culprits(self.hass, self.outlook)

    def routine(self, run: Run) -> Routine | None:
        """None once it is deleted."""
        return async_live_routine(self.hass, run.entity_id)

    def traces(self, runs: list[Run]) -> tuple[tuple[str, str], ...]:
        """As a mark holds them: the last of each automation."""
        found = {}
        for run in runs:
            if (routine := self.routine(run)) and (trace := async_trace(self.hass, run.entity_id, run.id)):
                found[routine.key] = trace.run_id
        return tuple(found.items())
