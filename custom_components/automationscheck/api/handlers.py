"""Handles the operations that read the findings or explain an entity."""

from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING, Any

from homeassistant.core import CoreState, ServiceCall
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util

from ..const import DOMAIN
from ..coordinator import Coordinator, async_get_coordinator
from ..editing.inventory_export import async_export
from ..editing.saving import async_exclusively
from ..editing.undo_store import async_undo_store
from ..engine.model.messages import NamedTarget, text
from ..errors import refusal
from ..monitor.why.answer import async_why
from ..render.verdicts import verdict
from ..runtime.rule_upkeep import async_make_exception
from . import card_replies

if TYPE_CHECKING:
    from ..runtime.engine_session import EngineSession

_UNUSED_DAYS = 90


async def async_run(call: ServiceCall) -> dict[str, Any]:
    """Check now, and return the findings in their public shape if the caller wants them."""
    coordinator = async_get_coordinator(call.hass)
    await coordinator.async_check()
    publisher = coordinator.publisher
    report, at = publisher.report, publisher.checked_at
    show_notes, ignored = publisher.show_notes, publisher.ignored.ids
    if report is None or at is None:
        raise refusal("not_started")
    if not call.return_response:
        return {}
    return await coordinator.worker.async_run(
        lambda _: report.as_dict(checked_at=at, show_notes=show_notes, ignored=ignored)
    )


def _started(call: ServiceCall) -> Coordinator:
    if call.hass.state is not CoreState.running:
        raise refusal("not_started")
    return async_get_coordinator(call.hass)


def _asked_for(call: ServiceCall) -> str:
    if len(call.data.keys() & {"entity_id", "device_id"}) != 1:
        raise refusal("entity_or_device")
    return str(call.data.get("entity_id") or call.data["device_id"])


async def async_explain(call: ServiceCall) -> dict[str, Any]:
    """List what changes an entity or a device, what it triggers, what reads it and where it is shown."""
    coordinator, entity_id = _started(call), _asked_for(call)
    home = await coordinator.snapshots.async_home()
    explained = await coordinator.worker.async_run(lambda session: session.explain(home, entity_id))
    if explained.is_unknown and "device_id" in call.data:
        raise refusal("unknown_device", device_id=entity_id)
    if explained.is_unknown and not er.async_get(call.hass).async_is_registered(entity_id):
        raise refusal("unknown_entity", entity_id=entity_id)
    return await coordinator.worker.async_run(lambda _: explained.as_dict())


async def async_explain_for_card(call: ServiceCall) -> dict[str, Any]:
    """Return what uses an entity, with links for the card. An unknown entity is not an error here."""
    coordinator, name = async_get_coordinator(call.hass), _asked_for(call)
    if coordinator.publisher.report is None:
        raise refusal("not_started")
    home = await coordinator.snapshots.async_home()
    disabled = call.data["disabled"] or coordinator.include_disabled
    return await coordinator.worker.async_run(
        lambda session: session.explain(home, name).for_card(with_disabled=disabled)
    )


async def async_map(call: ServiceCall) -> dict[str, Any]:
    """Return the page's map around some entities, as the latest check saw the home."""
    coordinator = async_get_coordinator(call.hass)
    result, publisher = coordinator.check_result, coordinator.publisher
    if result is None or publisher.report is None:
        raise refusal("not_started")
    listed = publisher.report.listed(show_notes=publisher.show_notes)
    marked = [each for each in listed if each.id not in publisher.ignored.ids]
    return await coordinator.worker.async_run(
        lambda session: session.home_map(result.home, result.report, marked).reply(
            call.data.get("start"), call.data["opened"]
        )
    )


