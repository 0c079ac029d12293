"""Handles the operations that read the findings or explain an entity."""

from typing import Any

from homeassistant.core import CoreState, ServiceCall
from homeassistant.helpers import entity_registry as er

from ..const import DOMAIN
from ..coordinator import async_get_coordinator
from ..editing.undo_store import async_undo_store
from ..errors import refusal
from ..monitor.why.answer import async_why
from . import card_replies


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


async def async_explain(call: ServiceCall) -> dict[str, Any]:
    """List what changes an entity, what it triggers and what reads it."""
    coordinator, entity_id = async_get_coordinator(call.hass), call.data["entity_id"]
    if call.hass.state is not CoreState.running:
        raise refusal("not_started")
    home = await coordinator.snapshots.async_home()
    explained = await coordinator.worker.async_run(lambda session: session.explain(home, entity_id))
    if explained.is_unknown and not er.async_get(call.hass).async_is_registered(entity_id):
        raise refusal("unknown_entity", entity_id=entity_id)
    return await coordinator.worker.async_run(lambda _: explained.as_dict())


async def async_explain_for_card(call: ServiceCall) -> dict[str, Any]:
    """Return what uses an entity, with links for the card. An unknown entity is not an error here."""
    coordinator = async_get_coordinator(call.hass)
    if coordinator.publisher.report is None:
        raise refusal("not_started")
    home = await coordinator.snapshots.async_home()
    disabled = call.data["disabled"] or coordinator.include_disabled
    return await coordinator.worker.async_run(
        lambda session: session.explain(home, call.data["entity_id"]).for_card(with_disabled=disabled)
    )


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
        "undos": [{"id": each["id"], "title": each["title"]} for each in undos],
    } | await hass.async_add_executor_job(card_replies.overview, report, publisher.ignored.ids)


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
