"""Create and check automations from another program, over Home Assistant's REST API."""

import asyncio
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, Self
from urllib.parse import quote

import aiohttp
import yaml

from ..const import DOMAIN
from . import ids
from .draft import Draft, key_that_is_not_text, parse
from .exceptions import (
    NOT_INCLUDED,
    WRONG_TYPE_OR_SIZE,
    ClientError,
    InvalidAutomationError,
    InvalidYamlError,
    MalformedAutomationError,
    RedeployError,
    ResponseError,
    UnreadableFileError,
    not_loaded,
    reload_failed,
)
from .paths import place, walk
from .transport import Transport

# Someone else's reload can remove the entity for a moment.
_LOOK_AGAIN_AFTER = (0.0, 0.2, 0.5)
# A duration of so many days overflows.
_HUGE = 1e9


class HomeAssistantClient:
    """Needs an administrator's token. All but `create_automation` also need the integration."""

    def __init__(
        self,
        ha_url: str,
        access_token: str,
        session: aiohttp.ClientSession | None = None,
        *,
        timeout: float = 60,
        retry_pauses: tuple[float, ...] = (0.25, 1, 2),
    ) -> None:
        """`timeout` is in seconds for each request; a failed one is repeated after each of the pauses."""
        self._transport = Transport(ha_url, access_token, session, timeout, retry_pauses)

    def __repr__(self) -> str:
        """Without the token."""
        return f"HomeAssistantClient({str(self._transport.url)!r})"

    async def __aenter__(self) -> Self:
        """Nothing is opened before the first request."""
        return self

    async def __aexit__(self, *_: object) -> None:
        """Close."""
        await self.close()

    async def close(self) -> None:
        """Close the session, unless it is the caller's."""
        await self._transport.close()

    async def create_automation(
        self,
        automation_yaml: str | Mapping[str, Any],
        automation_id: str | None = None,
        force_new: bool = True,
    ) -> dict[str, Any]:
        """Save as the editor does, under a new id or else in place, and wait until it has loaded."""
        draft = await asyncio.to_thread(parse, automation_yaml)
        if path := key_that_is_not_text(draft):
            raise InvalidYamlError(
                f"The key {path[-1]} in {place(path[:-1])} is not text, and the editor's API would make it "
                "text. Put quotes round it, or use the create_automation action"
            )
        # The editor's ids are all digits, so a caller's YAML or JSON may have made a number of one.
        automation_id = None if automation_id is None else str(automation_id)
        if force_new:
            config_id, previous = ids.new_id(draft, automation_id), None
        else:
            known = await self._automations()
            config_id = ids.existing_id(draft, automation_id, known)
            if {"{", "}"} & set(config_id):
                raise RedeployError("The editor's API takes no id with a brace in it; use the action")
            previous = await self._stored(config_id)
            if previous is None and config_id in known.values():
                raise ids.stored_elsewhere(config_id)
        try:
            await self._store(config_id, draft)
            return ids.created(
                config_id, await self._load_or_undo(config_id, previous), is_new=previous is None
            )
        except ClientError as err:
            err.config_id = config_id
            raise

    async def run(self) -> dict[str, Any]:
        """Check all automations now."""
        return await self._action("run", {})

    async def check(
        self, automation_yaml: str | Mapping[str, Any], automation_id: str | None = None
    ) -> dict[str, Any]:
        """The findings that saving this would add, as a new automation or over `automation_id`."""
        draft = await asyncio.to_thread(parse, automation_yaml)
        sent: Draft | str = draft
        if key_that_is_not_text(draft):
            sent = await asyncio.to_thread(yaml.safe_dump, draft, allow_unicode=True, sort_keys=False)
        return await self._action("check", {"automation": sent, "automation_id": automation_id})

    async def suggest(
        self,
        raw_config: Mapping[str, Any] | None = None,
        *,
        request: str | None = None,
        ai_task_entity: str | None = None,
        auxiliary_config: str | Mapping[str, Any] | None = None,
        output_format: str | None = None,
    ) -> dict[str, Any]:
        """Turn phrases or one sentence into an automation, without saving it."""
        data = {
            "raw_config": raw_config,
            "request": request,
            "ai_task_entity": ai_task_entity,
            "auxiliary_config": auxiliary_config,
            "output_format": output_format,
        }
        return await self._action("suggest", data, repeatable=False)

    async def approve(
        self, suggestion_id: str, automation_id: str | None = None, *, allow_findings: bool = False
    ) -> dict[str, Any]:
        """Save a suggestion. Each call makes a new automation, so a lost reply is not retried."""
        data = {
            "suggestion_id": suggestion_id,
            "automation_id": automation_id,
            "allow_findings": allow_findings,
        }
        return await self._action("approve", data, repeatable=False)

    async def _action(self, name: str, data: Mapping[str, Any], *, repeatable: bool = True) -> dict[str, Any]:
        given = {key: value for key, value in data.items() if value is not None}
        path = f"services/{DOMAIN}/{name}?return_response"
        reply = await self._transport.request("POST", path, given, repeatable=repeatable)
        if reply.status == HTTPStatus.BAD_REQUEST and reply.message is None:
            raise ResponseError(f"{DOMAIN}.{name} is not installed, or an argument has the wrong type")
        if not isinstance(response := reply.expect(dict).get("service_response"), dict):
            raise reply.unexpected()
        return response

    async def _automations(self) -> dict[str, str | None]:
        """The config id of each loaded automation. A restored state is that of a deleted one."""
        reply = await self._transport.request("GET", "states")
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

    async def _stored(self, config_id: str) -> Draft | None:
        reply = await self._transport.request("GET", _path(config_id))
        if reply.status == HTTPStatus.INTERNAL_SERVER_ERROR:
            raise UnreadableFileError
        if reply.status == HTTPStatus.NOT_FOUND and reply.message:
            return None
        # Taking a save back stores this, so it must be the automation that was asked for.
        if reply.expect(dict).get("id") != config_id:
            raise reply.unexpected()
        return reply.expect(dict)

    async def _store(self, config_id: str, draft: Draft) -> None:
        """An upsert, so a retry cannot duplicate."""
        reply = await self._transport.request("POST", _path(config_id), ids.without_id(draft))
        if reply.status == HTTPStatus.BAD_REQUEST and reply.message:
            raise InvalidAutomationError(reply.message)
        if reply.status == HTTPStatus.NOT_FOUND:
            raise ResponseError("There is no automation editor here: the config integration is not loaded")
        if reply.status == HTTPStatus.INTERNAL_SERVER_ERROR:
            await self._stored(config_id)  # Tells an unreadable file from any other fault.
            raise await self._why_it_crashed(draft)
        if not reply.done:
            raise reply.unexpected()

    async def _why_it_crashed(self, draft: Draft) -> ResponseError:
        """The editor gives no reason when its validation crashes. Our own action finds the place."""
        path = f"services/{DOMAIN}/check?return_response"
        reply = await self._transport.request("POST", path, {"automation": draft})
        if reply.message and WRONG_TYPE_OR_SIZE in reply.message:
            return MalformedAutomationError(reply.message)
        huge = [
            place(at) for at, value in walk(draft) if isinstance(value, int | float) and abs(value) >= _HUGE
        ]
        return ResponseError(
            "Home Assistant failed to save it (HTTP 500), as it does for some malformed automations; "
            "its log has the cause"
            + (f". The number in {' or '.join(huge)} may be too large" if huge else "")
        )

    async def _load_or_undo(self, config_id: str, previous: Draft | None) -> str:
        # The editor's own reload is not awaited. After this one, the entity is the new version.
        reload = await self._transport.request("POST", "services/automation/reload", {"id": config_id})
        if reload.status == HTTPStatus.OK:
            reload.expect(list)
            for pause in _LOOK_AGAIN_AFTER:
                await asyncio.sleep(pause)
                for entity_id, loaded in (await self._automations()).items():
                    if loaded == config_id:
                        return entity_id
            reason = NOT_INCLUDED
        elif reload.status == HTTPStatus.BAD_REQUEST and reload.message is None:
            reason = NOT_INCLUDED  # There is no such action.
        else:
            reason = reload_failed(reload.message or "")
        raise not_loaded(reason, taken_back=await self._undo(config_id, previous))

    async def _undo(self, config_id: str, previous: Draft | None) -> bool:
        """Whether it worked. The editor refuses to store an earlier version that is not valid."""
        if previous is not None:
            try:
                return (
                    await self._transport.request("POST", _path(config_id), ids.without_id(previous))
                ).done
            except RecursionError:
                # Python reads more deeply nested JSON than it writes.
                return False
        reply = await self._transport.request("DELETE", _path(config_id))
        # A retry after a lost reply finds it gone.
        return reply.done or (reply.status == HTTPStatus.BAD_REQUEST and reply.message is not None)


def _path(config_id: str) -> str:
    return f"config/automation/config/{quote(config_id, safe='', errors='replace')}"
