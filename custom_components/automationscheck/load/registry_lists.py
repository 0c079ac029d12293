"""Lists the devices, areas, floors, labels and built-in template names of a Home Assistant instance."""

from collections.abc import Iterable

from homeassistant.core import HomeAssistant
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)
from homeassistant.helpers.normalized_name_base_registry import normalize_name
from homeassistant.helpers.template import TemplateEnvironment

from ..engine.model.inventory import Inventory


def registered(hass: HomeAssistant) -> Inventory:
    """Return an `Inventory` of what the registries hold, without marking any list as complete."""
    registry = dr.async_get(hass)
    devices = {device.id for device in registry.child_devices}
    for device in registry.devices:
        # Automations may still name a device by the id it had before Home Assistant split it up.
        devices.update(filter(None, (device.id, device.composite_device_id)))
    areas, floors = ar.async_get(hass).async_list_areas(), fr.async_get(hass).async_list_floors()
    labels, entities = lr.async_get(hass).async_list_labels(), er.async_get(hass).entities.values()
    return Inventory(
        things={
            "device_id": frozenset(devices),
            "area_id": frozenset(area.id for area in areas),
            "floor_id": frozenset(floor.floor_id for floor in floors),
            "label_id": frozenset(label.label_id for label in labels),
        },
        called={
            "area_id": _names(areas),
            "floor_id": _names(floors),
            "label_id": frozenset(label.normalized_name for label in labels),
        },
        disabled=frozenset(entry.entity_id for entry in entities if entry.disabled_by),
        former_ids={entry.id: entry.entity_id for entry in er.async_get(hass).deleted_entities.values()},
    )


def _names(places: Iterable[ar.AreaEntry | fr.FloorEntry]) -> frozenset[str]:
    return frozenset(normalize_name(name) for place in places for name in (place.name, *place.aliases))


def builtin_template_names(hass: HomeAssistant) -> frozenset[str]:
    """Return Home Assistant's own template globals, without those that custom integrations patch in."""
    names = TemplateEnvironment(hass).globals.items()
    modules = {name: str(getattr(value, "__module__", "")) for name, value in names}
    return frozenset(name for name, module in modules.items() if not module.startswith("custom_components"))
