"""Reads a few automations and scripts again from their files, since a fix edits them as they are written.

Validation rewrites the keys of loaded configuration, and a reload keeps its old line numbers.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..engine.config.tree_nodes import Config
from ..engine.config.walk import Keys, walk
from ..engine.config.yaml_line_numbers import annotation
from ..engine.model.home import Home, Routine
from ..errors import refusal
from ..load.config_on_disk import ConfigOnDisk
from .reloading import loaded
from .yaml.documents import Document, RefusedError, content_of
from .yaml.excerpts import Excerpt, excerpt_of


class WrittenHome(NamedTuple):
    """A home in which some routines are as written, and the excerpts that they came from, by their keys."""

    home: Home
    excerpts: dict[str, Excerpt]


async def async_as_written(hass: HomeAssistant, home: Home, keys: set[str]) -> WrittenHome:
    """Return the home with the routines of these keys read again."""
    wanted = [each for each in (*home.automations, *home.scripts) if each.key in keys and not each.blueprint]
    found = await hass.async_add_executor_job(_from_excerpts, hass, wanted)
    configs = {routine: config for routine, (config, _) in found.items()}
    if not found or len(found) < len(wanted):
        configs |= await _async_from_configuration(hass, [each for each in wanted if each not in found])
    automations, scripts = (
        tuple(replace(each, config=configs[each]) if each in configs else each for each in part)
        for part in (home.automations, home.scripts)
    )
    excerpts = {routine.key: excerpt for routine, (_, excerpt) in found.items()}
    return WrittenHome(replace(home, automations=automations, scripts=scripts), excerpts)


def _from_excerpts(hass: HomeAssistant, routines: list[Routine]) -> dict[Routine, tuple[Config, Excerpt]]:
    by_file: dict[Path, list[Routine]] = {}
    for routine in (each for each in routines if each.config_id and not each.secret_id):
        if noted := next(filter(None, map(annotation, routine.config)), None):
            by_file.setdefault(Path(noted[0]).absolute(), []).append(routine)
    found: dict[Routine, tuple[Config, Excerpt]] = {}
    for path, own in by_file.items():
        # Reading the whole configuration then says what is wrong.
        with suppress(OSError, UnicodeDecodeError, HomeAssistantError, RefusedError):
            if excerpt := excerpt_of(Document(path, content_of(path)), own):
                parts = list(walk(loaded(hass, excerpt.document)))
                found |= {
                    each: (part, excerpt) for each in own for keys, part in parts if _is(each, keys, part)
                }
    return found


def _is(routine: Routine, keys: Keys, part: Any) -> bool:
    if not isinstance(part, dict):
        return False
    if routine.is_script:
        return keys[-1:] == (routine.config_id,) and "sequence" in part
    return str(part.get("id")) == routine.config_id and not part.keys().isdisjoint(("action", "actions"))


async def _async_from_configuration(hass: HomeAssistant, routines: list[Routine]) -> dict[Routine, Config]:
    on_disk, found = ConfigOnDisk(hass), dict[Routine, Config]()
    items = {domain: await on_disk.async_routines(domain) for domain in ("automation", "script")}
    if on_disk.unreadable:
        raise refusal("unreadable_configuration")
    for routine in routines:
        same = [config for config_id, config in items[routine.kind] if config_id == routine.config_id]
        # Without an id, or with a shared one, the alias identifies the routine.
        if same[1:]:
            same = [config for config in same if config.get("alias") == routine.config.get("alias")]
        if len(same) == 1:
            found[routine] = same[0]
    return found
