"""Runs the write transaction in a running Home Assistant, for drafts, fixes and undo alike."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from homeassistant.core import Context, HomeAssistant
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers.singleton import singleton

from ..const import DOMAIN
from ..coordinator import async_get_coordinator
from ..engine.model.home import Home
from ..engine.model.messages import Text, quoted, text
from ..errors import failure, refusal
from ..load.ha_internals.private_attributes import editor_lock
from ..render.renderer import Renderer
from .reloading import EDITED_FILES, Reload, ReloadError
from .stored_sources import StoredChange, async_store_all, async_stored
from .transaction import RollbackError, async_commit
from .undo_store import MAX_UNDOS, SourceRecord, async_undo_store
from .yaml import undoing
from .yaml.documents import Document, FileChange, RefusedError


@singleton(f"{DOMAIN}_writes")
def one_at_a_time(hass: HomeAssistant) -> asyncio.Lock:
    """Return the lock held from checking a change until it loads. Two sound drafts can loop together."""
    return asyncio.Lock()


async def async_exclusively[T](hass: HomeAssistant, work: Callable[[], Awaitable[T]]) -> T:
    """Run `work` while holding our write lock and the UI editor's, so that nothing else writes."""

    async def locked() -> T:
        locks = (one_at_a_time(hass), *(editor_lock(hass, each) for each in EDITED_FILES))
        async with AsyncExitStack() as stack:
            for lock in filter(None, locks):
                await stack.enter_async_context(lock)
            try:
                return await work()
            except RefusedError as error:
                raise refusal("cannot_write", reason=await async_say(hass, error.reason)) from error

    # An automation that changes itself is stopped by the reload, and the write must still finish.
    return await asyncio.shield(hass.async_create_task(locked()))


async def async_say(hass: HomeAssistant, sentence: Text) -> str:
    """Render a text that names nothing in the home, in Home Assistant's language."""
    return await hass.async_add_executor_job(
        lambda: Renderer(Home(), hass.config.language).words((), {}).plain(sentence)
    )


async def async_save(
    hass: HomeAssistant,
    title: str,
    changes: list[FileChange],
    context: Context | None,
    *,
    stop_running: bool,
    automation_id: str | None = None,
    stored: Sequence[StoredChange] = (),
) -> str:
    """Write and load the changes, inside `async_exclusively`. Returns the id with which they are undone.

    The automation with `automation_id` is loaded even if the file held this version of it already.
    """
    records = await hass.async_add_executor_job(lambda: list(map(undoing.record, changes)))
    reload = await hass.async_add_executor_job(Reload, hass, changes, context, automation_id)
    await _async_write(hass, changes, list(stored), reload, stop_running=stop_running, must_be_valid=True)
    olds = [
        SourceRecord(
            storage=each.storage,
            key=each.key,
            name=each.name,
            hash=undoing.hashed(each.after),
            old=each.before,
        )
        for each in stored
    ]
    return await (await async_undo_store(hass)).async_add(title, reload.async_entity_ids(), records, olds)


async def async_undo(hass: HomeAssistant, undo_id: str, context: Context, *, stop_running: bool) -> None:
    """Revert one of our writes. Call this inside `async_exclusively`."""
    store = await async_undo_store(hass)
    if (record := next((each for each in store.records if each["id"] == undo_id), None)) is None:
        raise refusal("unknown_undo", undo_id=undo_id, limit=str(MAX_UNDOS))
    files = [(each, Path(hass.config.path(each["name"]))) for each in record["files"]]
    changes = await hass.async_add_executor_job(
        lambda: [undoing.undone(each, Document.read(path)) for each, path in files]
    )
    reload = await hass.async_add_executor_job(Reload, hass, changes, context)
    stored = []
    for each in record["sources"]:
        if undoing.hashed(now := await async_stored(hass, each["storage"], each["key"])) != each["hash"]:
            raise RefusedError(text("source_changed_since", name=quoted(each["name"])))
        stored.append(StoredChange(each["storage"], each["key"], each["name"], now, each["old"]))
    # The version from before may be one that Home Assistant rejects.
    await _async_write(hass, changes, stored, reload, stop_running=stop_running, must_be_valid=False)
    await store.async_discard(undo_id)


async def _async_write(
    hass: HomeAssistant,
    changes: list[FileChange],
    stored: list[StoredChange],
    reload: Reload,
    *,
    stop_running: bool,
    must_be_valid: bool,
) -> None:
    await reload.async_refuse_unloaded_scripts()
    if not stop_running:
        reload.async_refuse_if_running()

    async def load() -> None:
        await reload.async_load(stop_running=stop_running, must_be_valid=must_be_valid)
        await async_store_all(hass, stored)

    try:
        await async_commit(changes, load)
    except RollbackError as error:
        raise failure("not_taken_back", reason=str(error.__cause__)) from None
    except ReloadError as error:
        await reload.async_load_old()
        raise failure("taken_back", reason=str(error)) from None
    except ServiceValidationError:
        await reload.async_load_old()
        raise


async def async_check_again(hass: HomeAssistant) -> None:
    """Check the home after a write, so that the findings are up to date when the caller hears of it."""
    with suppress(HomeAssistantError):  # The change stands, and a failed check has logged why.
        await async_get_coordinator(hass).async_check()
