"""Saves a draft as the editor does."""

import asyncio

from homeassistant.const import ATTR_RESTORED
from homeassistant.core import Context, HomeAssistant, callback
from homeassistant.exceptions import ServiceNotFound
from homeassistant.helpers import entity_registry as er

from ..adapter.editor import find_editor
from ..client import ids
from ..client.draft import Draft
from ..client.exceptions import (
    NOT_INCLUDED,
    ClientError,
    RedeployError,
    UnreadableFileError,
    not_loaded,
    reload_failed,
)
from ..errors import failure
from ..rewrite.swapping import swap


@callback
def async_known(hass: HomeAssistant) -> dict[str, str | None]:
    """The config id of each automation, loaded or with a disabled entity."""
    disabled = {
        entry.entity_id: entry.unique_id
        for entry in er.async_get(hass).entities.values()
        if entry.disabled_by and entry.domain == "automation"
    }
    return disabled | {
        state.entity_id: state.attributes.get("id")
        for state in hass.states.async_all("automation")
        if ATTR_RESTORED not in state.attributes
    }


async def async_save(hass: HomeAssistant, config_id: str, draft: Draft, context: Context) -> str:
    """Store and load a validated draft and return its entity id, or leave the file as it was."""
    if (editor := find_editor(hass)) is None:
        raise failure("no_editor")
    # Held through the reload, so that taking the save back cannot undo someone else's.
    async with editor.lock:
        if (stored := await editor.async_read()) is None:
            raise UnreadableFileError
        namesakes = sum(item.get("id") == config_id for item in stored)
        if not namesakes and config_id in async_known(hass).values():
            raise ids.stored_elsewhere(config_id)
        if namesakes > 1:
            raise RedeployError(
                f"Several automations have the id {config_id}, and saving would replace them all"
            )
        content = await editor.async_render(stored, config_id, ids.without_id(draft))
        try:
            original = await hass.async_add_executor_job(swap, editor.path, content)
        except OSError as err:
            raise ClientError(
                f"Nothing was saved, because automations.yaml cannot be written: {err.strerror}"
            ) from err
        try:
            reason = await _async_reload(hass, config_id, context)
        except asyncio.CancelledError:
            await hass.async_add_executor_job(swap, editor.path, original)
            raise
        if reason is None:
            for entity_id, loaded in async_known(hass).items():
                if loaded == config_id:
                    return entity_id
        reason = reason or NOT_INCLUDED
        try:
            await hass.async_add_executor_job(swap, editor.path, original)
        except OSError as err:
            raise not_loaded(reason, taken_back=False) from err
        # A reload removes the old version before it builds the new one.
        await _async_reload(hass, config_id, context)
        raise not_loaded(reason, taken_back=True)


async def _async_reload(hass: HomeAssistant, config_id: str, context: Context) -> str | None:
    """Why it failed, if it did. The error itself goes no further, since it can quote a secret."""
    try:
        await hass.services.async_call(
            "automation", "reload", {"id": config_id}, blocking=True, context=context
        )
    except ServiceNotFound:
        return NOT_INCLUDED
    except Exception as err:
        # It reads the whole configuration, and lets Python's own errors escape.
        return reload_failed(str(err))
    return None
