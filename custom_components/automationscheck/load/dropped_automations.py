"""Finds the automations that Home Assistant dropped without a repair, as it does for a duplicate id.

A dropped automation gets no entity, but its steps were made into a `Script`, which stays in Home Assistant's
list of all scripts. The files are read only when that list does not tell what is dropped now.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
import os
from typing import Any
from weakref import WeakSet

from homeassistant.core import HomeAssistant
from homeassistant.util import ensure_unique_string, slugify

from ..engine.config.jinja import templates_in
from ..engine.config.tree_nodes import Config
from ..engine.config.walk import last_name
from ..engine.config.yaml_line_numbers import annotation
from ..engine.model.home import Routine, Skipped
from ..engine.model.messages import ValidationMessage, text
from .config_on_disk import ConfigOnDisk
from .ha_internals import private_attributes

_DOMAIN = "automation"

type _Duplicates = dict[str, list[tuple[str, Config]]]
"""For each id that is used more than once, the name and configuration of each automation with it."""


def placeholder_routine(domain: str, name: str, config: Any, taken: Iterable[str]) -> Routine:
    """Return a `Routine` with an unused entity id, for an automation or script that has no entity."""
    # It gets no config id, as that would lead to the automation that was kept.
    entity_id = ensure_unique_string(f"{domain}.{slugify(name) or domain}_not_loaded", taken)
    return Routine(entity_id, name, None, config if isinstance(config, dict) else {})


def _duplicates(written: list[tuple[str | None, dict[str, Any]]]) -> _Duplicates:
    counts = Counter(config_id for config_id, _ in written)
    duplicates: _Duplicates = {}
    for position, (config_id, item) in enumerate(written):
        if config_id is not None and counts[config_id] > 1:
            duplicates.setdefault(config_id, []).append((_name(item, position), item))
    return duplicates


def _with_computed_conditions(written: list[tuple[str | None, dict[str, Any]]]) -> dict[str, Config]:
    """Return, by name, the automations in which a template decides whether a condition is enabled."""
    return {
        _name(item, position): item
        for position, (_, item) in enumerate(written)
        if any(
            last_name(site.keys) == "enabled"
            for site in templates_in(item.get("conditions", item.get("condition")))
        )
    }


def _name(item: Config, position: int) -> str:
    return str(item.get("alias") or f"{_DOMAIN} {position}")


class DroppedAutomations:
    """Finds automations that were dropped, and caches them until the next reload."""

    def __init__(self, hass: HomeAssistant) -> None:
        self.reloads = 0
        """How often automations were reloaded since the last snapshot. The change listener counts."""
        self._hass = hass
        self._seen: WeakSet[Any] = WeakSet()
        self._dropped: list[tuple[str, Routine]] = []
        self._not_set_up: list[Routine] = []
        """The automations with a condition that raised an error while it was set up."""
        self._dropped_names: set[str] = set()
        """The names of the automations that were, or are about to be, dropped."""

    async def async_skips(self, on_disk: ConfigOnDisk) -> tuple[Skipped, ...]:
        """Return a `Skipped` for each automation that was dropped."""
        component = self._hass.data.get(_DOMAIN)
        entities = list(component.entities) if component else []
        owned = {getattr(entity, "action_script", None) for entity in entities}
        new = [each for each in private_attributes.automation_scripts(self._hass) if each not in self._seen]
        unowned = [script for script in new if script not in owned]
        orphans = {script.name for script in unowned}
        kept = {entity.unique_id: entity for entity in entities if entity.unique_id is not None}
        reloads, self.reloads = self.reloads, 0
        refused = list(map(private_attributes.entity_of, unowned))
        if reloads == 1 and refused and self._are_all_duplicates(refused, kept):
            self._dropped_names = orphans
            found = ((each.unique_id, each.name, each.raw_config) for each in refused)
            self._dropped = self._placeholders(found)
        elif orphans or (reloads and self._dropped_names):
            written = await on_disk.async_routines(_DOMAIN)
            duplicates, risky = _duplicates(written), _with_computed_conditions(written)
            names = {name for each in duplicates.values() for name, _ in each} | risky.keys()
            # In the middle of a reload, the automation that is kept may have no entity yet.
            self._dropped_names = (self._dropped_names | orphans) & names
            self._dropped = self._placeholders(self._find(duplicates, kept))
            taken = self._hass.states.async_entity_ids(_DOMAIN)
            self._not_set_up = [
                placeholder_routine(_DOMAIN, name, risky[name], taken)
                for name in sorted(self._dropped_names & risky.keys())
            ]
        self._seen.update(new)
        loaded, reason = {entity.name for entity in entities}, text("condition_not_set_up")
        return (
            *(self._skip(each, kept[key]) for key, each in self._dropped if key in kept),
            *(
                Skipped(each.name, reason, config=each.config, dropped=each)
                for each in self._not_set_up
                if each.name not in loaded
            ),
        )

    def _are_all_duplicates(self, refused: list[Any], kept: Mapping[str, Any]) -> bool:
        """Whether a reload refused these entities for their ids, and among them all that were dropped before.

        A reload of one automation says nothing about the others, so only the files tell if they are mended.
        """
        if self._not_set_up or not all(each and each.unique_id in kept for each in refused):
            return False
        earlier = Counter((config_id, routine.name) for config_id, routine in self._dropped)
        return earlier <= Counter((each.unique_id, each.name) for each in refused)

    def _find(self, duplicates: _Duplicates, kept: Mapping[str, Any]) -> Iterator[tuple[str, str, Config]]:
        for config_id, items in duplicates.items():
            if entity := kept.get(config_id):
                own = max(items, key=lambda each: (each[1] == entity.raw_config, each[0] == entity.name))
                items.remove(own)
                yield from ((config_id, name, item) for name, item in items if name in self._dropped_names)

    def _placeholders(self, dropped: Iterable[tuple[str, str, Config]]) -> list[tuple[str, Routine]]:
        found, taken = [], set(self._hass.states.async_entity_ids(_DOMAIN))
        for config_id, name, config in dropped:
            routine = placeholder_routine(_DOMAIN, name, config, taken)
            found.append((config_id, routine))
            taken.add(routine.entity_id)
        return found

    def _skip(self, routine: Routine, kept: Any) -> Skipped:
        place = kept.entity_id
        # A key keeps its place where a blueprint has rebuilt the mapping.
        if found := next((annotation(key) for key in kept.raw_config or () if key == "id"), None):
            place = f"{os.path.relpath(found[0], self._hass.config.config_dir)}:{found[1]}"
        reason = text("duplicate_id", id=str(kept.unique_id), place=ValidationMessage(place))
        return Skipped(routine.name, reason, config=routine.config, dropped=routine, kept=kept.entity_id)
