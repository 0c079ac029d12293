"""Detects what a run that was ended by a restart, a reload or a save has left on."""

from dataclasses import replace
from math import inf

from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later, async_track_state_change_event
from homeassistant.util import dt as dt_util

from ...const import DOMAIN
from ...engine.domains.states import is_safe_state
from ...engine.logic.value_sets import DOWN
from ...engine.observations.model import Observation
from ...load.live.traces import async_routine_by_key
from ..observation_store import ObservationStore
from ..waiting_runs import PendingStep

_KIND = "interrupted_run"


class InterruptionDetector:
    """Keeps each lost step as an unproven observation, whose `last` is the time at which it was due."""

    def __init__(self, hass: HomeAssistant, store: ObservationStore) -> None:
        self._hass, self._store = hass, store
        self._stops: list[CALLBACK_TYPE] = []

    @callback
    def async_lost(self, steps: list[PendingStep]) -> None:
        """Record the steps of runs that have just been ended. A script's are recorded for the script."""
        for routine, effect, due in steps:
            if due < inf and not effect.step.via:
                places = ((routine.key, effect.step.location.path),)
                lost = Observation(_KIND, (routine.key,), effect.entity, places=places, last=due)
                self._store.async_add(lost, again=False)
        self.async_examine()

    @callback
    def async_examine(self, _: object = None) -> None:
        """Prove what is overdue and still on, forget what is off, and wait for the rest."""
        self.async_stop()
        now, left = dt_util.utcnow().timestamp(), []
        for lost in self._store.of_kind(_KIND):
            state = self._hass.states.get(lost.subject)
            if (state and is_safe_state(state.state)) or self._is_running(lost):
                self._store.async_forget(lost)
                continue
            left.append(lost)
            if state and state.state not in DOWN and lost.last <= now and not lost.proven:
                self._store.async_add(replace(lost, proven=True), again=False)
        if left:
            entity_ids = {each.subject for each in left}
            self._stops.append(async_track_state_change_event(self._hass, entity_ids, self.async_examine))
        if waits := [each.last - now for each in left if each.last > now]:
            job = HassJob(self.async_examine, DOMAIN, cancel_on_shutdown=True)
            self._stops.append(async_call_later(self._hass, min(waits), job))

    def _is_running(self, lost: Observation) -> bool:
        """Whether a new run has taken over by the time that the lost step was due."""
        routine = async_routine_by_key(self._hass, lost.routines[0])
        state = routine and self._hass.states.get(routine.entity_id)
        return bool(state and state.attributes.get("current")) and lost.last <= dt_util.utcnow().timestamp()

    @callback
    def async_stop(self) -> None:
        """Stop waiting."""
        while self._stops:
            self._stops.pop()()
