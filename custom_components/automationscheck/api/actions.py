"""Registers the operations as actions. All are for administrators, since they describe the configuration."""

from functools import partial

from homeassistant.core import HomeAssistant, ServiceCall, ServiceResponse, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.service import async_register_admin_service
import probatio

from ..const import DOMAIN
from ..coordinator import async_get_coordinator
from .operations import OPERATIONS, Handler


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register an administrator-only action for each operation that is offered as an action."""
    for each in OPERATIONS:
        if each.response:
            handler, schema = partial(_async_handle, each.handler), probatio.Schema(each.fields)
            async_register_admin_service(hass, DOMAIN, each.name, handler, schema, each.response)


async def _async_handle(handler: Handler, call: ServiceCall) -> ServiceResponse:
    try:
        async_get_coordinator(call.hass)
        response = await handler(call)
    except HomeAssistantError as error:
        # Over REST an error has only its message, from which a program cannot tell its kind.
        if not (call.data.get("return_errors") and call.return_response):
            raise
        return {"success": False, "error": error.translation_key, "message": str(error)}
    return response if call.return_response else None
