"""Registers the operations as websocket commands, and the two commands that only the card needs."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from homeassistant.components.websocket_api import async_register_command
from homeassistant.components.websocket_api.connection import ActiveConnection
from homeassistant.components.websocket_api.const import WebSocketCommandHandler
from homeassistant.components.websocket_api.decorators import async_response, require_admin, websocket_command
from homeassistant.config_entries import SIGNAL_CONFIG_ENTRY_CHANGED, ConfigEntry, ConfigEntryChange
from homeassistant.core import HomeAssistant, ServiceCall, callback
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.typing import VolDictType
import probatio

from ..const import DOMAIN
from ..errors import async_worded
from ..runtime.publisher import SIGNAL_UPDATED
from . import card_replies
from .operations import OPERATIONS, Operation
from .simulation import progress_listener


@callback
def async_register_commands(hass: HomeAssistant) -> None:
    """Register the websocket commands. All but `texts` are for administrators."""
    for command in (_texts, _subscribe, *map(_command, OPERATIONS)):
        async_register_command(hass, command)


def _command(operation: Operation) -> WebSocketCommandHandler:
    command_type: VolDictType = {probatio.Required("type"): f"{DOMAIN}/{operation.name}"}
    progress: VolDictType = {probatio.Optional("progress"): bool} if operation.is_long else {}

    @require_admin
    @websocket_command({**command_type, **operation.fields, **operation.card_fields, **progress})
    @async_response
    async def handle(hass: HomeAssistant, connection: ActiveConnection, msg: dict[str, Any]) -> None:
        call = ServiceCall(hass, DOMAIN, operation.name, msg, connection.context(msg), return_response=True)
        if operation.is_long:
            await _async_long(hass, connection, msg, partial(operation.handler, call))
            return
        try:
            connection.send_result(msg["id"], await (operation.card_handler or operation.handler)(call))
        except ServiceValidationError as error:
            code = "not_found" if error.translation_key == "unknown_finding" else "home_assistant_error"
            connection.send_error(
                msg["id"],
                code,
                await async_worded(hass, error),
                error.translation_key,
                error.translation_domain,
                error.translation_placeholders,
            )

    return handle


async def _async_long(
    hass: HomeAssistant, connection: ActiveConnection, msg: dict[str, Any], work: Callable[[], Awaitable[Any]]
) -> None:
    """Do work that ends when its caller unsubscribes or leaves. With `progress`, it answers in events."""
    task, send = asyncio.current_task(), partial(connection.send_event, msg["id"])
    assert task
    connection.subscriptions[msg["id"]] = task.cancel
    if not msg.get("progress"):
        try:
            connection.send_result(msg["id"], await work())
        finally:
            connection.subscriptions.pop(msg["id"], None)
        return
    connection.send_result(msg["id"])
    progress_listener.set(lambda done: send({"progress": done}))
    try:
        send({"result": await work()})
    except HomeAssistantError as error:
        send({"error": await async_worded(hass, error)})


@websocket_command({probatio.Required("type"): f"{DOMAIN}/texts"})
@async_response
async def _texts(hass: HomeAssistant, connection: ActiveConnection, msg: dict[str, Any]) -> None:
    texts = await hass.async_add_executor_job(card_replies.texts, hass.config.language)
    connection.send_result(msg["id"], texts)


@require_admin
@websocket_command({probatio.Required("type"): f"{DOMAIN}/subscribe"})
@callback
def _subscribe(hass: HomeAssistant, connection: ActiveConnection, msg: dict[str, Any]) -> None:
    """Subscribe the card to changes. The events are empty, so that an open card costs next to nothing."""

    @callback
    def changed() -> None:
        connection.send_event(msg["id"], {})

    @callback
    def entry_changed(_: ConfigEntryChange, entry: ConfigEntry) -> None:
        if entry.domain == DOMAIN:
            changed()

    stops = (
        async_dispatcher_connect(hass, SIGNAL_UPDATED, changed),
        async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, entry_changed),
    )
    connection.subscriptions[msg["id"]] = lambda: [stop() for stop in stops]
    connection.send_result(msg["id"])
