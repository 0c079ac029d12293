"""Sets up the page and the card. The frontend is optional, so `serving.py` is imported on demand."""

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.importlib import async_import_module
from homeassistant.setup import async_when_setup

_SERVING = f"{__name__}.serving"


@callback
def async_setup_card(hass: HomeAssistant) -> None:
    """Serve the JavaScript as soon as the frontend is set up."""
    async_when_setup(hass, "frontend", _async_serve)


async def _async_serve(hass: HomeAssistant, _: str) -> None:
    await (await async_import_module(hass, _SERVING)).async_serve_card(hass)


async def async_keep_resource(hass: HomeAssistant, *, wanted: bool) -> None:
    """Add or remove the card's dashboard resource, where there are dashboards."""
    if "lovelace" in hass.config.components:
        await (await async_import_module(hass, _SERVING)).async_set_resource(hass, wanted=wanted)


async def async_keep_page(hass: HomeAssistant, *, wanted: bool) -> None:
    """Add the page to the sidebar or remove it, where there is a frontend."""
    if "frontend" in hass.config.components:
        await (await async_import_module(hass, _SERVING)).async_set_page(hass, wanted=wanted)
