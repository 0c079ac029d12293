"""Writes the inventory file. It is meant for version control, so it is stable and holds nothing private."""

from contextlib import suppress
from dataclasses import asdict, replace
import json
from pathlib import Path
import re
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.util.yaml import SECRET_YAML, load_yaml_dict

from ..engine.config.walk import scalars
from ..engine.domains.states import domain_of
from ..engine.model.home import Home, OtherSource
from ..engine.references.index import references_of
from ..engine.references.unused import HELPER_DOMAINS
from ..load.inventory_file import FILE_NAME, VERSION, InventoryFile, entity_as_json, lists_as_json
from ..load.sources.helpers import HELPER_PLATFORMS
from ..redaction.codes import codes_in
from ..redaction.patterns import contains, is_sensitive, leaves
from .transaction import async_commit
from .yaml.documents import Document, FileChange, content_of

# The unique ids of these come from the user's YAML. Others can be serial numbers or addresses.
_DEFINED_IN_YAML = frozenset(
    {"automation", "group", "homeassistant", "script", "template", *HELPER_DOMAINS, *HELPER_PLATFORMS}
)
_ADDRESS_OR_PLACE = re.compile(r"://|\d\.\d{3}")
_USERS_TEXT = ("capabilities", "name", "options", "template")


async def async_export(hass: HomeAssistant, home: Home) -> str:
    """Write the inventory of a home into its configuration folder, and return the file's path."""
    path, entries = Path(hass.config.path(FILE_NAME)), er.async_get(hass).entities
    entities, unique_ids, unsteady = {}, {}, set()
    for entity_id, entity in home.entities.items():
        state, entry = hass.states.get(entity_id), entries.get(entity_id)
        is_passing = domain_of(entity_id) == "geo_location" or (
            domain_of(entity_id) == "scene" and not entry and entity_id not in home.scenes
        )
        if is_passing:
            continue
        # A template entity's name can be a template, and so a present state.
        is_computed = entry.platform == "template" and not entry.config_entry_id if entry else entity.template
        entities[entity_id] = (
            entity._replace(name=entry.name if entry else None, template=None) if is_computed else entity
        )
        if entry and entry.platform in _DEFINED_IN_YAML and not entry.config_entry_id:
            unique_ids[entity_id] = [entry.platform, entry.unique_id]
        if (
            state is None
            or state.state == STATE_UNAVAILABLE
            or (state.domain == "timer" and state.state != "idle")
        ):
            unsteady.add(entity_id)

    def change() -> FileChange:
        before = Document(path, content_of(path))
        content = _content(
            replace(home, entities=entities | _as_before(path, unsteady)), unique_ids, _secrets(path.parent)
        )
        return FileChange(
            before,
            Document(path, f"{json.dumps(content, indent=1, sort_keys=True, ensure_ascii=False)}\n".encode()),
        )

    async def nothing_to_load() -> None:
        pass

    await async_commit([await hass.async_add_executor_job(change)], nothing_to_load)
    return str(path)


def _as_before(path: Path, entity_ids: set[str]) -> dict[str, Any]:
    """Return the file's entries for entities that do not show their lasting properties just now."""
    with suppress(ValueError):
        return {name: each for name, each in InventoryFile(path).entities.items() if name in entity_ids}
    return {}


def _secrets(folder: Path) -> list[str]:
    """Return the texts in each `secrets.yaml`. An entity's state no longer shows what came from one."""
    found: list[Any] = []
    for path in (folder / SECRET_YAML, *folder.glob(f"[!.]*/**/{SECRET_YAML}")):
        with suppress(HomeAssistantError, OSError, ValueError):
            found += leaves(load_yaml_dict(path))
    return [str(each) for each in found if str(each)]


def _content(home: Home, unique_ids: dict[str, list[str]], secrets: list[str]) -> dict[str, Any]:
    def has_secret(value: Any) -> bool:
        return any(
            contains(each, secret) for each in leaves(value) if isinstance(each, str) for secret in secrets
        )

    def is_private(config: Any) -> bool:
        texts = (str(part) for keys, value in scalars(config) for part in (*keys[-1:], value))
        return (
            has_secret(config)
            or bool(codes_in(config, home))
            or any(is_sensitive(each) or _ADDRESS_OR_PLACE.search(each) for each in texts)
        )

    entities = {}
    for entity_id, entity in home.entities.items():
        fields = entity_as_json(entity_id, entity)
        private = {
            key for key in _USERS_TEXT if (is_private if key == "template" else has_secret)(fields.get(key))
        }
        if entity.password:
            private.add("capabilities")  # Its pattern can give the password away.
        entities[entity_id] = {key: value for key, value in fields.items() if key not in private}
    sources = (each for each in home.sources if each.storage != "yaml" or each.only_shows)
    return lists_as_json(home) | {
        "version": VERSION,
        "entities": entities,
        "unique_ids": {name: each for name, each in unique_ids.items() if not has_secret(each[1])},
        "switched_off": sorted(each.entity_id for each in home.automations if not each.enabled),
        "sources": [
            asdict(
                each
                if each.role in ("rule", "template") and not is_private(each.config)
                else _names_only(each)
            )
            for each in sources
        ],
    }


def _names_only(source: OtherSource) -> OtherSource:
    """Return a source that holds the names that it needs, and nothing else."""
    names: dict[str, set[str]] = {}
    for reference in references_of(source):
        names.setdefault(reference.kind, set()).add(reference.name)
    return replace(source, config={"target": {kind: sorted(each) for kind, each in names.items()}})
