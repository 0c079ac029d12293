"""Finds and reads the parts of a YAML configuration that the checks need, with packages merged in."""

import os
from pathlib import Path
from typing import Any

from annotatedyaml.loader import Secrets
from homeassistant.config import YAML_CONFIG_FILE, merge_packages_config
from homeassistant.core import HomeAssistant
import probatio

from ...engine.config.tree_nodes import as_list
from ...engine.config.walk import walk
from ...engine.model.daylight import HomeLocation
from ..sources.helpers import yaml_helpers
from .core_actions import COMMANDS
from .declared_entities import CUSTOMIZE, DOMAINS
from .file_positions import FilePosition, locate, place_of
from .notices import CannotRunError
from .yaml_files import YamlReader
from .yaml_values import Placeholder, mapping

_NEEDED_DOMAINS = DOMAINS | {"automation", "script"}
_AUTOMATION_KEYS = {"trigger", "triggers", "use_blueprint"}
_SCRIPT_KEYS = {"sequence", "use_blueprint"}


def find(path: Path) -> tuple[Path, Path]:
    """Return the YAML file to start from, and the folder with its secrets, blueprints and `.storage`."""
    path = Path(os.path.abspath(path))
    if path.is_dir():
        if not (path / YAML_CONFIG_FILE).is_file():
            raise CannotRunError(
                FilePosition.at(path),
                f"no automations found: the folder has no {YAML_CONFIG_FILE}. "
                "Give a configuration folder or a file of automations",
            )
        return path / YAML_CONFIG_FILE, path
    if not path.is_file():
        problem = "not a regular file" if path.exists() else "no such file or folder"
        raise CannotRunError(FilePosition.at(path), problem)
    return path, next((up for up in path.parents if (up / YAML_CONFIG_FILE).is_file()), path.parent)


async def async_read(hass: HomeAssistant, reader: YamlReader, file: Path, folder: Path) -> dict[str, Any]:
    """Return the configuration by top-level key, without other integrations, which need not be installed."""
    content = reader.read(file, Secrets(folder))
    if isinstance(content, list) or _AUTOMATION_KEYS & mapping(content).keys():
        content = {"automation": content}
    elif _is_scripts(content):
        content = {"script": content}
    config = _relevant(content)
    core = mapping(written_core := mapping(content).get("homeassistant"))
    packages = core.get("packages")
    parts = [content, *mapping(packages).values()]
    sections = [value for part in parts for key, value in mapping(part).items() if _is_needed(key)]
    if any(isinstance(each, Placeholder) for each in (*parts, *sections, packages, written_core)):
        reader.incomplete = True
    if reader.stand_ins and not _are_all_elsewhere(reader.stand_ins, parts):
        reader.incomplete = True
    if isinstance(packages, dict):
        packages = {name: _relevant(package) for name, package in packages.items()}
    kept: dict[str, Any] = {
        "unit_system": core.get("unit_system"),
        **{key: _customized(core, key) for key in CUSTOMIZE},
    }
    mappings = list(map(mapping, parts))
    kept["helpers"] = [each for part in mappings for each in yaml_helpers(part)]
    kept["people"] = [
        each for part in mappings for each in as_list(part.get("person")) if isinstance(each, dict)
    ]
    reader.secrets.narrow_to([config, kept, packages])
    boards = (
        each
        for part in mappings
        for each in mapping(mapping(part.get("lovelace")).get("dashboards")).values()
    )
    kept["dashboards"] = ["ui-lovelace.yaml", *(str(mapping(each).get("filename")) for each in boards)]

    def left_out(_hass: HomeAssistant, name: str, _domain: str | None, _config: Any, problem: str) -> None:
        reader.incomplete = True
        place = locate(core, ["packages", name]) or place_of(core["packages"][name])
        reader.note(place, f"package {name}: {problem}")

    if packages and not isinstance(packages, Placeholder):
        try:
            await merge_packages_config(hass, config, packages, left_out)
        except probatio.Invalid as err:
            reader.incomplete = True
            reader.note(locate(core, ["packages"]), f"Home Assistant loads none of the packages: {err}")
    # No message shows the location, so its secrets need not be hidden, and would hide numbers like them.
    site = {key: core[key] for key in HomeLocation._fields if key in core}
    _keep_relevant_repeats(reader, parts, sections)
    return config | {"homeassistant": kept | {"site": site, "commands": _commands(reader, parts)}}


def _commands(reader: YamlReader, parts: list[Any]) -> dict[str, set[str]]:
    """Return the names of the shell and REST commands, for each of the two that the files define in full."""
    found: dict[str, list[Any]] = {}
    for key, section in (item for part in parts for item in mapping(part).items()):
        if (domain := str(key).partition(" ")[0]) in COMMANDS:
            found.setdefault(domain, []).append(section)
    missing = set(map(id, reader.stand_ins))
    return {
        domain: {"reload", *(str(name) for each in sections for name in each)}
        for domain, sections in found.items()
        if all(isinstance(each, dict) and id(each) not in missing for each in sections)
    }


def _keep_relevant_repeats(reader: YamlReader, parts: list[Any], sections: list[Any]) -> None:
    """Forget the repeated keys in the configuration of other integrations."""
    if reader.repeated:
        inside, tops = {id(value) for _, value in walk(sections)}, set(map(id, parts))
        reader.repeated = [
            each
            for each in reader.repeated
            if id(each.owner) in inside or (id(each.owner) in tops and _is_needed(each.name))
        ]


def _are_all_elsewhere(stand_ins: list[Any], parts: list[Any]) -> bool:
    """Whether every missing include belongs to an integration that the checks do not read, such as themes."""
    items = (item for part in parts for item in mapping(part).items())
    others = [value for key, value in items if not _is_needed(key) and key != "homeassistant"]
    return {id(each) for each in stand_ins} <= {id(value) for _, value in walk(others)}


def _is_needed(key: Any) -> bool:
    return isinstance(key, str) and key.partition(" ")[0] in _NEEDED_DOMAINS


def _is_scripts(content: Any) -> bool:
    """Whether a file holds scripts by key, like `scripts.yaml`. A package has domains as its keys."""
    items = mapping(content).items()
    has_script = any(not _is_needed(key) and _SCRIPT_KEYS & mapping(item).keys() for key, item in items)
    return has_script and not any(_is_needed(key) and "sequence" not in mapping(item) for key, item in items)


def _relevant(config: Any) -> dict[str, Any]:
    return {
        key: value
        for key, value in mapping(config).items()
        if _is_needed(key) and value and not isinstance(value, Placeholder)
    }


def _customized(core: dict[str, Any], key: str) -> dict[str, Any]:
    customized = dict(mapping(core.get(key)))
    for package in mapping(core.get("packages")).values():
        customized |= mapping(mapping(mapping(package).get("homeassistant")).get(key))
    return customized
