"""Handles the `why` action, and renders its response."""

from datetime import datetime
from math import inf
from typing import TYPE_CHECKING, Any

from homeassistant.components.trace.util import async_restore_traces
from homeassistant.core import HomeAssistant, ServiceCall
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util

from ...coordinator import Coordinator, async_get_coordinator
from ...engine.model.findings import Finding
from ...engine.model.home import Routine
from ...engine.model.messages import Listing, Text, listing, quoted, text
from ...engine.references.index import ReferenceIndex
from ...engine.references.names import names_in
from ...errors import refusal
from ...load.live.traces import async_live_routine
from ...load.yield_to_event_loop import paced
from ...render.finding import RenderedFinding
from ...render.message_arguments import ArgumentRenderer
from ...render.names import trace_link
from ...render.phrases.values import Verbatim
from ...render.renderer import Renderer
from ...render.rich_text import plain
from ..check_result import CheckResult
from ..journal import Journal
from .automation import RoutineQuestion
from .entity import EntityQuestion
from .model import WhyAnswer, WhyEvent
from .past import Past

if TYPE_CHECKING:
    from ...runtime.engine_session import EngineSession

_MOST_ASKED, _MOST_TOLD = 20, 3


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
    if "trace" in hass.config.components:
        await async_restore_traces(hass)
    home = await coordinator.snapshots.async_home()
    check_result = await coordinator.worker.async_run(lambda _: CheckResult(home, report))
    answer, others = await _async_answer(coordinator, check_result, entity_id, _timestamp(at) if at else inf)
    known = hass.states.get(entity_id) or er.async_get(hass).async_get(entity_id)
    # The recorder still knows an entity that has been removed.
    if not (known or answer.events or entity_id in report.consulted):
        raise refusal("unknown_entity", entity_id=entity_id)
    findings = _findings_about(coordinator, check_result, entity_id)

    def render(session: EngineSession) -> dict[str, Any]:
        return _AnswerRenderer(session.renderer(home), check_result, links).response(
            entity_id, answer, others, findings
        )

    return await coordinator.worker.async_run(render)


def _timestamp(at: datetime) -> float:
    """Convert a time, local if it has no zone, to a timestamp. A very negative one could not be shown."""
    return max(at.replace(tzinfo=at.tzinfo or dt_util.get_default_time_zone()).timestamp(), 0)


async def _async_answer(
    coordinator: Coordinator, check_result: CheckResult, entity_id: str, at: float
) -> tuple[WhyAnswer, list[WhyAnswer]]:
    """Return the answer, and for an entity those about the automations that could have changed it."""
    hass, monitor = coordinator.hass, coordinator.watching.monitor
    past, watched_since = (
        Past(hass, monitor.journal if monitor else Journal()),
        monitor.journal.since if monitor else None,
    )
    if past.reader:
        await past.reader.async_wait_for_commit()
    if entity_id.startswith(("automation.", "script.")):
        return await _question(hass, check_result, past, entity_id).async_answer(at, watched_since), []
    await past.async_add_changes(entity_id, at)
    users = {user.id: user.name for user in await hass.auth.async_get_users() if user.name}
    question = EntityQuestion(hass, check_result, past, users)
    events = [question.event(entity_id, *pair) async for pair in paced(question.changes(entity_id, at))]
    commanding = await coordinator.worker.async_run(lambda _: _commanding(check_result, entity_id))
    others = [
        await _question(hass, check_result, past, each).async_answer(at, watched_since, 1)
        for each in commanding
    ]
    # The run that made the latest change has been told already.
    told = {each.trace for each in events[:1]} - {None}
    others = [each for each in others if not (each.events and each.events[0].trace in told)]
    others.sort(key=lambda each: -each.events[0].time if each.events else 0)
    return question.answer(entity_id, events, watching=monitor is not None), others


def _question(hass: HomeAssistant, check_result: CheckResult, past: Past, entity_id: str) -> RoutineQuestion:
    routine = async_live_routine(hass, entity_id) or Routine(entity_id, entity_id, "", {})
    return RoutineQuestion(hass, check_result, past, routine)


