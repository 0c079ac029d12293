"""Defines the inventory file, which tells the command line what a running Home Assistant has."""

from collections.abc import Mapping
from dataclasses import replace
import json
from pathlib import Path
from typing import Any

from ..engine.model.daylight import HomeLocation
from ..engine.model.home import Entity, Home, OtherSource
from ..engine.model.inventory import ACTION, ActionInfo, FormerDevice, Inventory
from ..engine.model.switch_as_x import SourceSwitch
from ..engine.references.index import ReferenceIndex
from .attributes import standard_attributes

FILE_NAME = "automationscheck.inventory.json"
VERSION = 1

_BLANK = Entity()
_FROM_YAML = frozenset({"rest_command", "script", "shell_command"})
_TARGET_TABLES = ("targets", "secondary", "listed", "names")


def entity_as_json(entity_id: str, entity: Entity) -> dict[str, Any]:
    """Return the fields of an entity that differ from their defaults. Its steps are in its source."""
    own = entity.attributes and entity.attributes - standard_attributes(entity_id.partition(".")[0])
    fields = entity._replace(attributes=own, actions=None, editor_id=None)._asdict()
    return {key: _sorted(value) for key, value in fields.items() if value != getattr(_BLANK, key)}


def lists_as_json(home: Home) -> dict[str, Any]:
    """Return a home's areas, devices, actions and the like as the file holds them."""
    inventory, tables = home.inventory, {}
    for table in _TARGET_TABLES:
        tables[table] = {
            f"{kind} {item}": _sorted(value) for (kind, item), value in getattr(home, table).items()
        }
    return tables | {
        "things": {kind: sorted(each) for kind, each in inventory.things.items()},
        "called": {kind: sorted(each) for kind, each in inventory.called.items()},
        "actions": {name: each._asdict() for name, each in inventory.actions.items()},
        "disabled": sorted(inventory.disabled),
        "renamed": dict(inventory.renamed),
        "former_ids": dict(inventory.former_ids),
        "former_devices": {name: list(each) for name, each in inventory.former_devices.items()},
        "registry_ids": dict(home.registry_ids),
        "template_names": sorted(inventory.template_names),
        "temperature_unit": home.temperature_unit,
        # A whole degree is about a hundred kilometres, and moves the sunrise by a few minutes.
        "site": home.site and [round(home.site.latitude), round(home.site.longitude), 0, home.site.time_zone],
    }


def _sorted(value: Any) -> Any:
    return (
        sorted(value) if isinstance(value, frozenset) else list(value) if isinstance(value, tuple) else value
    )


def _tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tuples(item) for key, item in value.items()}
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def _entity(entity_id: str, fields: Mapping[str, Any]) -> Entity:
    entity = Entity(**_tuples(fields))
    known = (
        None
        if entity.attributes is None
        else standard_attributes(entity_id.partition(".")[0]).union(entity.attributes)
    )
    switch = SourceSwitch(*entity.switch_as_x) if entity.switch_as_x else None
    return entity._replace(attributes=known, unusual=frozenset(entity.unusual), switch_as_x=switch)


class InventoryFile:
    """The content of an inventory file."""

    def __init__(self, path: Path) -> None:
        """Read the file. Raises `ValueError` with the reason if it is damaged or of a later version."""
        try:
            data = json.loads(path.read_bytes())
            if data["version"] > VERSION:
                raise NotImplementedError
            self.entities = {name: _entity(name, fields) for name, fields in data["entities"].items()}
            self.unique_ids = {
                name: (str(platform), str(key)) for name, (platform, key) in data["unique_ids"].items()
            }
            """The platform and the unique id of each entity that YAML can define."""
            self.switched_off = frozenset(map(str, data["switched_off"]))
            self._home = _home(data)
        except NotImplementedError:
            raise ValueError("a later release wrote it; upgrade the command") from None
        except OSError as error:
            raise ValueError(f"it cannot be read: {error.strerror}") from None
        except AttributeError, LookupError, RecursionError, TypeError, ValueError:
            raise ValueError("it is damaged; export it again") from None

    def added_to(self, home: Home, in_yaml: set[str]) -> Home:
        """Return a home that was read from files, with all that the inventory knows besides.

        The files are newer, so they win. `in_yaml` are the domains of which they hold every entity.
        """
        known, own = self._home, home.inventory
        entities = {
            name: each for name, each in self.entities.items() if name.partition(".")[0] not in in_yaml
        }
        # The inventory's own ids were registered, also those of automations that the files no longer have.
        routines = {each.entity_id for each in ReferenceIndex(home).routines}
        for name, entity in home.entities.items():
            if name.partition(".")[0] in in_yaml and name not in routines:
                continue
            declared = {
                key: value for key, value in entity._asdict().items() if value != getattr(_BLANK, key)
            }
            entities[name] = entities.get(name, _BLANK)._replace(**declared)
        domains = {domain for kind, domain in own.complete_domains if kind == ACTION} & _FROM_YAML
        actions = {
            name: each
            for name, each in known.inventory.actions.items()
            if name.partition(".")[0] not in domains
        }
        # Without an inventory any notifier is assumed to exist. With one, it says which do.
        assumed = {name: each for name, each in own.actions.items() if not name.startswith("notify.")}
        inventory = replace(
            known.inventory,
            # What the running integration knew of an action is more than a stand-in here can say.
            actions={**assumed, **actions},
            things={kind: {*ids, *own.things.get(kind, ())} for kind, ids in known.inventory.things.items()},
            dropped=own.dropped,
            judge=own.judge,
        )
        tables: dict[str, Any] = {
            table: {**getattr(known, table), **getattr(home, table)} for table in _TARGET_TABLES
        }
        keys = {each.key for each in home.sources}
        return replace(
            home,
            entities=entities,
            sources=(*home.sources, *(each for each in known.sources if each.key not in keys)),
            registry_ids={**home.registry_ids, **known.registry_ids},
            inventory=inventory,
            temperature_unit=home.temperature_unit or known.temperature_unit,
            site=home.site or known.site,
            **tables,
        )


def _home(data: dict[str, Any]) -> Home:
    tables: dict[str, Any] = {
        table: {tuple(key.split(" ", 1)): _tuples(value) for key, value in data[table].items()}
        for table in _TARGET_TABLES
    }
    inventory = Inventory(
        complete=frozenset({ACTION, "entity_id", *data["things"]}),
        things={kind: frozenset(each) for kind, each in data["things"].items()},
        called={kind: frozenset(each) for kind, each in data["called"].items()},
        actions={name: ActionInfo(**_tuples(each)) for name, each in data["actions"].items()},
        disabled=frozenset(data["disabled"]),
        renamed=dict(data["renamed"]),
        former_ids=dict(data["former_ids"]),
        former_devices={name: FormerDevice(*each) for name, each in data["former_devices"].items()},
        template_names=frozenset(data["template_names"]),
    )
    return Home(
        sources=tuple(
            OtherSource(**each | {"more_entities": tuple(each["more_entities"])}) for each in data["sources"]
        ),
        registry_ids=dict(data["registry_ids"]),
        inventory=inventory,
        temperature_unit=data["temperature_unit"],
        site=HomeLocation(*data["site"]) if data["site"] else None,
        **tables,
    )
