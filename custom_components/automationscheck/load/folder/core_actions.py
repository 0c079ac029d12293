"""Registers the actions of Home Assistant's own entity domains and helpers, which need no device."""

from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
import logging
from pathlib import Path
import re
from typing import Any

from homeassistant.config import config_per_platform
from homeassistant.core import HomeAssistant, SupportsResponse, valid_entity_id
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.entity_component import EntityComponent
from homeassistant.util import slugify
import probatio

from ...engine.config.key_spellings import ACTION_KEYS
from ...engine.config.walk import scalars
from ...engine.model.home import Routine
from .declared_entities import HELPERS

# Not `notify` or `tts`, under which integrations register actions of their own.
DOMAINS = frozenset(
    {
        *HELPERS,
        *("alarm_control_panel", "automation", "button", "climate", "cover", "date", "datetime", "fan"),
        *("humidifier", "lawn_mower", "light", "lock", "media_player", "number", "remote", "scene"),
        *("script", "select", "siren", "switch", "text", "time", "todo", "vacuum", "valve", "water_heater"),
        "persistent_notification",
    }
)
COMMANDS = ("rest_command", "shell_command")
"""The integrations whose actions are the keys of their YAML."""
_DESCRIBED = re.compile(r"^(\w+):", re.MULTILINE)
_LOGGER = logging.getLogger(__name__)


def called_actions(routines: Iterable[Routine]) -> set[str]:
    """Return the actions that these automations and scripts call by name."""
    values = (pair for routine in routines for pair in scalars(routine.config))
    names = (value for keys, value in values if keys and keys[-1] in ACTION_KEYS and isinstance(value, str))
    return {name.strip().lower() for name in names}


def register_notifiers(hass: HomeAssistant, called: Iterable[str]) -> None:
    """Register the `notify` actions that are called. Whichever integration has one, it needs a message."""
    schema = probatio.Schema({probatio.Required("message"): cv.match_all}, extra=probatio.ALLOW_EXTRA)
    for action in (each for each in called if each.startswith("notify.") and valid_entity_id(each)):
        hass.services.async_register(
            "notify", action.removeprefix("notify."), lambda _: None, schema, SupportsResponse.OPTIONAL
        )


def of_platforms(config: dict[str, Any]) -> set[str]:
    """Return the actions that platforms in the YAML add to an entity domain, as each Flux switch does."""
    switches = (
        settings for platform, settings in config_per_platform(config, "switch") if platform == "flux"
    )
    return {f"switch.{slugify(str(settings.get('name', 'Flux')))}_update" for settings in switches}


async def async_register(hass: HomeAssistant, domain: str) -> set[str] | None:
    """Register a domain's actions. Return those in its `services.yaml`, or None if the setup fails.

    A few of those, such as `scene.apply`, are registered only later by a platform.
    """
    name = f"homeassistant.components.{domain}"
    try:
        component = import_module(name)
        services = import_module(f"{name}.services") if find_spec(f"{name}.services") else component
        if domain not in HELPERS and (register := getattr(services, "async_setup_services", None)):
            # The rest of the setup can need a web server.
            hass.data[getattr(services, "DATA_COMPONENT", domain)] = EntityComponent(_LOGGER, domain, hass)
            register(hass)
        else:
            # Without this folder, the setup would copy its example blueprints there in the background.
            Path(hass.config.path("blueprints", domain)).mkdir(parents=True, exist_ok=True)
            await component.async_setup(hass, {"automation": [], "script": {}})
        described = Path(component.__path__[0], "services.yaml").read_text(encoding="utf-8")
    except Exception:  # It may lack a package, or another release may set it up differently.
        return None
    return {f"{domain}.{action}" for action in _DESCRIBED.findall(described)}
