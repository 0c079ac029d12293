"""Saves an automation through the editor's API, for a Home Assistant without the integration."""

import asyncio
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from ..engine.config.walk import path_text, walk
from . import ids
from .draft import Draft, key_that_is_not_text
from .exceptions import (
    NOT_INCLUDED,
    ClientError,
    InvalidAutomationError,
    InvalidYamlError,
    NotLoadedError,
    RedeployError,
    ResponseError,
    UnreadableFileError,
    reload_failed,
)
from .transport import Transport

# Someone else's reload can remove the entity for a moment.
_LOOK_AGAIN_AFTER = (0.0, 0.2, 0.5)
# A duration of so many days overflows.
_HUGE = 1e9
# Home Assistant's own message could quote the file, so it is left out.
_UNREADABLE = (
    "Home Assistant's editor cannot read automations.yaml, so nothing was saved. "
    "It must be a valid YAML list of automations with no !secret in it"
)


class EditorApi:
    """Saves automations through the editor's REST API. Each save rewrites all of `automations.yaml`."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def save(self, draft: Draft, config_id: str | None, known: dict[str, str | None]) -> dict[str, Any]:
        """Save a draft under `config_id`, or else under an id from its alias, and wait until it loads."""
        if path := key_that_is_not_text(draft):
            raise InvalidYamlError(
                f"The key {path[-1]} in {path_text(path[:-1])} is not text, and the editor's API "
                "would make it text. Put quotes round it, or install the integration"
            )
        if config_id is None:
            stored = {each: await self._stored(each) for each in ids.alias_ids(draft)}
            aliases = {key: each.get("alias") for key, each in stored.items() if each}
            config_id = ids.id_for_alias(draft, aliases)
        if {"{", "}"} & set(config_id):
            raise RedeployError("The editor's API takes no id with a brace in it; install the integration")
        previous = await self._stored(config_id)
        if previous is None and config_id in known.values():
            raise ids.stored_elsewhere(config_id)
        try:
            await self._store(config_id, draft)
            entity_id = await self._load_or_undo(config_id, previous)
            return ids.created(config_id, entity_id, is_new=previous is None)
        except ClientError as err:
            err.config_id = config_id
            raise

    async def _stored(self, config_id: str) -> Draft | None:
        reply = await self._transport.request("GET", _path(config_id))
        if reply.status == HTTPStatus.INTERNAL_SERVER_ERROR:
            raise UnreadableFileError(_UNREADABLE)
        if reply.status == HTTPStatus.NOT_FOUND and reply.message:
            return None
        # Taking a save back stores this, so it must be the automation that was asked for.
        if reply.expect(dict).get("id") != config_id:
            raise reply.unexpected()
        return reply.expect(dict)

    async def _store(self, config_id: str, draft: Draft) -> None:
        """Create or replace the automation with this id, so that a retry cannot duplicate it."""
        reply = await self._transport.request("POST", _path(config_id), ids.without_id(draft))
        if reply.status == HTTPStatus.BAD_REQUEST and reply.message:
            raise InvalidAutomationError(reply.message)
        if reply.status == HTTPStatus.NOT_FOUND:
            raise ResponseError("There is no automation editor here: the config integration is not loaded")
        if reply.status == HTTPStatus.INTERNAL_SERVER_ERROR:
            await self._stored(config_id)  # Tells an unreadable file from any other fault.
            raise _crash(draft)
        if not reply.done:
            raise reply.unexpected()

    async def _load_or_undo(self, config_id: str, previous: Draft | None) -> str:
        # The editor's own reload is not awaited. After this one, the entity is the new version.
        reload = await self._transport.request("POST", "services/automation/reload", {"id": config_id})
        if reload.status == HTTPStatus.OK:
            reload.expect(list)
            for pause in _LOOK_AGAIN_AFTER:
                await asyncio.sleep(pause)
                for entity_id, loaded in (await loaded_automations(self._transport)).items():
                    if loaded == config_id:
                        return entity_id
            reason = NOT_INCLUDED
        elif reload.status == HTTPStatus.BAD_REQUEST and reload.message is None:
            reason = NOT_INCLUDED  # There is no such action.
        else:
            reason = reload_failed(reload.message or "")
        if await self._undo(config_id, previous):
            outcome = "so the save was taken back"
        else:
            outcome = "and the save could not be taken back, so it may still be in automations.yaml"
        raise NotLoadedError(f"Home Assistant did not load the saved automation, {outcome}. {reason}")

    async def _undo(self, config_id: str, previous: Draft | None) -> bool:
        """Undo a save, and return whether that worked. The editor refuses an invalid earlier version."""
        if previous is not None:
            try:
                reply = await self._transport.request("POST", _path(config_id), ids.without_id(previous))
                return reply.done
            except RecursionError:
                # Python reads more deeply nested JSON than it writes.
                return False
        reply = await self._transport.request("DELETE", _path(config_id))
        # A retry after a lost reply finds it gone.
        return reply.done or (reply.status == HTTPStatus.BAD_REQUEST and reply.message is not None)


def _path(config_id: str) -> str:
    return f"config/automation/config/{quote(config_id, safe='', errors='replace')}"


def _crash(draft: Draft) -> ResponseError:
    """Return the error for a crash of the editor's validation, for which the editor gives no reason."""
    numbers = ((keys, value) for keys, value in walk(draft) if isinstance(value, int | float))
    huge = [path_text(keys) for keys, value in numbers if abs(value) >= _HUGE]
    return ResponseError(
        "Home Assistant failed to save it (HTTP 500), as it does for some malformed automations; "
        "its log has the cause" + (f". The number in {' or '.join(huge)} may be too large" if huge else "")
    )


async def loaded_automations(transport: Transport) -> dict[str, str | None]:
    """Return the config id of each loaded automation by entity id. Restored states are of deleted ones."""
    reply = await transport.request("GET", "states")
    known: dict[str, str | None] = {}
    for state in reply.expect(list):
        match state:
            case {"entity_id": str(entity_id), "attributes": dict(attributes)}:
                if entity_id.startswith(ids.PREFIX) and not attributes.get("restored"):
                    config_id = attributes.get("id")
                    known[entity_id] = config_id if isinstance(config_id, str) else None
            case _:
                raise reply.unexpected()
    return known