def _commanding(check_result: CheckResult, entity_id: str) -> list[str]:
    """Return the automations that can change an entity, and those that name it but were not checked."""
    checked = {each.routine.entity_id: each for each in check_result.report.behaviours}
    found = [
        name
        for name, behaviour in checked.items()
        if any(entity_id in (each.entity, each.through, each.switch_as_x) for each in behaviour.effects)
    ]
    for source in ReferenceIndex(check_result.home).naming(entity_id):
        steps = source.config.get("actions", source.config.get("action"))
        found += [source.entity_id] * (source.entity_id not in checked and entity_id in names_in({"": steps}))
    return [each for each in found if each.startswith("automation.")][:_MOST_ASKED]


def _findings_about(
    coordinator: Coordinator, check_result: CheckResult, entity_id: str
) -> list[RenderedFinding]:
    """Return the open findings on an entity or an automation, or on what that automation's triggers name."""
    publisher, behaviour = (
        coordinator.publisher,
        check_result.behaviour(check_result.catalog.routine(entity_id)),
    )
    names = {entity_id, *(each.subject for each in (behaviour.firings if behaviour else ()))}

    def concerns_it(finding: Finding) -> bool:
        subjects = {
            name for each in (finding, *finding.parts) for name in (each.subject, *each.extent.entities)
        }
        return not names.isdisjoint(subjects) or any(each.entity_id == entity_id for each in finding.sources)

    listed = publisher.report.listed(show_notes=publisher.show_notes) if publisher.report else []
    return [each for each in listed if each.id not in publisher.ignored.ids and concerns_it(each.finding)]


class _AnswerRenderer:
    """Puts an answer into words, each part with the secrets of its own routines hidden. It blocks."""

    def __init__(self, renderer: Renderer, check_result: CheckResult, links: bool) -> None:
        self._renderer, self._called, self._links = renderer, check_result.report.called, links

    def _words(self, routines: list[Routine]) -> ArgumentRenderer:
        checked = (self._renderer.names.catalog.routine(each.entity_id) or each for each in routines)
        return self._renderer.words(checked, self._called, of_runs=True)

    def response(
        self, entity_id: str, answer: WhyAnswer, others: list[WhyAnswer], findings: list[RenderedFinding]
    ) -> dict[str, Any]:
        words, could_have = self._words(answer.routines), list(map(self._other, others))
        # The card lists the events above the message.
        shown = [each for event in answer.events for each in event.sentences] if self._links else []
        remarks = [each for each in answer.remarks if each not in shown]
        parts = [words.plain(_joined(remarks)), *(each["message"] for each in could_have[:_MOST_TOLD])]
        if findings:
            titles = listing(quoted(Verbatim(each.title)) for each in findings)
            parts.append(words.plain(text("why_findings", titles=titles, count=len(findings))))
        limits = [each for each in answer.limits if each.key != "why_not_followed" or not others]
        return {
            "entity_id": entity_id,
            "message": " ".join(filter(None, (*parts, words.plain(_joined(limits))))),
            "since": _iso(answer.since),
            "events": list(map(self._event, answer.events)),
            "could_have": could_have,
            "findings": [each.id for each in findings],
        }

    def _other(self, answer: WhyAnswer) -> dict[str, Any]:
        (routine,), words = answer.routines, self._words(answer.routines)
        sentences = [text("why_could_have", routine=routine), *(answer.remarks or answer.limits)]
        return {
            "entity_id": words.redactor.name(routine.entity_id),
            "message": words.plain(_joined(sentences)),
        }

    def _event(self, event: WhyEvent) -> dict[str, Any]:
        words = self._words(event.routines)
        spans = words.spans(_joined(event.sentences))
        whole = {"time": _iso(event.time), "message": plain(spans), **event.keys}
        whole |= {
            key: each and (words.redactor.value(each) or each.value) for key, each in event.states.items()
        }
        whole["trace"] = trace_link(*event.trace) if event.trace else None
        return whole | ({"spans": [span._asdict() for span in spans]} if self._links else {})


def _joined(sentences: list[Text]) -> Listing:
    return listing(sentences, "space", len(sentences))


def _iso(timestamp: float) -> str:
    return dt_util.utc_from_timestamp(timestamp).isoformat()
