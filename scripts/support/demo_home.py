"""The demo's configuration folder: the example home, the integration, a dashboard and one user."""

import json
from pathlib import Path
import shutil

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.auth.const import GROUP_ID_ADMIN
from homeassistant.auth.providers.homeassistant import async_get_provider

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
_LISTING = {"id": "demo", "url_path": DASHBOARD, "title": "Demo", "icon": "mdi:sync-alert", "mode": "storage"}


def lay_out(folder: Path, port: int) -> None:
    """Copy the files, and store what onboarding would have."""
    shutil.copytree(_ROOT / "examples/home", folder, dirs_exist_ok=True)
    shutil.copytree(_ROOT / "custom_components" / DOMAIN, folder / "custom_components" / DOMAIN)
    (folder / ".storage").mkdir(exist_ok=True)
    for key, version, data in (
        ("onboarding", 4, {"done": ["user", "core_config", "analytics", "integration"]}),
        # Under `http:` in YAML these would hold for only five minutes.
        ("http", 1, {"server_host": [HOST], "server_port": port}),
        ("lovelace_dashboards", 1, {"items": [_LISTING | {"show_in_sidebar": True, "require_admin": False}]}),
        ("lovelace.demo", 1, {"config": {"views": [_VIEW]}}),
    ):
        stored = {"version": version, "key": key, "data": data}
        (folder / ".storage" / key).write_text(json.dumps(stored), encoding="utf-8")


async def add_owner(folder: Path, password: str) -> str:
    """Store the user with Home Assistant's own code. Returns a short-lived access token."""
    hass = core.HomeAssistant(str(folder))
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
    await hass.async_stop(force=True)
    return token
