"""Handles the `why` action, and renders its response."""

from datetime import datetime
from math import inf
from typing import Any

from homeassistant.components.trace.util import async_restore_traces
from homeassistant.core import HomeAssistant, ServiceCall
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util

from ...coordinator import Coordinator, async_get_coordinator
from ...engine.model.home import Routine
from ...engine.model.messages import Listing, Text, listing
from ...errors import refusal
from ...load.live.traces import async_live_routine
from ...load.yield_to_event_loop import paced
from ...render.message_arguments import ArgumentRenderer
from ...render.names import trace_link
from ...render.renderer import Renderer
from ...render.rich_text import plain
from ..check_result import CheckResult
from ..journal import Journal
from .automation import RoutineQuestion
from .entity import EntityQuestion
from .model import WhyAnswer, WhyEvent


async def async_handle_why(call: ServiceCall) -> dict[str, Any]:
    """Handle the `why` action: explain an entity's changes, or the runs of an automation or script."""
    return await async_why(call.hass, call.data["entity_id"], call.data.get("at"))


async def async_why(
    hass: HomeAssistant, entity_id: str, at: datetime | None = None, *, links: bool = False
) -> dict[str, Any]:
    """Return the `why` response for an entity. With `links`, messages also come as spans, for the card."""
    coordinator = async_get_coordinator(hass)
    if coordinator.check_result is None:
        await coordinator.async_check()
    assert coordinator.check_result is not None
    report = coordinator.check_result.report
    known = hass.states.get(entity_id) or er.async_get(hass).async_get(entity_id)
    if not known and entity_id not in report.consulted:
        raise refusal("unknown_entity", entity_id=entity_id)
    if "trace" in hass.config.components:
        await async_restore_traces(hass)
    home = await coordinator.snapshots.async_home()
    check_result = await coordinator.worker.async_run(lambda _: CheckResult(home, report))
    answer = await _async_answer(coordinator, check_result, entity_id, _timestamp(at) if at else inf)
    return await coordinator.worker.async_run(
        lambda session: _render_answer(session.renderer(home), check_result, entity_id, answer, links)
    )


def _timestamp(at: datetime) -> float:
    """Convert a time, local if it has no zone, to a timestamp. A very negative one could not be shown."""
    return max(at.replace(tzinfo=at.tzinfo or dt_util.get_default_time_zone()).timestamp(), 0)


async def _async_answer(
    coordinator: Coordinator, check_result: CheckResult, entity_id: str, at: float
) -> WhyAnswer:
    hass, monitor = coordinator.hass, coordinator.watching.monitor
    journal = monitor.journal if monitor else Journal()
    if entity_id.startswith(("automation.", "script.")):
        routine = async_live_routine(hass, entity_id) or Routine(entity_id, entity_id, "", {})
        watched_since = journal.since if monitor else None
        return RoutineQuestion(hass, check_result, journal, routine).answer(at, watched_since)
    users = {user.id: user.name for user in await hass.auth.async_get_users() if user.name}
    question = EntityQuestion(hass, check_result, journal, users)
    events = [question.event(entity_id, *pair) async for pair in paced(question.changes(entity_id, at))]
    return question.answer(entity_id, events, watching=monitor is not None)


def _render_answer(
    renderer: Renderer, check_result: CheckResult, entity_id: str, answer: WhyAnswer, links: bool
) -> dict[str, Any]:
    catalog, called = renderer.names.catalog, check_result.report.called

    def words(routines: list[Routine]) -> ArgumentRenderer:
        checked = (catalog.routine(each.entity_id) or each for each in routines)
        return renderer.words(checked, called, of_runs=True)

    def event(each: WhyEvent) -> dict[str, Any]:
        arguments = words(each.routines)
        spans = arguments.spans(_joined(each.sentences))
        whole = {"time": _iso(each.time), "message": plain(spans), **each.keys}
        if each.state:
            whole["state"] = arguments.redactor.value(each.state) or each.state.value
        whole["trace"] = trace_link(*each.trace) if each.trace else None
        return whole | ({"spans": [span._asdict() for span in spans]} if links else {})

    return {
        "entity_id": entity_id,
        "message": words(answer.routines).plain(_joined(answer.remarks)),
        "since": _iso(answer.since),
        "events": list(map(event, answer.events)),
    }


def _joined(sentences: list[Text]) -> Listing:
    return listing(sentences, "space", len(sentences))


def _iso(timestamp: float) -> str:
    return dt_util.utc_from_timestamp(timestamp).isoformat()
