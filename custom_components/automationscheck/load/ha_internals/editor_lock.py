"""The lock of Home Assistant's automation and script editors, which nothing public gives.

Without it, a save in the editor at the same moment as ours is lost.
`tests/create/test_editor.py` fails when a release changes what is used here.
"""

import asyncio
from inspect import getclosurevars

from homeassistant.core import HomeAssistant

_ROUTE = "/api/config/{domain}/config/{{config_key}}"


def editor_lock(hass: HomeAssistant, domain: str) -> asyncio.Lock | None:
    """Home Assistant keeps the view, and so its lock, only in the closure of its route's handler."""
    if "config" not in hass.config.components:
        return None
    path = _ROUTE.format(domain=domain)
    for route in hass.http.app.router.routes():
        if route.method == "POST" and route.resource and route.resource.canonical == path:
            return getattr(getclosurevars(route.handler).nonlocals.get("view"), "mutation_lock", None)
    return None
