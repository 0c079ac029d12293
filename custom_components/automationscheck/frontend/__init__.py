"""Sets up the dashboard card. The frontend is optional, so `card.py` is imported only if it is loaded."""

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.importlib import async_import_module
from homeassistant.setup import async_when_setup

_CARD = f"{__name__}.card"


@callback
def async_setup_card(hass: HomeAssistant) -> None:
    """Serve the card as soon as the frontend is set up."""
    async_when_setup(hass, "frontend", _async_serve)


async def _async_serve(hass: HomeAssistant, _: str) -> None:
    await (await async_import_module(hass, _CARD)).async_serve_card(hass)


async def async_keep_resource(hass: HomeAssistant, *, wanted: bool) -> None:
    """Add or remove the card's dashboard resource, where there are dashboards."""
    if "lovelace" in hass.config.components:
        await (await async_import_module(hass, _CARD)).async_set_resource(hass, wanted=wanted)
