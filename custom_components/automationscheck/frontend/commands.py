"""The card's websocket commands. Those that describe the configuration are for administrators."""

from importlib.util import resolve_name
from typing import Any

from homeassistant.components.websocket_api import async_register_command
from homeassistant.components.websocket_api.connection import ActiveConnection
from homeassistant.components.websocket_api.decorators import async_response, require_admin, websocket_command
from homeassistant.config_entries import SIGNAL_CONFIG_ENTRY_CHANGED, ConfigEntry, ConfigEntryChange
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.importlib import async_import_module
import probatio

from ..const import DOMAIN
from ..coordinator import SIGNAL_UPDATED, async_get_coordinator
from ..editing.undo_store import undo_store
from ..errors import refusal
from . import replies


@callback
def async_register_commands(hass: HomeAssistant) -> None:
    """Register the commands."""
    for command in (_texts, _subscribe, _overview, _finding, _ignore, _explain, _why):
        async_register_command(hass, command)


@websocket_command({probatio.Required("type"): f"{DOMAIN}/texts"})
@async_response
async def _texts(hass: HomeAssistant, connection: ActiveConnection, msg: dict[str, Any]) -> None:
    connection.send_result(msg["id"], await hass.async_add_executor_job(replies.texts, hass.config.language))


@require_admin
@websocket_command({probatio.Required("type"): f"{DOMAIN}/subscribe"})
@callback
def _subscribe(hass: HomeAssistant, connection: ActiveConnection, msg: dict[str, Any]) -> None:
    """An event says only that something changed, so an open card costs the event loop next to nothing."""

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


@require_admin
@websocket_command({probatio.Required("type"): f"{DOMAIN}/overview"})
@async_response
async def _overview(hass: HomeAssistant, connection: ActiveConnection, msg: dict[str, Any]) -> None:
    """Having nothing to show yet is a status, not an error: Home Assistant would log an error."""
    if not hass.config_entries.async_loaded_entries(DOMAIN):
        connection.send_result(msg["id"], {"status": "stopped"})
        return
    coordinator = async_get_coordinator(hass)
    report, checked_at = coordinator.report, coordinator.checked_at
    reply: dict[str, Any] = {"status": "waiting", "failed": coordinator.last_failure is not None}
    if report and checked_at:
        reply |= {
            "status": "ready",
            "last_check": checked_at.isoformat(),
            "show_notes": coordinator.show_notes,
            "undos": [
                {"id": each["id"], "title": each["title"]} for each in await undo_store(hass).async_records()
            ][::-1],
        }
        reply |= await hass.async_add_executor_job(replies.overview, report, coordinator.ignored)
    connection.send_result(msg["id"], reply)


@require_admin
@websocket_command({probatio.Required("type"): f"{DOMAIN}/finding", probatio.Required("finding_id"): str})
@async_response
async def _finding(hass: HomeAssistant, connection: ActiveConnection, msg: dict[str, Any]) -> None:
    if reply := await _async_details(hass, connection, msg):
        connection.send_result(msg["id"], reply)


@require_admin
@websocket_command(
    {
        probatio.Required("type"): f"{DOMAIN}/ignore",
        probatio.Required("finding_id"): str,
        probatio.Required("ignore"): bool,
    }
)
@async_response
async def _ignore(hass: HomeAssistant, connection: ActiveConnection, msg: dict[str, Any]) -> None:
    if await _async_details(hass, connection, msg):
        async_get_coordinator(hass).async_ignore(msg["finding_id"], msg["ignore"])
        connection.send_result(msg["id"])


@require_admin
@websocket_command(
    {
        probatio.Required("type"): f"{DOMAIN}/explain",
        probatio.Required("entity_id"): cv.entity_id,
        probatio.Optional("disabled", default=False): bool,
    }
)
@async_response
async def _explain(hass: HomeAssistant, connection: ActiveConnection, msg: dict[str, Any]) -> None:
    coordinator = async_get_coordinator(hass)
    if coordinator.report is None:
        raise refusal("not_started")
    home, with_disabled = (
        await coordinator.worker.async_home(),
        msg["disabled"] or coordinator.include_disabled,
    )
    reply = await coordinator.worker.async_run(
        lambda bench: bench.explain(home, msg["entity_id"]).for_card(with_disabled=with_disabled)
    )
    connection.send_result(msg["id"], reply)


@require_admin
@websocket_command({probatio.Required("type"): f"{DOMAIN}/why", probatio.Required("entity_id"): cv.entity_id})
@async_response
async def _why(hass: HomeAssistant, connection: ActiveConnection, msg: dict[str, Any]) -> None:
    asking = await async_import_module(hass, resolve_name("..why.asking", __package__))
    connection.send_result(msg["id"], await asking.async_why(hass, msg["entity_id"], links=True))


async def _async_details(
    hass: HomeAssistant, connection: ActiveConnection, msg: dict[str, Any]
) -> dict[str, Any] | None:
    """The finding that a message names. If there is none, the message is answered."""
    report = async_get_coordinator(hass).report
    reply = await hass.async_add_executor_job(replies.details, report, msg["finding_id"]) if report else None
    if reply is None:
        connection.send_error(msg["id"], "not_found", "This finding is gone.")
    return reply
