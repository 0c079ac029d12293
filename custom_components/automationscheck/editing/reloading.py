"""Reloads the automations that a write changes, and the scripts or scenes if it changes one."""

from contextlib import suppress
from io import StringIO
from pathlib import Path
from typing import Any

from homeassistant.components.script.helpers import async_get_blueprints
from homeassistant.config import AUTOMATION_CONFIG_PATH, SCENE_CONFIG_PATH, SCRIPT_CONFIG_PATH
from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import Context, HomeAssistant, State, callback
from homeassistant.exceptions import ServiceNotFound
from homeassistant.helpers import entity_registry as er
from homeassistant.util.yaml import Secrets, parse_yaml

from ..client.exceptions import NOT_INCLUDED, reload_failed
from ..engine.config.yaml_line_numbers import is_secret
from ..engine.model.messages import text
from ..errors import refusal
from ..load.live.traces import async_live_routine
from ..load.live.validation_repairs import no_new_repairs
from ..redaction.patterns import HIDDEN
from .yaml.documents import Document, FileChange, RefusedError

EDITED_FILES = {
    "scene": SCENE_CONFIG_PATH,
    "script": SCRIPT_CONFIG_PATH,
    "automation": AUTOMATION_CONFIG_PATH,
}
"""The files that we write, by domain. Automations come last, since they call the others."""

type _Key = tuple[str, str]
"""Identifies a routine by its domain and its automation id or script key."""


class ReloadError(Exception):
    """Raised when a written change does not load. The message quotes no configuration."""


