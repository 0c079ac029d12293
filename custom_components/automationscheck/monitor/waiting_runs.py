"""Knows which runs are waiting with something still to switch off, which a restart would leave on."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from math import inf
from typing import NamedTuple

from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later, async_track_state_change_event

from ..const import DOMAIN
from ..engine.config.trace_paths import node_at
from ..engine.config.tree import parse
from ..engine.domains.states import is_safe_state
from ..engine.model.behaviour import Effect
from ..engine.model.home import Routine
from ..load.live.traces import async_live_routine, async_traces, read_trace, run_ending
from .check_result import CheckResult

# A device has answered by then. No event says that a run has gone on to its next step.
_SOON, _AGAIN = timedelta(seconds=1), timedelta(seconds=10)


class PendingStep(NamedTuple):
    """A step that a waiting run has yet to reach, and that switches off something that is on."""

    routine: Routine
    effect: Effect
    due: float
    """When the run should get there. It is infinite if that depends on an event."""


class WaitingRuns:
    """Looks at the automations and scripts that switch something off after a wait, while they run."""

    def __init__(
        self, hass: HomeAssistant, changed: Callable[[], None], lost: Callable[[list[PendingStep]], None]
    ) -> None:
        """`lost` is called with the steps of runs that a reload or a stop ends."""
        self.steps: list[PendingStep] | None = None
        """The pending steps, or None before the first check."""
        self._hass, self._changed, self._lost = hass, changed, lost
        self._watched: dict[str, tuple[Routine, tuple[Effect, ...]]] = {}
        self._unfollow: CALLBACK_TYPE = lambda: None
        self._timers: dict[timedelta, CALLBACK_TYPE] = {}

    @callback
    def async_checked(self, result: CheckResult) -> None:
        """Follow the routines of a new check."""
        self._unfollow()
        self._watched = result.late_switch_offs
        self._unfollow = async_track_state_change_event(self._hass, list(self._watched), self._async_soon)
        self._async_update()

    @callback
    def async_shut_down(self) -> None:
        """Hand over the steps that the stop of Home Assistant is about to lose."""
        self._async_update()
        self._lost(self.steps or [])
        self.async_stop()

    @callback
    def async_stop(self) -> None:
        """Stop following."""
        self._unfollow()
        self._watched, self._unfollow = {}, lambda: None
        while self._timers:
            self._timers.popitem()[1]()

    @callback
    def _async_soon(self, _: object = None, delay: timedelta = _SOON) -> None:
        @callback
        def due(_: object) -> None:
            del self._timers[delay]
            self._async_update()

        if delay not in self._timers:
            self._timers[delay] = async_call_later(
                self._hass, delay, HassJob(due, DOMAIN, cancel_on_shutdown=True)
            )

    @callback
    def _async_update(self) -> None:
        hass, before = self._hass, self.steps
        if ended := [each for each in before or () if not self._is_loaded(each.routine)]:
            self._lost(ended)
        states = filter(None, map(hass.states.get, self._watched))
        running = [self._watched[each.entity_id] for each in states if each.attributes.get("current")]
        self.steps = [step for pair in running if self._is_loaded(pair[0]) for step in self._pending(*pair)]
        if running:
            self._async_soon(delay=_AGAIN)
        if before is None or {each.routine for each in before} != {each.routine for each in self.steps}:
            self._changed()

    def _is_loaded(self, routine: Routine) -> bool:
        live = async_live_routine(self._hass, routine.entity_id)
        return live is not None and live.config is routine.config

    def _pending(self, routine: Routine, effects: tuple[Effect, ...]) -> Iterator[PendingStep]:
        states = ((each, self._hass.states.get(each.entity)) for each in effects)
        if not (still_on := [each for each, state in states if state and not is_safe_state(state.state)]):
            return
        runs = [read_trace(each) for each in async_traces(self._hass, routine) if run_ending(each) is None]
        runs, root = [each for each in runs if each.running and each.steps], parse(routine.config)
        for effect in still_on:
            length = effect.step.pause.seconds if effect.step.pause else None
            if not runs:  # Without a trace, any of its late steps may be to come.
                state = self._hass.states.get(routine.entity_id)
                began = state and state.attributes.get("last_triggered")
                yield PendingStep(routine, effect, began.timestamp() + length if began and length else inf)
            for run in runs:
                for step in [each for each in run.steps if each.is_waiting] or run.steps[-1:]:
                    if _comes_after(
                        (effect.step.caller or effect.step.location).path, node_at(root, step.path).path
                    ):
                        ends = (run.start + (length or -inf), step.time + step.result.get("delay", -inf))
                        yield PendingStep(routine, effect, abs(max(ends)))


def _comes_after(path: str, present: str) -> bool:
    """Whether a run that is at one step can go on to another, without going back or changing its branch."""
    own, other = path.split("/"), present.split("/")
    for position, (one, two) in enumerate(zip(own, other, strict=False)):
        if one != two:
            return one.isdecimal() and own[position - 1] not in ("choose", "parallel") and int(one) > int(two)
    return True
