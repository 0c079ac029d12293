"""Serves the JavaScript, adds the page to the sidebar, and has every dashboard load the card.

A page learns of extra scripts only as it loads, so one that was opened while Home Assistant started would
lack the card. A dashboard resource is stored, so it is there before us. It holds its own code, since no
address of ours answers that early.
"""

from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from aiohttp.web import HTTPFound
from homeassistant.components import frontend
from homeassistant.components.http.server import StaticPathConfig
from homeassistant.components.lovelace.const import LOVELACE_DATA
from homeassistant.components.lovelace.resources import ResourceStorageCollection
from homeassistant.core import HomeAssistant
from homeassistant.helpers.singleton import singleton
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN, NAME

FOLDER = Path(__file__).with_name("www")
LOADER = f"/{DOMAIN}/card.js"
_ADDRESS: HassKey[str] = HassKey(f"{DOMAIN}_files")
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


async def async_set_page(hass: HomeAssistant, *, wanted: bool) -> None:
    """Add the page to the sidebar of administrators, or remove it."""
    if not wanted:
        frontend.async_remove_panel(hass, DOMAIN, warn_if_unknown=False)
        return
    element = {"name": f"{DOMAIN}-page", "module_url": f"{await _async_address(hass)}/page/page.js"}
    frontend.async_register_built_in_panel(
        hass,
        "custom",
        NAME,
        "mdi:sync-alert",
        frontend_url_path=DOMAIN,
        config={"_panel_custom": element | {"embed_iframe": False, "trust_external": False}},
        require_admin=True,
        update=True,
    )


async def async_serve_card(hass: HomeAssistant) -> None:
    """Have every page of the frontend load the card."""
    address = await _async_address(hass)
    frontend.add_extra_js_url(hass, f"{address}/register.js")
    hass.http.register_redirect(LOADER, f"{address}/register.js", redirect_exc=HTTPFound)


@singleton(_ADDRESS, async_=True)
async def _async_address(hass: HomeAssistant) -> str:
    """Serve the files at an address with their hash, so that browsers never mix two releases. Return it."""
    address = f"/{DOMAIN}/card/{await hass.async_add_executor_job(_fingerprint)}"
    await hass.http.async_register_static_paths([StaticPathConfig(address, str(FOLDER), True)])
    return address


def _fingerprint() -> str:
    return sha256(b"".join(file.read_bytes() for file in sorted(FOLDER.rglob("*.js")))).hexdigest()[:12]
