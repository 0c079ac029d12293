"""The demo's configuration folder: the example home, the integration, a dashboard, areas and one user."""

import json
from pathlib import Path
import shutil
import time
from typing import Any

from demo_history import async_record_a_week
from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.auth.const import GROUP_ID_ADMIN
from homeassistant.auth.providers.homeassistant import async_get_provider
from homeassistant.helpers import area_registry as ar, entity_registry as er
from homeassistant.util.yaml import dump

DOMAIN = "automationscheck"
DASHBOARD = "automationscheck-demo"
HOST = "127.0.0.1"
USERNAME = "demo"

_ROOT = Path(__file__).resolve().parents[2]
_VIEW = {
    "type": "sections",
    "title": "Demo",
    "sections": [{"type": "grid", "cards": [{"type": f"custom:{DOMAIN}-card"}]}],
}
_ROOMS = {
    "Hall": ("front_door", "hall_light", "porch_light", "stairs_light"),
    "Living room": ("living_room_lamp", "reading_lamp", "television", "heating", "airing", "window_opener"),
    "Office": ("office_window", "office_heater"),
    "Garden": ("garden_valve", "garden_pump", "garage_door", "garage_light"),
}
_ROOMS_VIEW = {
    "title": "Rooms",
    "cards": [
        {"type": "entities", "title": room, "entities": [f"input_boolean.{each}" for each in helpers]}
        for room, helpers in _ROOMS.items()
    ],
}
_PACKAGE = {
    "recorder": {"auto_purge": False},
    "input_boolean": {"christmas_tree": {"name": "Christmas tree", "icon": "mdi:pine-tree"}},
    "script": {
        "party": {"alias": "Party", "sequence": [{"action": "scene.turn_on", "entity_id": "scene.welcome"}]}
    },
}
_UNUSED = ("input_boolean.christmas_tree", "script.party")
_YEAR = 365 * 86_400
_LISTING = {"id": "demo", "url_path": DASHBOARD, "title": "Demo", "icon": "mdi:sync-alert", "mode": "storage"}


def lay_out(folder: Path, port: int) -> None:
    """Copy the files, and store what onboarding would have."""
    shutil.copytree(_ROOT / "examples/home", folder, dirs_exist_ok=True)
    shutil.copytree(_ROOT / "custom_components" / DOMAIN, folder / "custom_components" / DOMAIN)
    (folder / ".storage").mkdir(exist_ok=True)
    (folder / "packages/demo.yaml").write_text(dump(_PACKAGE), encoding="utf-8")
    for key, version, data in (
        ("onboarding", 4, {"done": ["user", "core_config", "analytics", "integration"]}),
        # Under `http:` in YAML these would hold for only five minutes.
        ("http", 1, {"server_host": [HOST], "server_port": port}),
        ("lovelace_dashboards", 1, {"items": [_LISTING | {"show_in_sidebar": True, "require_admin": False}]}),
        ("lovelace.demo", 1, {"config": {"views": [_VIEW, _ROOMS_VIEW]}}),
        (f"{DOMAIN}.usage", 1, {"known_since": dict.fromkeys(_UNUSED, time.time() - _YEAR), "changed": {}}),
    ):
        stored = {"version": version, "key": key, "data": data}
        (folder / ".storage" / key).write_text(json.dumps(stored), encoding="utf-8")


def rules(folder: Path) -> list[dict[str, Any]]:
    """Return the house rules of the example home's inventory file, as the form for a rule takes them."""
    sources = json.loads((folder / f"{DOMAIN}.inventory.json").read_bytes())["sources"]
    return [{"name": each["name"], **each["config"]} for each in sources if each["role"] == "rule"]


def _add_areas(hass: core.HomeAssistant) -> None:
    entities = er.async_get(hass)
    for room, helpers in _ROOMS.items():
        area = ar.async_get(hass).async_create(room)
        for name in helpers:
            entry = entities.async_get_or_create(
                "input_boolean", "input_boolean", name, suggested_object_id=name, original_name=name
            )
            entities.async_update_entity(entry.entity_id, area_id=area.id)


async def move_in(folder: Path, password: str) -> str:
    """Store the user, areas and history with Home Assistant's own code, and return an access token."""
    hass = core.HomeAssistant(str(folder))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    # Without a country, Home Assistant raises a repair of its own.
    await hass.config.async_load()
    await hass.config.async_update(location_name="Example home", country="GB")

    hass.auth = await auth.auth_manager_from_config(hass, [{"type": "homeassistant"}], [])
    provider = async_get_provider(hass)
    await provider.async_add_auth(USERNAME, password)
    user = await hass.auth.async_create_user("Demo", group_ids=[GROUP_ID_ADMIN])
    credentials = await provider.async_get_or_create_credentials({"username": USERNAME})
    await hass.auth.async_link_user(user, credentials)
    token = hass.auth.async_create_access_token(
        await hass.auth.async_create_refresh_token(user, f"http://{HOST}/")
    )
    _add_areas(hass)
    resting = {f"input_boolean.{each}": "off" for helpers in _ROOMS.values() for each in helpers}
    await async_record_a_week(
        hass, user.id, resting | {"input_select.house_mode": "Home", "input_number.daylight": "10.0"}
    )
    await hass.async_stop(force=True)
    return token
