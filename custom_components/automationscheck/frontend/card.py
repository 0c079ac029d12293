"""Serves the card's JavaScript, and has every page and dashboard load it.

A page learns of extra scripts only as it loads, so one that was opened while Home Assistant started would
lack the card. A dashboard resource is stored, so it is there before us. It holds its own code, since no
address of ours answers that early.
"""

from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from aiohttp.web import HTTPFound
from homeassistant.components.frontend import add_extra_js_url
from homeassistant.components.http.server import StaticPathConfig
from homeassistant.components.lovelace.const import LOVELACE_DATA
from homeassistant.components.lovelace.resources import ResourceStorageCollection
from homeassistant.core import HomeAssistant

from ..const import DOMAIN

FOLDER = Path(__file__).with_name("www")
LOADER = f"/{DOMAIN}/card.js"
# Retries the import for ten minutes. A browser never retries a failed address, so each try has a number.
_CODE = (
    f"/*{DOMAIN}-card*/const t=n=>import(`${{location.origin}}{LOADER}?${{n}}`)"
    ".catch(()=>n<200&&setTimeout(t,3000,n+1));t(0)"
)
_URL = f"data:text/javascript,{quote(_CODE, safe='/*=>(){}$`.,;+<&')}"


async def async_set_resource(hass: HomeAssistant, *, wanted: bool) -> None:
    """Add or remove the card's dashboard resource. Resources that the user keeps in YAML are left alone."""
    resources = hass.data[LOVELACE_DATA].resources if LOVELACE_DATA in hass.data else None
    if not isinstance(resources, ResourceStorageCollection):
        return
    await resources.async_get_info()  # This loads them.
    ours = [each for each in resources.async_items() if each["url"].startswith(_URL[: _URL.index("*/")])]
    if wanted and [each["url"] for each in ours] == [_URL]:
        return
    for each in ours:
        await resources.async_delete_item(each["id"])
    if wanted:
        await resources.async_create_item({"res_type": "module", "url": _URL})


async def async_serve_card(hass: HomeAssistant) -> None:
    """Serve the card's files at an address with their hash, so that browsers never mix two releases."""
    address = f"/{DOMAIN}/card/{await hass.async_add_executor_job(_fingerprint)}"
    await hass.http.async_register_static_paths([StaticPathConfig(address, str(FOLDER), True)])
    add_extra_js_url(hass, f"{address}/register.js")
    hass.http.register_redirect(LOADER, f"{address}/register.js", redirect_exc=HTTPFound)


def _fingerprint() -> str:
    return sha256(b"".join(file.read_bytes() for file in sorted(FOLDER.glob("*.js")))).hexdigest()[:12]
