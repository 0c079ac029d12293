"""Registers the operations as websocket commands, and the two commands that only the card needs."""

from typing import Any

from homeassistant.components.websocket_api import async_register_command
from homeassistant.components.websocket_api.connection import ActiveConnection
from homeassistant.components.websocket_api.const import WebSocketCommandHandler
from homeassistant.components.websocket_api.decorators import async_response, require_admin, websocket_command
from homeassistant.config_entries import SIGNAL_CONFIG_ENTRY_CHANGED, ConfigEntry, ConfigEntryChange
from homeassistant.core import HomeAssistant, ServiceCall, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.typing import VolDictType
import probatio

from ..const import DOMAIN
from ..runtime.publisher import SIGNAL_UPDATED
from . import card_replies
from .operations import OPERATIONS, Operation


@callback
def async_register_commands(hass: HomeAssistant) -> None:
    """Register the websocket commands. All but `texts` are for administrators."""
    for command in (_texts, _subscribe, *map(_command, OPERATIONS)):
        async_register_command(hass, command)


def _command(operation: Operation) -> WebSocketCommandHandler:
    command_type: VolDictType = {probatio.Required("type"): f"{DOMAIN}/{operation.name}"}

    @require_admin
    @websocket_command({**command_type, **operation.fields, **operation.card_fields})
    @async_response
    async def handle(hass: HomeAssistant, connection: ActiveConnection, msg: dict[str, Any]) -> None:
        call = ServiceCall(hass, DOMAIN, operation.name, msg, connection.context(msg), return_response=True)
        try:
            connection.send_result(msg["id"], await (operation.card_handler or operation.handler)(call))
        except ServiceValidationError as error:
            if error.translation_key != "unknown_finding":
                raise
            connection.send_error(msg["id"], "not_found", str(error))

    return handle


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
