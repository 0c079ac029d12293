"""Create and check automations from another program, over Home Assistant's REST API."""

import asyncio
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, Self

import aiohttp
import yaml

from ..const import DOMAIN
from . import ids
from .draft import Draft, key_that_is_not_text, parse
from .editor_api import EditorApi, loaded_automations
from .exceptions import (
    ClientError,
    InvalidAutomationError,
    MalformedAutomationError,
    NotLoadedError,
    RedeployError,
    ResponseError,
    UnreadableFileError,
)
from .transport import Reply, Transport

# The class for each `error` that the action `create_automation` returns.
_ERRORS: dict[str, type[ClientError]] = {
    "cannot_replace": RedeployError,
    "invalid_automation": InvalidAutomationError,
    "malformed_automation": MalformedAutomationError,
    "not_taken_back": NotLoadedError,
    "taken_back": NotLoadedError,
    "unreadable_file": UnreadableFileError,
}


class HomeAssistantClient:
    """A REST client for an administrator's token. All but `create_automation` need the integration."""

    def __init__(
        self,
        ha_url: str,
        access_token: str,
        session: aiohttp.ClientSession | None = None,
        *,
        timeout: float = 60,
        retry_pauses: tuple[float, ...] = (0.25, 1, 2),
    ) -> None:
        """Set up the client. `timeout` is seconds per request; a failure is retried after each pause."""
        self._transport = Transport(ha_url, access_token, session, timeout, retry_pauses)

    def __repr__(self) -> str:
        """Show the address, but never the token."""
        return f"HomeAssistantClient({str(self._transport.url)!r})"

    async def __aenter__(self) -> Self:
        """Return the client. No connection is opened before the first request."""
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Close the HTTP session, unless the caller passed it in."""
        await self._transport.close()

    async def create_automation(
        self,
        automation_yaml: str | Mapping[str, Any],
        automation_id: str | None = None,
        force_new: bool = True,
    ) -> dict[str, Any]:
        """Save an automation, as a new one if `force_new`, and wait until it loads. Findings never block."""
        draft = await asyncio.to_thread(parse, automation_yaml)
        # The editor's ids are all digits, so a caller's YAML or JSON may have made a number of one.
        automation_id = None if automation_id is None else str(automation_id)
        name = ids.new_id(draft, automation_id) if force_new else ids.given_name(draft, automation_id)
        known = {} if force_new else await loaded_automations(self._transport)
        config_id = name and ids.existing_id(name, known)
        try:
            saved = await self._save_by_action(draft, name, known)
            return saved or await EditorApi(self._transport).save(draft, config_id, known)
        except ClientError as err:
            err.config_id = err.config_id or config_id
            raise

    async def run(self) -> dict[str, Any]:
        """Check all automations now, and return the findings."""
        return await self._action("run", {})

    async def check(
        self, automation_yaml: str | Mapping[str, Any], automation_id: str | None = None
    ) -> dict[str, Any]:
        """Return the findings that saving an automation would add, as a new one or over `automation_id`."""
        draft = await _sendable(await asyncio.to_thread(parse, automation_yaml))
        return await self._action("check", {"automation": draft, "automation_id": automation_id})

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
        self,
        suggestion_id: str,
        automation_id: str | None = None,
        *,
        allow_findings: bool = False,
        stop_running: bool = False,
    ) -> dict[str, Any]:
        """Save a suggestion. Each call makes a new automation, so a lost reply is not retried."""
        data = {
            "suggestion_id": suggestion_id,
            "automation_id": automation_id,
            "allow_findings": allow_findings,
            "stop_running": stop_running or None,
        }
        return await self._action("approve", data, repeatable=False)

    async def _action(self, name: str, data: Mapping[str, Any], *, repeatable: bool = True) -> dict[str, Any]:
        reply = await self._call(name, data, repeatable=repeatable)
        if _is_unknown_action(reply):
            raise ResponseError(f"{DOMAIN}.{name} is not installed, or an argument has the wrong type")
        return _response(reply)

    async def _call(self, name: str, data: Mapping[str, Any], *, repeatable: bool = True) -> Reply:
        given = {key: value for key, value in data.items() if value is not None}
        path = f"services/{DOMAIN}/{name}?return_response"
        return await self._transport.request("POST", path, given, repeatable=repeatable)

    async def _save_by_action(
        self, draft: Draft, name: str | None, known: Mapping[str, str | None]
    ) -> dict[str, Any] | None:
        """Save by id through our action, so a retry cannot duplicate. Return None if it is not installed."""
        fields = {"force_new": False, "allow_findings": True, "stop_running": True, "return_errors": True}
        data = {"automation": await _sendable(draft), "automation_id": name}
        reply = await self._call("create_automation", data | fields)
        if _is_unknown_action(reply):
            return None
        match _response(reply):
            case {"success": False, "error": "not_loaded"}:
                return None
            case {"success": False, "error": str(code), "message": str(message)}:
                raise _ERRORS.get(code, ResponseError)(message)
            case {"id": str(saved), "entity_id": str(entity), "created": bool(is_new), "undo_id": str(undo)}:
                is_new |= reply.repeated and saved not in known.values()
                return ids.created(saved, entity, is_new=is_new) | {"undo_id": undo}
        raise reply.unexpected()


async def _sendable(draft: Draft) -> Draft | str:
    """Return the draft, or its YAML if it has keys that are not strings, which JSON would change."""
    if key_that_is_not_text(draft):
        return await asyncio.to_thread(yaml.safe_dump, draft, allow_unicode=True, sort_keys=False)
    return draft


def _is_unknown_action(reply: Reply) -> bool:
    """Whether the action is unknown. Home Assistant gives the same reply for a field that it rejects."""
    return reply.status == HTTPStatus.BAD_REQUEST and reply.message is None


def _response(reply: Reply) -> dict[str, Any]:
    if not isinstance(response := reply.expect(dict).get("service_response"), dict):
        raise reply.unexpected()
    return response
