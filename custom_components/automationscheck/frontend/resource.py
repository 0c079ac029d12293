"""Lets a dashboard that was opened while Home Assistant started get the card once it is served.

A page learns of extra scripts only as it loads. A dashboard resource is stored, so it is there before us.
It holds its own code, since no address of ours answers that early.
"""

from urllib.parse import quote

from homeassistant.components.lovelace.const import LOVELACE_DATA
from homeassistant.components.lovelace.resources import ResourceStorageCollection
from homeassistant.core import HomeAssistant

from ..const import DOMAIN

LOADER = f"/{DOMAIN}/card.js"
# For ten minutes. A browser never tries the address of a failed import again, so each has a number.
_CODE = (
    f"/*{DOMAIN}-card*/const t=n=>import(`${{location.origin}}{LOADER}?${{n}}`)"
    ".catch(()=>n<200&&setTimeout(t,3000,n+1));t(0)"
)
_URL = f"data:text/javascript,{quote(_CODE, safe='/*=>(){}$`.,;+<&')}"


async def async_set_resource(hass: HomeAssistant, *, wanted: bool) -> None:
    """Resources that are kept in YAML are the user's own."""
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
