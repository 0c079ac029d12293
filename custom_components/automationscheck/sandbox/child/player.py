"""Plays the steps of one scenario, or one stretch of recorded history, on a fresh copy of the home."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from math import inf
import signal
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import Context, CoreState
from homeassistant.exceptions import HomeAssistantError
import probatio

from ...engine.logic.value_sets import canonical
from .clock import Clock
from .device_commands import Values
from .home import RETURN_SECONDS, SandboxHome, async_cancel_everything
from .patches import Patches, run_jobs_inline
from .runaways import RunawayError
from .timeline import TimelineRecorder

SETTLE_SECONDS = 1
RESTART_SECONDS = 30
_LEAD_SECONDS = 1
_TICK = 0.5


class _StopPlayError(SystemExit):
    """Ends a play that has no result. Its argument is the error for the parent."""


class Player:
    """Carries out one play, and holds its result."""

    def __init__(
        self, job: dict[str, Any], play: dict[str, Any], patches: Patches, report: Callable[[float], None]
    ) -> None:
        self._job, self._play, self._patches, self._report = job, play, patches, report
        self._loop = asyncio.new_event_loop()
        self._clock = Clock(self._loop, play["start"] - _LEAD_SECONDS)
        self._timeline = patches.listener = TimelineRecorder(job, play, self._clock)
        self._failures: list[dict[str, Any]] = []
        self._ticks = 0

    def result(self) -> dict[str, Any]:
        """Play to the end, and return what happened or the `error` that stopped it."""
        timeline, is_runaway = self._timeline, False
        run_jobs_inline(self._loop)
        signal.signal(signal.SIGPROF, self._on_tick)
        with self._clock.installed():
            self._home = SandboxHome(self._job, self._play, self._clock, self._patches)
            signal.setitimer(signal.ITIMER_PROF, _TICK, _TICK)
            try:
                self._loop.run_until_complete(self._async_play())
            except RunawayError:
                is_runaway = True
            except _StopPlayError as stop:
                return {"error": stop.code}
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
                self._end()
        return {
            "entries": timeline.entries,
            "left_out": timeline.left_out,
            "changed": timeline.changed,
            "lanes": timeline.lanes,
            "digests": timeline.digests,
            "failures": self._failures,
            "runaway": sorted(timeline.guard.latest) if is_runaway else None,
            "stood_in": sorted(timeline.stood_in),
            "not_loaded": sorted(self._home.not_loaded),
        }

    def _end(self) -> None:
        """End the runs that are left, so that none of them shows up in the next play."""
        self._timeline.is_muted, self._timeline.is_recording = True, False
        for _ in range(3):
            with suppress(SystemExit, RuntimeError):
                self._loop.run_until_complete(async_cancel_everything())
        self._loop.close()

    def _on_tick(self, *_: object) -> None:
        """Report progress, and stop a play that takes too long, even in the middle of a template."""
        self._ticks += 1
        done = min(self._clock.elapsed / (self._play["seconds"] + _LEAD_SECONDS), 1)
        self._report(done)
        spent, most = self._ticks * _TICK, self._play["processor_seconds"]
        is_hopeless = self._timeline.is_recording and spent > most / 8 and spent > 4 * most * done
        if spent > most or is_hopeless:
            raise RunawayError if self._timeline.guard.is_stuck() else _StopPlayError({"key": "too_slow"})

    async def _async_play(self) -> None:
        clock, timeline = self._clock, self._timeline
        await self._async_prepare()
        await clock.run_until(_LEAD_SECONDS)
        timeline.begin()
        for number, step in enumerate(self._play["steps"], 1):
            await self._async_step(number, step)
            await clock.run_until(clock.elapsed + SETTLE_SECONDS)
        await self._async_history()
        # Whether a loop that is still going would ever end shows only if it may go on.
        timeline.is_recording = False
        if self._play["steps"]:
            await clock.run_until(inf, timeline.guard.is_calm)

    async def _async_prepare(self) -> None:
        home = self._home
        await home.async_start_instance(CoreState.running)
        self._timeline.listen(home.hass)
        try:
            await home.async_set_scene(self._play["given"])
        except HomeAssistantError, probatio.Invalid:
            raise _StopPlayError({"key": "bad_state", "entity_id": home.being_set}) from None

    async def _async_step(self, number: int, step: dict[str, Any]) -> None:
        hass = self._home.hass
        if "set" in step:
            for entity_id, values in step["set"].items():
                try:
                    await self._home.async_set(entity_id, values)
                except HomeAssistantError, probatio.Invalid:
                    raise _StopPlayError({"key": "bad_state", "entity_id": entity_id}) from None
        elif "wait" in step:
            await self._clock.run_until(self._clock.elapsed + step["wait"])
        elif "event" in step:
            hass.bus.async_fire(step["event"], step["event_data"])
        elif "action" in step:
            hass.async_create_background_task(self._async_call(step["action"], step["data"]), "step")
        elif "restart" in step:
            await self._async_restart()
        elif wrong := [each for pair in step["expect"].items() for each in self._differences(*pair)]:
            changes = (self._timeline.changed.get(entity_id, {}) for entity_id, *_ in wrong)
            behind = [each for change in changes for each in change.get("behind", ())]
            seconds = self._clock.elapsed - self._timeline.zero
            self._failures.append({"step": number, "seconds": seconds, "wrong": wrong, "behind": behind})

    async def _async_call(self, action: str, data: dict[str, Any]) -> None:
        """Call an action as a user does, who does not wait for a script's end."""
        context, (domain, _, service) = Context(user_id="user"), action.partition(".")
        self._timeline.add_call(None, action, data, context)
        try:
            await self._home.hass.services.async_call(domain, service, dict(data), True, context)
        except Exception as error:
            if not self._timeline.guard.behind(context):  # A script's trace has told of it.
                self._timeline.add("error", None, context, action=action, error=str(error))

    def _differences(self, entity_id: str, wanted: Values) -> list[tuple[str, str, Any, Any]]:
        state = self._home.hass.states.get(entity_id)
        found = {**state.attributes, "state": state.state} if state else {}
        return [
            (entity_id, "" if key == "state" else key, value, found.get(key))
            for key, value in wanted.items()
            if canonical(found.get(key)) != canonical(value)
        ]

    async def _async_restart(self) -> None:
        devices = await self._async_stop()
        await self._clock.run_until(self._clock.elapsed + RESTART_SECONDS)
        await self._async_start({name: each | {"state": STATE_UNAVAILABLE} for name, each in devices.items()})
        await self._clock.run_until(self._clock.elapsed + RETURN_SECONDS)
        for entity_id, values in devices.items():
            await self._home.async_set(entity_id, values)

    async def _async_stop(self) -> dict[str, Values]:
        self._timeline.stopping()
        devices = await self._home.async_stop()
        self._timeline.stopped()
        return devices

    async def _async_start(self, states: dict[str, Values]) -> None:
        await self._home.async_start_again(states)
        self._timeline.listen(self._home.hass)
        await self._home.async_finish_starting()

    async def _async_history(self) -> None:
        """Feed the recorded input in at its times. While Home Assistant was down, changes only add up."""
        if not self._play["replays"]:
            return
        clock, home, zero = self._clock, self._home, self._timeline.zero - self._play["start"]
        down: dict[str, Values] | None = None
        for time, kind, name, data in self._job["history"]:
            await clock.run_until(zero + time)
            if kind in ("stop", "start") and down is None:
                down = await self._async_stop()
            if down is None and kind == "set":
                with suppress(HomeAssistantError, probatio.Invalid):  # The helper has been edited since.
                    await home.async_set(name, data)
            elif down is None and kind == "event":
                home.hass.bus.async_fire(name, data)
            elif down is None:
                home.hass.async_create_background_task(self._async_call(name, data), "history")
            elif kind == "start":
                await self._async_start(down)
                down = None
            elif kind == "set" and name in down:
                down[name] = down[name] | data
        await clock.run_until(self._timeline.zero + self._play["seconds"])