class Reload:
    """Reloads the routines that one write changes, and reloads the old versions if that fails."""

    def __init__(
        self, hass: HomeAssistant, changes: list[FileChange], context: Context | None, also: str | None = None
    ) -> None:
        """Work out what the changes touch, and add the automation id `also`. This blocks."""
        self._hass, self._context = hass, context
        before, after = (
            {key: config for change in changes for key, config in configs_in(hass, change[version]).items()}
            for version in (0, 1)
        )
        self._touched = [
            key for key in before | after if before.get(key) != after.get(key) or key == ("automation", also)
        ]
        self._added, self._removed = after.keys() - before.keys(), before.keys() - after.keys()
        self._reloaded: list[_Key] = []

    @callback
    def async_entity_ids(self) -> list[str]:
        """Return the entity ids of the changed automations, scripts and scenes that are registered."""
        return [entry.entity_id for key in self._touched if (entry := self._registry_entry(key))]

    @callback
    def async_refuse_if_running(self, keys: list[_Key] | None = None) -> None:
        """Raise if a changed routine is running: a reload ends the run, and what it switched on stays on."""
        states = filter(None, map(self._state, keys or self._touched))
        if running := [self._shown_name(state) for state in states if state.attributes.get("current")]:
            raise refusal("running", names=", ".join(f"“{name}”" for name in running))

    def _shown_name(self, state: State) -> str:
        routine = async_live_routine(self._hass, state.entity_id)
        return HIDDEN if routine and is_secret(routine.config, "alias") else state.name

    async def async_refuse_unloaded_scripts(self) -> None:
        """Raise if other scripts have edits on disk that are not loaded, since scripts reload all at once."""
        own = {key for domain, key in self._touched if domain == "script"}
        if not own or (component := self._hass.data.get("script")) is None:
            return
        try:
            with no_new_repairs(self._hass):
                # The reload reads the blueprints anew, so their edits count too.
                await async_get_blueprints(self._hass).async_reset_cache()
                on_disk = (await component.async_prepare_reload(skip_reset=True))["script"]
        except Exception:  # It lets Python's own errors escape, and they can quote a secret.
            raise refusal("unreadable_configuration") from None
        written = {
            key: each.raw_config for key, each in on_disk.items() if not self._is_disabled(("script", key))
        }
        running = {entity.unique_id: entity.raw_config for entity in component.entities}
        others = (written | running).keys() - own
        if edited := sorted(key for key in others if written.get(key) != running.get(key)):
            raise refusal("unloaded_scripts", names=", ".join(f"script.{key}" for key in edited))

    async def async_load(self, *, stop_running: bool, must_be_valid: bool) -> None:
        """Reload, and raise `ReloadError` unless all that was written is there afterwards."""
        scenes, scripts, automations = (
            [key for key in self._touched if key[0] == each] for each in EDITED_FILES
        )
        rejected = {
            key for key in self._touched if (old := self._state(key)) and old.state == STATE_UNAVAILABLE
        }
        for keys in filter(None, (scenes, scripts, *([key] for key in automations))):
            if not stop_running:
                self.async_refuse_if_running(keys)  # A run may have begun meanwhile.
            self._reloaded.append(keys[0])
            await self._async_reload(keys[0])
        for key in (*scripts, *automations):
            if key in self._removed or self._is_disabled(key):
                continue
            if (state := self._state(key)) is None:
                raise ReloadError(NOT_INCLUDED)
            if must_be_valid and state.state == STATE_UNAVAILABLE and key not in rejected:
                raise ReloadError(reload_failed(""))
        self._async_unregister(self._removed)

    async def async_load_old(self) -> None:
        """Reload the old versions once the files are restored. A failed reload may have removed them."""
        with suppress(ReloadError):
            for key in self._reloaded:
                await self._async_reload(key)
        self._async_unregister(self._added)

    async def _async_reload(self, key: _Key) -> None:
        """Reload one automation, all scripts or all scenes."""
        data = {"id": key[1]} if key[0] == "automation" else {}
        try:
            await self._hass.services.async_call(key[0], "reload", data, True, self._context)
        except ServiceNotFound:
            raise ReloadError(NOT_INCLUDED) from None
        except Exception as error:  # It reads the whole configuration, and its error can quote a secret.
            raise ReloadError(reload_failed(str(error))) from None

    @callback
    def _async_unregister(self, keys: set[_Key]) -> None:
        """Remove unloaded routines from the entity registry, as the editor does, or they stay unavailable."""
        for key in keys:
            if (entry := self._registry_entry(key)) and self._state(key) is None:
                er.async_get(self._hass).async_remove(entry.entity_id)

    def _registry_entry(self, key: _Key) -> er.RegistryEntry | None:
        registry, (domain, config_id) = er.async_get(self._hass), key
        return registry.async_get(registry.async_get_entity_id(domain, domain, config_id) or "")

    def _is_disabled(self, key: _Key) -> bool:
        return bool((entry := self._registry_entry(key)) and entry.disabled)

    def _state(self, key: _Key) -> State | None:
        """Return a routine's state, or None if the routine is not loaded."""
        state = self._hass.states.get(entry.entity_id) if (entry := self._registry_entry(key)) else None
        return None if state is None or state.attributes.get("restored") else state


def loaded(hass: HomeAssistant, document: Document) -> Any:
    """Parse a document as Home Assistant does, with its secrets and includes."""
    stream = StringIO(document.text)
    stream.name = str(document.path)  # Includes and secrets are looked up from there.
    try:
        return parse_yaml(stream, Secrets(Path(hass.config.config_dir)))
    except Exception:  # Its error can quote a secret.
        if document.path.name == AUTOMATION_CONFIG_PATH:
            raise refusal("unreadable_file") from None
        raise RefusedError(text("fix_unreadable")) from None


def configs_in(hass: HomeAssistant, document: Document) -> dict[_Key, Any]:
    """Return the entries of a file that we write. Of two automations with one id, the first counts."""
    data = loaded(hass, document)
    if document.path.name == SCENE_CONFIG_PATH:
        scenes = (each for each in (data if isinstance(data, list) else ()) if isinstance(each, dict))
        return {("scene", str(each.get("id", each.get("name")))): each for each in scenes}
    if isinstance(data, dict):
        return {("script", str(key)): config for key, config in data.items()}
    entries = [each for each in data or () if isinstance(each, dict) and isinstance(each.get("id"), str)]
    return {("automation", str(each["id"])): each for each in reversed(entries)}
