"""The only code that writes configuration."""

from pathlib import Path

from homeassistant.const import ATTR_RESTORED
from homeassistant.core import Context, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError, ServiceNotFound
from homeassistant.helpers import entity_registry as er
from homeassistant.util.file import write_utf8_file_atomic

from ..adapter.editor import find_editor
from ..client import ids
from ..client.draft import Draft
from ..client.exceptions import NOT_INCLUDED, RELOAD_FAILED, NotLoadedError, UnreadableFileError
from ..errors import failure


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
        if config_id in async_known(hass).values() and all(item.get("id") != config_id for item in stored):
            raise ids.stored_elsewhere(config_id)
        original = await hass.async_add_executor_job(_read, editor.path)
        await editor.async_write(stored, config_id, ids.without_id(draft))
        try:
            return await _async_load(hass, config_id, context)
        except NotLoadedError:
            await hass.async_add_executor_job(_restore, editor.path, original)
            raise


async def _async_load(hass: HomeAssistant, config_id: str, context: Context) -> str:
    try:
        await hass.services.async_call(
            "automation", "reload", {"id": config_id}, blocking=True, context=context
        )
    except ServiceNotFound as err:
        raise NotLoadedError(NOT_INCLUDED) from err
    except HomeAssistantError as err:
        raise NotLoadedError(f"{RELOAD_FAILED}: {err}") from err
    for entity_id, loaded in async_known(hass).items():
        if loaded == config_id:
            return entity_id
    raise NotLoadedError(NOT_INCLUDED)


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _restore(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink()
    else:
        write_utf8_file_atomic(str(path), content, mode="wb")
