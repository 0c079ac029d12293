"""The lists that the registries and the template environment of an instance give."""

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
    """With `things`, `called` and `disabled`. It does not say that any list is whole."""
    registry = dr.async_get(hass)
    devices = {device.id for device in registry.child_devices}
    for device in registry.devices:
        # Automations may still name a device by the id it had before Home Assistant split it up.
        devices.update(filter(None, (device.id, device.composite_device_id)))
    areas, floors = ar.async_get(hass).async_list_areas(), fr.async_get(hass).async_list_floors()
    labels = lr.async_get(hass).async_list_labels()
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
        disabled=frozenset(
            each.entity_id for each in er.async_get(hass).entities.values() if each.disabled_by
        ),
    )


def _names(places: Iterable[ar.AreaEntry | fr.FloorEntry]) -> frozenset[str]:
    return frozenset(normalize_name(name) for place in places for name in (place.name, *place.aliases))


def stock_template_names(hass: HomeAssistant) -> frozenset[str]:
    """Some custom integrations patch the class, so even a new environment can have their names."""
    names = TemplateEnvironment(hass).globals.items()
    return frozenset(
        name
        for name, value in names
        if not str(getattr(value, "__module__", "")).startswith("custom_components")
    )
