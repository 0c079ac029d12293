"""`propose_fixes`, `apply_fix` and `undo_fix`."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from secrets import token_hex
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import Context, HomeAssistant, ServiceCall
from homeassistant.exceptions import HomeAssistantError

from ..adapter.editor import find_editor
from ..adapter.traces import async_routine_by_key
from ..coordinator import async_get_coordinator
from ..engine.model.home import Home, Routine
from ..errors import failure, refusal
from ..present.presenter import Presenter
from ..rewrite.documents import RefusedError
from ..rewrite.rewriting import Rewritten
from ..rewrite.spots import Files
from ..rewrite.swapping import reverse, write_all
from ..rewrite.undoing import undone
from .creating import one_at_a_time
from .offers import EDITED_IN, after, async_offers
from .undos import MAX_UNDOS, Applied, async_undos


async def async_handle_propose_fixes(call: ServiceCall) -> dict[str, Any]:
    """The `propose_fixes` action."""
    offers = await async_offers(async_get_coordinator(call.hass), call.data["finding_id"])
    return {"fixes": [each.as_dict() for each in offers]}


async def async_handle_apply_fix(call: ServiceCall) -> dict[str, Any]:
    """The `apply_fix` action."""
    undo_id = await async_apply(call.hass, call.data["finding_id"], call.data["fix_id"], call.context)
    return {"success": True, "undo_id": undo_id}


async def async_handle_undo_fix(call: ServiceCall) -> dict[str, Any]:
    """The `undo_fix` action."""
    await _async_finish(call.hass, _async_undo(call.hass, call.data["undo_id"], call.context))
    return {"success": True}


async def async_apply(
    hass: HomeAssistant, finding_id: str, fix_id: str, context: Context | None = None
) -> str:
    """Save and reload. Returns the id for an undo."""
    return await _async_finish(hass, _async_apply(hass, finding_id, fix_id, context))


async def _async_finish[T](hass: HomeAssistant, work: Coroutine[Any, Any, T]) -> T:
    """An automation that has itself mended is stopped by the reload, and the work must still finish."""
    result = await asyncio.shield(hass.async_create_task(work))
    with suppress(HomeAssistantError):  # The change stands, and a failed check has logged why.
        await async_get_coordinator(hass).async_check()
    return result


async def _async_apply(hass: HomeAssistant, finding_id: str, fix_id: str, context: Context | None) -> str:
    async with _alone(hass):
        offers = await async_offers(async_get_coordinator(hass), finding_id)
        if (offer := next((each for each in offers if each.fix.id == fix_id), None)) is None:
            raise refusal("unknown_fix", fix_id=fix_id)
        if offer.obstacle:
            raise refusal("cannot_fix", reason=offer.obstacle)
        applied = Applied(offer.fix.title, offer.fix.files, list(offer.fix.proposal.edits), after(offer.fix))
        await _async_write(hass, applied.files, applied.after, context)
    undos, undo_id = async_undos(hass), token_hex(8)
    # Parsed, a file takes many times its size.
    files = [Rewritten(*(each.with_text(each.text) for each in file)) for file in applied.files]
    undos[undo_id] = applied._replace(files=files)
    if len(undos) > MAX_UNDOS:
        del undos[next(iter(undos))]
    return undo_id


async def _async_undo(hass: HomeAssistant, undo_id: str, context: Context) -> None:
    async with _alone(hass):
        if (applied := async_undos(hass).get(undo_id)) is None:
            raise refusal("unknown_undo", undo_id=undo_id, limit=str(MAX_UNDOS))
        files = await hass.async_add_executor_job(
            lambda: [undone(each, Files().open(each.after.path)) for each in applied.files]
        )
        await _async_write(hass, files, applied.before, context)
        del async_undos(hass)[undo_id]


@asynccontextmanager
async def _alone(hass: HomeAssistant) -> AsyncIterator[None]:
    """Held through the reload, so that taking a change back cannot undo a save in the editor."""
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(one_at_a_time(hass))
        for editor in filter(None, (find_editor(hass, domain) for domain in EDITED_IN)):
            await stack.enter_async_context(editor.lock)
        try:
            yield
        except RefusedError as error:
            reason = await hass.async_add_executor_job(
                lambda reason: Presenter(Home(), hass.config.language).words((), {}).plain(reason),
                error.reason,
            )
            raise refusal("cannot_fix", reason=reason) from error


async def _async_write(
    hass: HomeAssistant, files: list[Rewritten], routines: list[Routine], context: Context | None
) -> None:
    """Or leave the files as they were."""
    await hass.async_add_executor_job(write_all, files)
    loaded = False
    try:
        loaded = await _async_reload(hass, routines, context)
    finally:
        if not loaded:
            await hass.async_add_executor_job(write_all, reverse(files))
    if not loaded:
        await _async_reload(hass, routines, context)
        raise failure("fix_taken_back")


async def _async_reload(hass: HomeAssistant, routines: list[Routine], context: Context | None) -> bool:
    """Whether each has been loaded anew. A reload leaves alone whatever has not changed."""
    earlier = {each.key: async_routine_by_key(hass, each.key) for each in routines if each.config_id}
    try:
        for domain in sorted({each.entity_id.partition(".")[0] for each in routines}, reverse=True):
            await hass.services.async_call(domain, "reload", blocking=True, context=context)
    except Exception:  # It lets Python's own errors escape, and they can quote a secret.
        return False
    for key, old in earlier.items():
        new = async_routine_by_key(hass, key)
        if (
            new is None
            or hass.states.is_state(new.entity_id, STATE_UNAVAILABLE)
            or (old and old.config is new.config)
        ):
            return False
    return True
