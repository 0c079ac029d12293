"""Handles the actions `propose_fixes`, `apply_fix` and `undo_fix`."""

from contextlib import suppress
from functools import partial
from typing import Any

from homeassistant.core import Context, HomeAssistant, ServiceCall
from homeassistant.exceptions import HomeAssistantError

from ..coordinator import async_get_coordinator
from ..errors import refusal
from .fix_offers import async_offers
from .saving import async_exclusively, async_save, async_undo


async def async_handle_propose_fixes(call: ServiceCall) -> dict[str, Any]:
    """Handle the `propose_fixes` action: return the fixes for a finding."""
    offers = await async_offers(async_get_coordinator(call.hass), call.data["finding_id"])
    return {"fixes": [each.as_dict() for each in offers]}


async def async_handle_apply_fix(call: ServiceCall) -> dict[str, Any]:
    """Handle the `apply_fix` action: save one fix and return the id that undoes it."""
    data = call.data
    undo_id = await async_apply(
        call.hass, data["finding_id"], data["fix_id"], call.context, stop_running=data["stop_running"]
    )
    return {"success": True, "undo_id": undo_id}


async def async_handle_undo_fix(call: ServiceCall) -> dict[str, Any]:
    """Handle the `undo_fix` action: revert a saved fix or draft, then check again."""
    hass, data = call.hass, call.data
    undo = partial(async_undo, hass, data["undo_id"], call.context, stop_running=data["stop_running"])
    await async_exclusively(hass, undo)
    await _async_check_again(hass)
    return {"success": True}


async def async_apply(
    hass: HomeAssistant, finding_id: str, fix_id: str, context: Context | None = None, *, stop_running: bool
) -> str:
    """Save a fix, reload what it changes and return the id that undoes it."""

    async def apply() -> str:
        offers = await async_offers(async_get_coordinator(hass), finding_id)
        if (offer := next((each for each in offers if each.fix.id == fix_id), None)) is None:
            raise refusal("unknown_fix", fix_id=fix_id)
        if offer.obstacle:
            raise refusal("cannot_write", reason=offer.obstacle)
        return await async_save(hass, offer.fix.title, offer.fix.files, context, stop_running=stop_running)

    undo_id = await async_exclusively(hass, apply)
    await _async_check_again(hass)
    return undo_id


async def _async_check_again(hass: HomeAssistant) -> None:
    with suppress(HomeAssistantError):  # The change stands, and a failed check has logged why.
        await async_get_coordinator(hass).async_check()
