"""The dashboard card: its files, and the websocket commands behind it."""

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.importlib import async_import_module
from homeassistant.setup import async_when_setup

from .commands import async_register_commands


@callback
def async_setup_card(hass: HomeAssistant) -> None:
    """The frontend is no dependency, so that checking works without one."""
    async_register_commands(hass)
    async_when_setup(hass, "frontend", _async_serve)


async def _async_serve(hass: HomeAssistant, _: str) -> None:
    await async_import_module(hass, f"{__name__}.files")
    from .files import async_serve_card

    await async_serve_card(hass)


async def async_keep_resource(hass: HomeAssistant, *, wanted: bool) -> None:
    """Add or remove the card's dashboard resource, where there are dashboards."""
    if "lovelace" in hass.config.components:
        await async_import_module(hass, f"{__name__}.resource")
        from .resource import async_set_resource

        await async_set_resource(hass, wanted=wanted)
