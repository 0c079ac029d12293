"""Resolves areas, floors, labels and devices to their entities, by Home Assistant's own rules."""

from typing import Any, NamedTuple

from homeassistant.core import HomeAssistant
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids

from ..engine.model.home import LISTING_FUNCTIONS
from .yield_to_event_loop import paced

type _EntitiesByTarget = dict[tuple[str, str], tuple[str, ...]]


class ResolvedTargets(NamedTuple):
    """The entities and the name of each area, floor, label and device, as the fields of `Home` hold them."""

    primary: _EntitiesByTarget
    secondary: _EntitiesByTarget
    listed: _EntitiesByTarget
    names: dict[tuple[str, str], str]
    entries: list[Any]
    """The registry entries that the result was built from. A change replaces an entry."""


async def async_targets(hass: HomeAssistant, earlier: ResolvedTargets | None) -> ResolvedTargets:
    """Resolve every area, floor, label and device. Return `earlier` if no registry has changed."""
    entities, devices = list(er.async_get(hass).entities.values()), list(dr.async_get(hass).devices)
    named: dict[tuple[str, str], Any] = {
        **{("area_id", area.id): area for area in ar.async_get(hass).async_list_areas()},
        **{("floor_id", floor.floor_id): floor for floor in fr.async_get(hass).async_list_floors()},
        **{("label_id", label.label_id): label for label in lr.async_get(hass).async_list_labels()},
    }
    # Saving an automation replaces its entry, but only one in an area or the like can be reached.
    placed = [entry for entry in entities if entry.device_id or entry.area_id or entry.labels]
    entries = [*placed, *devices, *named.values()]
    if earlier and earlier.entries == entries:
        return earlier
    found = ResolvedTargets({}, {}, {}, {key: entry.name for key, entry in named.items()}, entries)
    for device in devices:
        if name := device.name_by_user or device.name:
            found.names["device_id", device.id] = name
    categorised = {entry.entity_id for entry in placed if entry.entity_category}
    with_entities = {("device_id", entry.device_id) for entry in placed if entry.device_id}
    # Automations may still name a device by the id it had before Home Assistant split it up.
    indirect = {("device_id", old) for device in devices if (old := device.composite_device_id)}
    with_entities |= indirect
    holders: tuple[Any, ...] = (*devices, *ar.async_get(hass).async_list_areas())
    indirect |= {("label_id", label) for holder in holders for label in holder.labels}
    special = categorised | {entry.entity_id for entry in placed if entry.hidden_by or entry.disabled_by}
    nested = bool(dr.async_get(hass).child_devices)
    functions = {kind: name for name, kind in LISTING_FUNCTIONS.items()}
    async for target in paced([*named, *with_entities]):
        kind, item = target
        listed = tuple([entry.entity_id for entry in _listed(hass, kind, item)])
        found.listed[functions[kind], item] = listed
        if kind != "device_id":
            found.listed.setdefault((functions[kind], found.names[target]), listed)
        if target not in indirect and not nested and special.isdisjoint(listed):
            # Most targets reach just what the template function lists, and asking again is slow.
            found.primary[target] = tuple(sorted(listed)) if listed[1:] else listed
            continue
        found.primary[target] = reached = _resolve(hass, target, primary=False)
        if not categorised.isdisjoint(reached):
            found.primary[target] = _resolve(hass, target, primary=True)
            found.secondary[target] = tuple(sorted({*reached} - {*found.primary[target]}))
    return found


def _listed(hass: HomeAssistant, kind: str, item: str) -> list[er.RegistryEntry]:
    """Return what `area_entities` and the like list: hidden entities count; labels are not inherited."""
    entities = er.async_get(hass)
    if kind == "label_id":
        return er.async_entries_for_label(entities, item)
    if kind == "device_id":
        return er.async_entries_for_device(entities, item)
    if kind == "floor_id":
        areas = ar.async_entries_for_floor(ar.async_get(hass), item)
        return [entry for area in areas for entry in _listed(hass, "area_id", area.id)]
    return er.async_entries_for_area(entities, item) + [
        entry
        for device in dr.async_entries_for_area(dr.async_get(hass), item)
        for entry in er.async_entries_for_device(entities, device.id)
        if entry.area_id is None
    ]


def _resolve(hass: HomeAssistant, target: tuple[str, str], *, primary: bool) -> tuple[str, ...]:
    selection = TargetSelection({target[0]: target[1]})
    found = async_extract_referenced_entity_ids(hass, selection, False, primary_entities_only=primary)
    return tuple(sorted(found.indirectly_referenced))