async def async_unused(call: ServiceCall) -> dict[str, Any]:
    """List the automations, scripts, scenes and helpers that nothing has needed for a long time."""
    coordinator = _started(call)
    home, usage = await coordinator.snapshots.async_home(), coordinator.usage
    long_ago = dt_util.utcnow() - timedelta(days=_UNUSED_DAYS)
    candidates = await coordinator.worker.async_run(lambda session: session.unused(home))
    used = {each: usage.last_used(each) for each in candidates if usage.known_since(each) < long_ago}

    def worded(session: EngineSession) -> list[dict[str, Any]]:
        renderer, items = session.renderer(home), []
        for entity_id, last in used.items():
            if last is None or last < long_ago:
                words = renderer.words(filter(None, [renderer.names.catalog.routine(entity_id)]), {})
                reason = text(
                    "unused_automation" if entity_id.startswith("automation.") else "unused_thing",
                    days=_UNUSED_DAYS,
                )
                items.append(
                    {
                        "entity_id": words.redactor.name(entity_id),
                        "name": words.plain(NamedTarget(entity_id)),
                        "url": renderer.names.link(NamedTarget(entity_id)),
                        "reason": words.plain(reason),
                        "last_used": last and dt_util.as_utc(last).isoformat(),
                    }
                )
        return items

    return {"items": await coordinator.worker.async_run(worded)}


async def async_rules(call: ServiceCall) -> dict[str, Any]:
    """Return the verdict on each house rule. It checks first, unless the page asks for the latest result."""
    coordinator = async_get_coordinator(call.hass)
    if not call.data.get("latest") or coordinator.publisher.report is None:
        await coordinator.async_check()
    result, report = coordinator.check_result, coordinator.publisher.report
    assert result and report

    def worded(session: EngineSession) -> list[dict[str, Any]]:
        renderer = session.renderer(result.home)
        return [verdict(renderer, each, report.findings) for each in result.report.rules]

    return {"rules": await coordinator.worker.async_run(worded)}


async def async_make_exception_for(call: ServiceCall) -> None:
    """Add a finding's automation to the exceptions of the rule that it breaks."""
    report, finding_id = async_get_coordinator(call.hass).publisher.report, call.data["finding_id"]
    if not (rendered := report and report.find(finding_id)) or not async_make_exception(
        call.hass, rendered.finding
    ):
        raise refusal("unknown_finding", finding_id=finding_id)


async def async_export_inventory(call: ServiceCall) -> dict[str, Any]:
    """Write what the home has to a file beside its configuration, for the command line."""
    coordinator = _started(call)
    home = await coordinator.snapshots.async_home()
    return {"path": await async_exclusively(call.hass, partial(async_export, call.hass, home))}


async def async_why_for_card(call: ServiceCall) -> dict[str, Any]:
    """Return who changed an entity or why an automation ran, with links for the card."""
    return await async_why(call.hass, call.data["entity_id"], call.data.get("at"), links=True)


async def async_overview(call: ServiceCall) -> dict[str, Any]:
    """Return the card's list of findings. Having none yet is a status, since an error would be logged."""
    hass = call.hass
    if not hass.config_entries.async_loaded_entries(DOMAIN):
        return {"status": "stopped"}
    coordinator = async_get_coordinator(hass)
    publisher, failed = coordinator.publisher, coordinator.last_failure is not None
    if not (report := publisher.report) or not (checked_at := publisher.checked_at):
        return {"status": "waiting", "failed": failed}
    undos = reversed((await async_undo_store(hass)).records)
    return {
        "status": "ready",
        "failed": failed,
        "last_check": checked_at.isoformat(),
        "show_notes": publisher.show_notes,
        "undos": [{key: each[key] for key in ("id", "title", "time", "touched")} for each in undos],
    } | await hass.async_add_executor_job(
        card_replies.overview, report, publisher.ignored.ids, call.data["all"]
    )


async def async_finding(call: ServiceCall) -> dict[str, Any]:
    """Return one finding in full for the card, with its diagram."""
    report, finding_id = async_get_coordinator(call.hass).publisher.report, call.data["finding_id"]
    if report and (reply := await call.hass.async_add_executor_job(card_replies.details, report, finding_id)):
        return reply
    raise refusal("unknown_finding", finding_id=finding_id)


async def async_ignore(call: ServiceCall) -> None:
    """Ignore a finding, or stop ignoring it."""
    await async_finding(call)
    async_get_coordinator(call.hass).publisher.async_ignore(call.data["finding_id"], call.data["ignore"])
