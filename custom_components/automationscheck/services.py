"""The actions. All are for administrators, since findings describe the configuration."""

from homeassistant.core import HomeAssistant, ServiceCall, ServiceResponse, SupportsResponse, callback
from homeassistant.helpers.service import async_register_admin_service

from .const import DOMAIN
from .coordinator import async_get_coordinator


@callback
def async_setup_services(hass: HomeAssistant) -> None:
    """Register the actions."""
    async_register_admin_service(hass, DOMAIN, "run", _async_run, supports_response=SupportsResponse.OPTIONAL)


async def _async_run(call: ServiceCall) -> ServiceResponse:
    coordinator = async_get_coordinator(call.hass)
    await coordinator.async_check()
    return await coordinator.async_response() if call.return_response else None
