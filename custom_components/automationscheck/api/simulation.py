"""Handles the actions `simulate` and `replay`, which play a copy of the home in the sandbox."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

from homeassistant.core import CoreState, HomeAssistant, ServiceCall
from homeassistant.helpers.singleton import singleton

from ..const import DOMAIN
from ..coordinator import Coordinator, async_get_coordinator
from ..editing.drafts import async_draft_routine
from ..errors import failure, refusal
from ..sandbox import replay
from ..sandbox.job import Job, scenario_play, unknown_entity
from ..sandbox.live_copy import async_copy
from ..sandbox.not_simulated import remark
from ..sandbox.process import Progress, Sandbox, SandboxError, async_sandbox
from ..sandbox.reach import Reach
from ..sandbox.scenario import Scenario
from ..sandbox.wording import PlayWording

if TYPE_CHECKING:
    from ..runtime.engine_session import EngineSession

_WIDENING_SECONDS = 60

progress_listener: ContextVar[Progress] = ContextVar("progress_listener", default=lambda _: None)
"""The function that hears how far the present task's play is."""


@singleton(f"{DOMAIN}_sandbox")
def _one_at_a_time(hass: HomeAssistant) -> asyncio.Lock:
    return asyncio.Lock()


@asynccontextmanager
async def _async_own_sandbox(coordinator: Coordinator) -> AsyncIterator[Sandbox]:
    """Start the child when no other runs. It ends with the caller, or when the integration stops."""
    try:
        async with _one_at_a_time(coordinator.hass), async_sandbox() as sandbox:
            coordinator.on_stop.add(sandbox.end)
            try:
                yield sandbox
            finally:
                coordinator.on_stop.discard(sandbox.end)
    except SandboxError as error:
        kind: Callable[..., Exception] = refusal if error.key == "sandbox_bad_state" else failure
        raise kind(error.key, **error.placeholders) from None


def _started(call: ServiceCall) -> Coordinator:
    if call.hass.state is not CoreState.running:
        raise refusal("not_started")
    return async_get_coordinator(call.hass)


async def async_simulate(call: ServiceCall) -> dict[str, Any]:
    """Play a scenario on a copy of the home, with a draft if one is given."""
    coordinator, scenario = _started(call), Scenario.of(call.data)
    if call.data.get("automation_id") and "automation" not in call.data:
        raise refusal("id_without_draft")
    draft = await async_draft_routine(call) if "automation" in call.data else None
    async with _async_own_sandbox(coordinator) as sandbox:
        copy = await async_copy(call.hass, await coordinator.snapshots.async_home())

        def prepare(session: EngineSession) -> tuple[Reach, Job]:
            own = replace(copy, home=session.intern(copy.home))
            reach = Reach(own := own.with_draft(draft) if draft else own)
            if name := unknown_entity(own, reach, scenario):
                raise refusal("unknown_entity", entity_id=name)
            return reach, Job([scenario_play(own, reach, scenario)])

        reach, job = await coordinator.worker.async_run(prepare)
        (play,) = job.plays
        (result,) = [each async for each in sandbox.async_play(job, progress_listener.get())]

    def worded(session: EngineSession) -> dict[str, Any]:
        wording = PlayWording(session.renderer(play.copy.home), reach, play)
        response, name = wording.simulation(job, result), draft.entity_id if draft else ""
        if name in copy.states and copy.states[name].state == "off" and name not in scenario.states:
            response["not_simulated"] += wording.sentences(remark("sim_switched_off", [name]))
        return response

    return await coordinator.worker.async_run(worded)


async def async_replay(call: ServiceCall) -> dict[str, Any]:
    """Play recorded history without a draft and with it, and return the differences."""
    coordinator, hass = _started(call), call.hass
    period = replay.period_of(hass, call.data.get("start"), call.data.get("end"))
    draft, checked = await async_draft_routine(call), coordinator.check_result
    async with _async_own_sandbox(coordinator) as sandbox:
        copy = await async_copy(hass, await coordinator.snapshots.async_home())
        comparison = await coordinator.worker.async_run(
            lambda session: replay.ReplayComparison(
                replace(copy, home=session.intern(copy.home)),
                draft,
                period,
                checked.report.behaviours if checked else (),
                with_lanes=call.data.get("lanes", False),
            )
        )
        job, results = await _async_round(coordinator, sandbox, comparison, 0)
        # If following the edit further takes too long, the answer so far says where it stopped.
        with suppress(SandboxError, TimeoutError):
            async with asyncio.timeout(_WIDENING_SECONDS):
                for number in count(1):
                    if not await coordinator.worker.async_run(partial(_widen, comparison, results)):
                        break
                    job, results = await _async_round(coordinator, sandbox, comparison, number)
    return await coordinator.worker.async_run(
        lambda session: comparison.response(session.renderer, job, results)
    )


def _widen(comparison: replay.ReplayComparison, results: list[dict[str, Any]], _: EngineSession) -> bool:
    return comparison.widen(results)


async def _async_round(
    coordinator: Coordinator, sandbox: Sandbox, comparison: replay.ReplayComparison, number: int
) -> tuple[Job, list[dict[str, Any]]]:
    """Play one round. Nobody knows how many there will be, so each counts as half of what is left."""
    await comparison.async_read(coordinator.hass)
    job, report = await coordinator.worker.async_run(lambda _: comparison.job()), progress_listener.get()
    results = sandbox.async_play(job, lambda done: report(1 - (2 - done) / 2 ** (number + 1)))
    return job, [each async for each in results]
