"""Handles the actions `propose_fixes`, `apply_fix` and `undo_fix`."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from homeassistant.core import Context, HomeAssistant, ServiceCall

from ..coordinator import async_get_coordinator
from ..errors import refusal
from .fix_offers import FixOffer, async_offers, async_offers_to_apply
from .saving import async_check_again, async_exclusively, async_undo


async def async_handle_propose_fixes(call: ServiceCall) -> dict[str, Any]:
    """Handle the `propose_fixes` action: return the fixes for a finding."""
    offers = await async_offers(async_get_coordinator(call.hass), call.data["finding_id"])
    return {"fixes": [each.as_dict() for each in offers]}


async def async_handle_apply_fix(call: ServiceCall) -> dict[str, Any]:
    """Handle the `apply_fix` action: save one fix and return the id that undoes it."""
    data = call.data
    find = partial(async_offers_to_apply, async_get_coordinator(call.hass), data["finding_id"])
    undo_id, left = await async_apply(
        call.hass, find, data["fix_id"], call.context, stop_running=data["stop_running"]
    )
    return {"success": True, "undo_id": undo_id} | ({"left": left} if left else {})


async def async_handle_undo_fix(call: ServiceCall) -> dict[str, Any]:
    """Handle the `undo_fix` action: revert a saved fix or draft, then check again."""
    hass, data = call.hass, call.data
    undo = partial(async_undo, hass, data["undo_id"], call.context, stop_running=data["stop_running"])
    await async_exclusively(hass, undo)
    await async_check_again(hass)
    return {"success": True}


async def async_apply(
    hass: HomeAssistant,
    find: Callable[[], Awaitable[list[FixOffer]]],
    fix_id: str,
    context: Context | None = None,
    *,
    stop_running: bool,
) -> tuple[str, str]:
    """Save the fix with this id, if `find` still offers it. Return its undo id, and what it leaves broken."""

    async def apply() -> tuple[str, str]:
        if (offer := next((each for each in await find() if each.id == fix_id), None)) is None:
            raise refusal("unknown_fix", fix_id=fix_id)
        if offer.obstacle:
            raise refusal("cannot_write", reason=offer.obstacle)
        return await offer.save(context, stop_running=stop_running), offer.left

    result = await async_exclusively(hass, apply)
    await async_check_again(hass)
    return result
