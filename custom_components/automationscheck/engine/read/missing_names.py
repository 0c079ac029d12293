"""Finds the entities, targets and actions that a routine names but that do not exist."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from homeassistant.core import valid_entity_id

from ..config.jinja import is_template
from ..config.key_spellings import TARGET_KEYS
from ..config.tree_nodes import Config, Node, as_list, with_options
from ..model.catalog import Catalog
from ..model.findings import Severity
from ..model.flaws import Flaw
from ..model.inventory import ACTION
from ..model.messages import NamedTarget, listing, text
from ..templates.lint.missing_attributes import missing_attribute

_NAMING_NOTHING = frozenset({"template", "trigger"})
_NO_IDS = ("", "all", "none")
# The settings of each type of trigger and condition that can hold entity ids.
_ENTITY_SETTINGS = {
    "calendar": ("entity_id",),
    "geo_location": ("zone",),
    "numeric_state": ("entity_id", "above", "below"),
    "state": ("entity_id",),
    "time": ("at", "after", "before"),
    "zone": ("entity_id", "zone"),
}


def missing_flaw(catalog: Catalog, kind: str, name: str) -> Flaw | None:
    """Return a flaw if a name is missing or is a group in a cycle. `kind` is `ACTION` or a target key."""
    if kind == "entity_id" and (entity := catalog[name]).exists:
        return _cycle(catalog, name) if entity.members else None
    if not catalog.is_missing(kind, name):
        return None
    if kind == "entity_id":
        reason = text("absent_entity", entity=name)
        return Flaw("unknown_entity", name, reason, details={"entity": name}, values=(name,))
    if kind == ACTION:
        reason = text("absent_action", action=name)
        return Flaw("unknown_action", name, reason, details={"action": name}, values=(name,))
    noun = kind.removesuffix("_id")
    details = {"kind": noun, "reference": name}
    return Flaw("unknown_target", name, text(f"absent_{noun}", id=name), details=details, values=(name,))


def unlisted_flaw(catalog: Catalog, kind: str, item: str) -> Flaw | None:
    """Return a flaw if the id or name given to a function such as `area_entities` does not exist."""
    if not (flaw := missing_flaw(catalog, kind, item)) or catalog.is_a_name(kind, item):
        return None
    # Templates often use a label for exceptions before that label has been created.
    severity = Severity.NOTE if kind == "label_id" else Severity.ERROR
    return replace(flaw, severity=severity, advice=text("unlisted_advice"))


def _cycle(catalog: Catalog, group: str) -> Flaw | None:
    if not (cycle := catalog.cycle(group)):
        return None
    first, severity = NamedTarget(cycle[0]), Severity.ERROR
    if cycle[1:]:
        chain = listing(map(NamedTarget, (*cycle, cycle[0])), "arrow", len(cycle) + 1)
        reason = text("ring", group=first, way=chain)
    elif cycle[0].startswith("group."):
        # An action call skips a group that is its own member, but the group's state does not.
        reason, severity = text("ring_of_state", group=first), Severity.WARNING
    else:
        reason = text("ring_of_self", group=first)
    return Flaw("group_cycle", cycle[0], reason, severity, details={"entity": cycle[0]}, values=(group,))


def named_by(node: Node, catalog: Catalog) -> Iterable[tuple[str, str]]:
    """Return the (target key, id) pairs that a trigger or condition names outside its templates."""
    named = node.config.get("entity_id")
    if node.kind == "state" and isinstance(named, str) and valid_entity_id(named):
        return [("entity_id", named)]
    return _named_in(node, catalog) if node.kind not in _NAMING_NOTHING else ()


def _named_in(node: Node, catalog: Catalog) -> Iterator[tuple[str, str]]:
    config = with_options(node.config)
    if "." in node.kind and isinstance(target := config.get("target"), dict):
        yield from named_in_target(catalog, target)
        yield from named_in_target(catalog, target.get("exclude"))
    for key in _ENTITY_SETTINGS.get(node.kind) or (("zone",) if node.kind.startswith("zone.") else ()):
        if key in config:
            yield from (("entity_id", item) for item in ids_in(catalog, "entity_id", config[key]))
    if node.kind == "device":
        yield from (("device_id", item) for item in ids_in(catalog, "device_id", config.get("device_id")))
    if node.kind == "event" and _is_about_entity(config):
        yield from (("entity_id", item) for item in ids_in(catalog, "entity_id", config["event_data"]))


def missing_attributes(node: Node, catalog: Catalog) -> Iterator[Flaw]:
    """Yield a flaw for each entity of a state trigger or condition that never has the attribute it tests."""
    if node.kind in ("numeric_state", "state") and isinstance(attribute := node.config["attribute"], str):
        for entity_id in ids_in(catalog, "entity_id", node.config.get("entity_id")):
            if flaw := missing_attribute(catalog, entity_id, attribute):
                yield flaw


def _is_about_entity(config: Config) -> bool:
    names = map(str, as_list(config.get("event_type")))
    about_entity = all(name == "state_changed" or name.startswith("timer.") for name in names)
    return about_entity and "event_data" in config


def named_in_target(catalog: Catalog, target: Any) -> Iterator[tuple[str, str]]:
    """Yield the (target key, id) pairs of a target, or of what it has under `exclude`."""
    for key in TARGET_KEYS if isinstance(target, dict) else ():
        yield from ((key, item) for item in ids_in(catalog, key, target.get(key)))


def ids_in(catalog: Catalog, key: str, value: Any) -> list[str]:
    """Return the ids in a setting, skipping other values such as times, numbers and templates."""
    if isinstance(value, str) and key == "entity_id" and valid_entity_id(value):
        return [] if value[0].isdigit() else [value]
    items = [item.get(key) if isinstance(item, dict) else item for item in as_list(value)]
    texts = [
        each for each in items if isinstance(each, str) and not is_template(each) and each not in _NO_IDS
    ]
    if key != "entity_id":
        return texts
    found = (each for item in texts for each in catalog.entity_ids(item))
    return [each for each in found if valid_entity_id(each) and not each[0].isdigit()]
