"""Provides the one index of where each entity, device and area is named."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from ..model.catalog import closure
from ..model.home import Home, OtherSource, Routine, Source
from ..weak_cache import weak_cache
from .names import Reference, names_in, references_in


@weak_cache
def names_of(source: Source) -> frozenset[str]:
    """Return every id that a source names, with the inputs that it gives its blueprint."""
    given = dict(source.inputs.given) if isinstance(source, Routine) and source.inputs else {}
    return names_in([source.config, {"input": given}])


@weak_cache
def references_of(source: OtherSource) -> tuple[Reference, ...]:
    """Return the places at which a source needs an entity or another target to exist."""
    return tuple(references_in(source))


class ReferenceIndex:
    """Says which sources name something. Each source is read on first use, and again only once it changes."""

    def __init__(self, home: Home) -> None:
        self.home = home

    @cached_property
    def routines(self) -> list[Routine]:
        """All automations and scripts, also those that are switched off or that Home Assistant rejects."""
        return [*self.home.automations, *self.home.scripts, *self._unloaded()]

    def _unloaded(self) -> Iterator[Routine]:
        for skip in dict.fromkeys((*self.home.skipped, *self.home.inventory.dropped)):
            if skip.dropped:
                yield skip.dropped
            elif skip.entity_id and isinstance(skip.config, dict):
                entity = self.home.entities.get(skip.entity_id)
                yield Routine(skip.entity_id, skip.name, entity.editor_id if entity else None, skip.config)

    @cached_property
    def _sources_by_name(self) -> dict[str, list[Source]]:
        found: dict[str, list[Source]] = {}
        for source in (*self.routines, *self.home.sources):
            for name in names_of(source):
                found.setdefault(name, []).append(source)
        return found

    @cached_property
    def registry_ids(self) -> dict[str, list[str]]:
        """The present and former registry ids of each entity."""
        found: dict[str, list[str]] = {}
        for key, entity_id in (*self.home.registry_ids.items(), *self.home.inventory.former_ids.items()):
            found.setdefault(entity_id, []).append(key)
        return found

    @cached_property
    def script_actions(self) -> dict[str, str]:
        """The action that runs each script. It keeps its name when the entity is renamed."""
        return {each.entity_id: f"script.{each.config_id}" for each in self.home.scripts}

    def spellings(self, name: str) -> list[str]:
        """Return all ids under which configuration can name an entity. Any other name has just one."""
        return list(
            dict.fromkeys((name, self.script_actions.get(name, name), *self.registry_ids.get(name, ())))
        )

    def naming(self, *names: str) -> list[Source]:
        """Return the sources that name any of these entities, devices or areas."""
        ids = (each for name in names for each in self.spellings(name))
        return list(dict.fromkeys(source for each in ids for source in self._sources_by_name.get(each, ())))

    def followers(self, entity_ids: Iterable[str]) -> list[str]:
        """Return these entities, and those of the scenes, groups and helpers that use them at any depth."""

        def provided(entity_id: str) -> list[str]:
            sources = (each for each in self.naming(entity_id) if isinstance(each, OtherSource))
            return [name for each in sources for name in (each.entity_id, *each.more_entities) if name]

        return closure(entity_ids, provided)

    def of_device(self, device_id: str) -> list[str]:
        """Return a device's entities, and those that it had if it or they were removed."""
        former = (name for name, each in self.home.inventory.former_devices.items() if each.id == device_id)
        return list(dict.fromkeys((*self.home.listed.get(("device_entities", device_id), ()), *former)))
