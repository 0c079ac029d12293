"""Works out what changes in a configuration when one entity or device takes the place of another."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
import re
from typing import Any

from ..config.entity_ids import pattern_for
from ..config.jinja import is_template
from ..config.walk import Keys, last_name, walk
from ..domains.states import domain_of
from .index import ReferenceIndex
from .names import CALLING_KEYS, TEMPLATE_COMMENT, is_label


@dataclass
class Substitution:
    """The new id for each old one, and the rules for where an id is to be replaced."""

    ids: dict[str, str] = field(default_factory=dict)
    """The new entity ids, registry ids and device ids, by the old ones."""
    actions: dict[str, str] = field(default_factory=dict)
    """The new names of the actions that run scripts. No other action is named after an entity."""
    devices: dict[str, str | None] = field(default_factory=dict)
    """The device of the new entity, by each id of the old one. Device triggers name both."""
    pairs: dict[str, str] = field(default_factory=dict)
    """The new entity id for each old one."""
    unpaired: list[str] = field(default_factory=list)
    """The used entities of an old device for which the new one has no clear counterpart."""

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return pattern_for({*self.ids, *self.actions})

    def text(self, keys: Keys, written: str, owner: Mapping[Any, Any]) -> str:
        """Return the new form of a text. `owner` is the mapping that holds it, or an empty one."""
        key, table = last_name(keys) or "", self.ids
        if key == "device_id" and "domain" in owner and "entity_id" in owner:
            device = self.devices.get(str(owner["entity_id"]).lower())
            return written.replace(str(owner[key]), device) if device else written
        if not is_template(written):
            # Other programs know an MQTT topic and an automation's id, whatever they were named after.
            if key.endswith("topic") or (key == "id" and _is_whole_source(owner)):
                return written
            table = self.actions if key in CALLING_KEYS else table
        parts = TEMPLATE_COMMENT.split(written)
        parts[::2] = (self._pattern.sub(lambda old: _respelt(old[0], table), part) for part in parts[::2])
        return "".join(parts)

    def key(self, written: str, owner: Mapping[Any, Any]) -> str:
        """Return the new form of a key. It stays if the mapping has the new one already."""
        new = self.ids.get(written.strip("'\"").lower())
        return self.text((), written, {}) if new and new not in owner else written

    def data(self, value: Any, keys: Keys = (), owner: Mapping[Any, Any] | None = None) -> Any:
        """Return a copy of a configuration with the ids replaced."""
        if keys and is_label(keys):
            return value
        if isinstance(value, Mapping):
            return {
                self.key(key, value) if isinstance(key, str) else key: self.data(item, (*keys, key), value)
                for key, item in value.items()
            }
        if isinstance(value, (list, tuple)):
            return [self.data(item, (*keys, position)) for position, item in enumerate(value)]
        return self.text(keys, value, owner or {}) if isinstance(value, str) else value

    def has_both(self, config: Any) -> bool:
        """Whether a mapping has an old and its new entity as keys, as a scene that sets both does."""
        mappings = (each for _, each in walk(config) if isinstance(each, dict))
        return any(old in each and new in each for each in mappings for old, new in self.pairs.items())

    def lacks_device(self, config: Any) -> bool:
        """Whether a device trigger, condition or action would move to an entity that has no device."""
        owners = (
            each
            for _, each in walk(config)
            if isinstance(each, dict) and "device_id" in each and "domain" in each
        )
        return any(self.devices.get(str(each.get("entity_id")), "") is None for each in owners)


def _is_whole_source(owner: Mapping[Any, Any]) -> bool:
    is_automation = "triggers" in owner or ("trigger" in owner and ("action" in owner or "actions" in owner))
    return is_automation or "use_blueprint" in owner or "entities" in owner


def _respelt(written: str, table: Mapping[str, str]) -> str:
    """Return the new id. If one id begins with the other, that part keeps any capitals that it has."""
    new = table.get(written.lower(), written)
    shared = min(len(written), len(new))
    return written[:shared] + new[shared:] if written[:shared].lower() == new[:shared] else new


def substitution(index: ReferenceIndex, old: str, new: str) -> Substitution:
    """Return the substitution of one entity for another, or of one device and its entities for another."""
    home, found = index.home, Substitution()
    if "." in old:
        found.pairs[old] = new
    else:
        found.ids[old], found.pairs = new, _paired(index, old, new)
        found.unpaired = [
            each for each in index.of_device(old) if each not in found.pairs and index.naming(each)
        ]
    devices = {
        name: item
        for (kind, item), names in home.listed.items()
        if kind == "device_entities"
        for name in names
    }
    registered = {entity_id: key for key, entity_id in home.registry_ids.items()}
    for before, after in found.pairs.items():
        keys = index.registry_ids.get(before, ())
        found.ids |= {before: after} | dict.fromkeys(keys, registered.get(after, after))
        found.devices |= dict.fromkeys((before, *keys), devices.get(after))
        if domain_of(before) == "script":
            found.actions[index.script_actions.get(before, before)] = index.script_actions.get(after, after)
    return found


def _paired(index: ReferenceIndex, old: str, new: str) -> dict[str, str]:
    """Pair the entities of two devices by domain and device class, where each has just one of that kind."""
    entities, former = index.home.entities, index.home.inventory.former_devices

    def single(entity_ids: list[str]) -> dict[tuple[str, str | None], str]:
        kinds = {
            name: (domain_of(name), (entities.get(name) or former[name]).device_class) for name in entity_ids
        }
        counts = Counter(kinds.values())
        return {kind: name for name, kind in kinds.items() if counts[kind] == 1}

    theirs = single([each for each in index.of_device(new) if each in entities])
    ours = single([each for each in index.of_device(old) if each in entities or each in former])
    return {name: theirs[kind] for kind, name in ours.items() if kind in theirs}
