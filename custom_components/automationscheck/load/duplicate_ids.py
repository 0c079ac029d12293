"""The automations that Home Assistant dropped because another has their id.

Such a one gets no entity. But its steps were made into a `Script` first, which stays in Home Assistant's
list of all scripts. Only when that list has one that no automation owns are the files read for the rest.
"""

from collections import Counter
from collections.abc import Container, Mapping
import os
from typing import Any, NamedTuple
from weakref import WeakSet

from homeassistant.core import HomeAssistant
from homeassistant.util import ensure_unique_string, slugify

from ..engine.config.annotations import annotation
from ..engine.config.nodes import Config
from ..engine.model.home import Routine, Skipped
from ..engine.model.messages import ValidationMessage, text
from .config_on_disk import ConfigOnDisk
from .ha_internals import private_attributes

_DOMAIN = "automation"

type _Rivals = dict[str, list[tuple[str, Config]]]
"""By id, the name and configuration of each automation that has it."""


def stand_in_routine(domain: str, name: str, config: Any, taken: Container[str]) -> Routine:
    """For one that has no entity. It gets no config id either, as that would lead to the one that is kept."""
    wanted = entity_id = f"{domain}.{slugify(name) or domain}_not_loaded"
    tried = []
    while entity_id in taken:
        tried.append(entity_id)
        entity_id = ensure_unique_string(wanted, tried)
    return Routine(entity_id, name, None, config if isinstance(config, dict) else {})


def _rivals(written: list[tuple[str | None, dict[str, Any]]]) -> _Rivals:
    counts = Counter(config_id for config_id, _ in written)
    rivals: _Rivals = {}
    for position, (config_id, item) in enumerate(written):
        if config_id is not None and counts[config_id] > 1:
            rivals.setdefault(config_id, []).append((str(item.get("alias") or f"{_DOMAIN} {position}"), item))
    return rivals


class _Dropped(NamedTuple):
    config_id: str
    routine: Routine


class DuplicateIdCache:
    """What was found holds until automations are reloaded."""

    def __init__(self, hass: HomeAssistant) -> None:
        self.reloaded = False
        """To be set at each reload."""
        self._hass = hass
        self._seen: WeakSet[Any] = WeakSet()
        self._dropped: list[_Dropped] = []
        self._suspects: set[str] = set()
        """The names of those that were, or are about to be, dropped."""

    async def async_skips(self, written: ConfigOnDisk) -> tuple[Skipped, ...]:
        """`Inventory.dropped`."""
        component = self._hass.data.get(_DOMAIN)
        entities = list(component.entities) if component else []
        owned = {getattr(entity, "action_script", None) for entity in entities}
        new = [each for each in private_attributes.automation_scripts(self._hass) if each not in self._seen]
        orphans = {script.name for script in new if script not in owned}
        kept = {entity.unique_id: entity for entity in entities if entity.unique_id is not None}
        reloaded, self.reloaded = self.reloaded, False
        if orphans or (reloaded and self._suspects):
            rivals = _rivals(await written.async_routines(_DOMAIN))
            # In the middle of a reload, the one that is kept may have no entity yet.
            self._suspects = (self._suspects | orphans) & {
                name for each in rivals.values() for name, _ in each
            }
            self._dropped = self._find(rivals, kept)
        self._seen.update(new)
        return tuple(
            self._skip(each, kept[each.config_id]) for each in self._dropped if each.config_id in kept
        )

    def _find(self, rivals: _Rivals, kept: Mapping[str, Any]) -> list[_Dropped]:
        dropped, taken = [], set(self._hass.states.async_entity_ids(_DOMAIN))
        for config_id, items in rivals.items():
            if (entity := kept.get(config_id)) is None:
                continue
            items.remove(max(items, key=lambda each: (each[1] == entity.raw_config, each[0] == entity.name)))
            for name, item in items:
                if name in self._suspects:
                    dropped.append(_Dropped(str(config_id), stand_in_routine(_DOMAIN, name, item, taken)))
                    taken.add(dropped[-1].routine.entity_id)
        return dropped

    def _skip(self, dropped: _Dropped, kept: Any) -> Skipped:
        place = kept.entity_id
        # A key keeps its place where a blueprint has rebuilt the mapping.
        if found := next((annotation(key) for key in kept.raw_config or () if key == "id"), None):
            place = f"{os.path.relpath(found[0], self._hass.config.config_dir)}:{found[1]}"
        reason = text("duplicate_id", id=dropped.config_id, place=ValidationMessage(place))
        routine = dropped.routine
        return Skipped(routine.name, reason, config=routine.config, dropped=routine, kept=kept.entity_id)
