"""Serves the card's JavaScript and has every page load it."""

from hashlib import sha256
from pathlib import Path

from aiohttp.web import HTTPFound
from homeassistant.components.frontend import add_extra_js_url
from homeassistant.components.http.server import StaticPathConfig
from homeassistant.core import HomeAssistant

from ..const import DOMAIN
from .resource import LOADER

FOLDER = Path(__file__).with_name("www")


async def async_serve_card(hass: HomeAssistant) -> None:
    """The address changes with the content, so browsers can cache it and never mix two releases."""
    address = f"/{DOMAIN}/card/{await hass.async_add_executor_job(_fingerprint)}"
    await hass.http.async_register_static_paths([StaticPathConfig(address, str(FOLDER), True)])
    add_extra_js_url(hass, f"{address}/register.js")
    hass.http.register_redirect(LOADER, f"{address}/register.js", redirect_exc=HTTPFound)


def _fingerprint() -> str:
    return sha256(b"".join(file.read_bytes() for file in sorted(FOLDER.glob("*.js")))).hexdigest()[:12]
