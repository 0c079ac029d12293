"""Areas, floors, labels and devices, resolved by Home Assistant's own rules."""

from homeassistant.core import HomeAssistant
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids

from .pacing import paced

type Targets = dict[tuple[str, str], frozenset[str]]


async def async_targets(hass: HomeAssistant) -> tuple[Targets, Targets]:
    """`Home.targets` and `Home.secondary`."""
    devices: set[str] = set()
    categorised: set[str] = set()
    async for entry in paced(er.async_get(hass).entities.values()):
        if entry.device_id:
            devices.add(entry.device_id)
        if entry.entity_category:
            categorised.add(entry.entity_id)

    def resolve(key: str, item: str, *, primary: bool) -> frozenset[str]:
        selection = TargetSelection({key: item})
        found = async_extract_referenced_entity_ids(hass, selection, False, primary_entities_only=primary)
        return frozenset(found.indirectly_referenced)

    targets: Targets = {}
    secondary: Targets = {}
    for key, items in (
        ("area_id", ar.async_get(hass).areas),
        ("floor_id", fr.async_get(hass).floors),
        ("label_id", lr.async_get(hass).labels),
        ("device_id", devices),
    ):
        async for item in paced(items):
            targets[key, item] = reached = resolve(key, item, primary=False)
            if not categorised.isdisjoint(reached):
                targets[key, item] = resolve(key, item, primary=True)
                secondary[key, item] = reached - targets[key, item]
    return targets, secondary


async def async_names(hass: HomeAssistant) -> dict[tuple[str, str], str]:
    """`Home.names`."""
    names = {("area_id", area.id): area.name for area in ar.async_get(hass).async_list_areas()}
    names |= {("floor_id", floor.floor_id): floor.name for floor in fr.async_get(hass).async_list_floors()}
    names |= {("label_id", label.label_id): label.name for label in lr.async_get(hass).async_list_labels()}
    async for device in paced(dr.async_get(hass).devices):
        if name := device.name_by_user or device.name:
            names["device_id", device.id] = name
    return names
