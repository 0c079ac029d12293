"""Flaws for the entities, targets and actions that are named and not there."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from homeassistant.core import valid_entity_id

from ..config.jinja import is_template
from ..config.keys import TARGET_KEYS
from ..config.nodes import Config, Node, as_list, with_options
from ..model.catalog import Catalog
from ..model.findings import Severity
from ..model.flaws import Flaw
from ..model.inventory import ACTION
from ..model.messages import NamedTarget, listing, text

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


def absence(catalog: Catalog, kind: str, name: str) -> Flaw | None:
    """The kind is `ACTION` or the key of a target."""
    if kind == "entity_id" and (entity := catalog[name]).exists:
        return _cycle(catalog, name) if entity.members else None
    if not catalog.is_missing(kind, name):
        return None
    if kind == "entity_id":
        return Flaw(
            "unknown_entity",
            name,
            text("absent_entity", entity=name),
            details={"entity": name},
            values=(name,),
        )
    if kind == ACTION:
        return Flaw(
            "unknown_action",
            name,
            text("absent_action", action=name),
            details={"action": name},
            values=(name,),
        )
    noun = kind.removesuffix("_id")
    details = {"kind": noun, "reference": name}
    return Flaw("unknown_target", name, text(f"absent_{noun}", id=name), details=details, values=(name,))


def unlisted(catalog: Catalog, kind: str, item: str) -> Flaw | None:
    """For `area_entities` and its like, which take a name too."""
    if not (flaw := absence(catalog, kind, item)) or catalog.is_a_name(kind, item):
        return None
    # A label for exceptions is often asked for before anything needs it.
    severity = Severity.NOTE if kind == "label_id" else Severity.ERROR
    return replace(flaw, severity=severity, advice=text("unlisted_advice"))


def _cycle(catalog: Catalog, group: str) -> Flaw | None:
    if not (ring := catalog.cycle(group)):
        return None
    way = listing(map(NamedTarget, (*ring, ring[0])), "arrow", len(ring) + 1)
    reason = (
        text("ring", group=NamedTarget(ring[0]), way=way)
        if ring[1:]
        else text("ring_of_self", group=NamedTarget(ring[0]))
    )
    severity = Severity.ERROR
    if not ring[1:] and ring[0].startswith("group."):
        # A call leaves it out of its own members, but its state does not.
        reason, severity = text("ring_of_state", group=NamedTarget(ring[0])), Severity.WARNING
    return Flaw("group_cycle", ring[0], reason, severity, details={"entity": ring[0]}, values=(group,))


def named_by(node: Node, catalog: Catalog) -> Iterable[tuple[str, str]]:
    """What a trigger or condition names outside its templates."""
    if (
        node.kind == "state"
        and isinstance(named := node.config.get("entity_id"), str)
        and valid_entity_id(named)
    ):
        return [("entity_id", named)]
    return _named_in(node, catalog) if node.kind not in _NAMING_NOTHING else ()


def _named_in(node: Node, catalog: Catalog) -> Iterator[tuple[str, str]]:
    config = with_options(node.config)
    if "." in node.kind and isinstance(target := config.get("target"), dict):
        for key in TARGET_KEYS:
            yield from ((key, item) for item in ids_in(catalog, key, target.get(key)))
    for key in _ENTITY_SETTINGS.get(node.kind) or (("zone",) if node.kind.startswith("zone.") else ()):
        if key in config:
            yield from (("entity_id", item) for item in ids_in(catalog, "entity_id", config[key]))
    if node.kind == "event" and _is_about_entity(config):
        yield from (("entity_id", item) for item in ids_in(catalog, "entity_id", config["event_data"]))


def _is_about_entity(config: Config) -> bool:
    names = map(str, as_list(config.get("event_type")))
    return "event_data" in config and all(
        name == "state_changed" or name.startswith("timer.") for name in names
    )


def ids_in(catalog: Catalog, key: str, value: Any) -> list[str]:
    """The ids in a setting that may also hold other things, such as a time, a number or a template."""
    if isinstance(value, str) and key == "entity_id" and valid_entity_id(value):
        return [] if value[0].isdigit() else [value]
    items = [item.get(key) if isinstance(item, dict) else item for item in as_list(value)]
    texts = [
        item for item in items if isinstance(item, str) and not is_template(item) and item not in _NO_IDS
    ]
    if key != "entity_id":
        return texts
    found = (each for item in texts for each in catalog.entity_ids(item))
    return [each for each in found if valid_entity_id(each) and not each[0].isdigit()]
