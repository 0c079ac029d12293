"""Provides the sensor that says whether a restart would leave something on."""

from homeassistant.components.binary_sensor import BinarySensorEntity
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import DOMAIN
from .coordinator import SIGNAL_WAITING, CheckEntry, Coordinator

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant, entry: CheckEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the sensor."""
    async_add_entities([SafeToRestartSensor(entry.runtime_data)])


class SafeToRestartSensor(BinarySensorEntity):
    """Is off while a waiting run has something left to switch off, and unknown until the first check."""

    _attr_has_entity_name = True
    _attr_should_poll = False
    _attr_translation_key = "safe_to_restart"

    def __init__(self, coordinator: Coordinator) -> None:
        """Set up the sensor with a fixed entity id, which would otherwise depend on the language."""
        self._runs = coordinator.waiting_runs
        self.entity_id = f"binary_sensor.{DOMAIN}_safe_to_restart"
        self._attr_unique_id = f"{coordinator.entry.entry_id}_safe_to_restart"
        self._attr_device_info = coordinator.device_info

    async def async_added_to_hass(self) -> None:
        """Update the sensor now, and whenever other runs are waiting."""
        self.async_on_remove(async_dispatcher_connect(self.hass, SIGNAL_WAITING, self._async_update))
        self._async_update()

    @callback
    def _async_update(self) -> None:
        steps = self._runs.steps
        self._attr_is_on = None if steps is None else not steps
        self._attr_extra_state_attributes = {
            "waiting": sorted({each.routine.entity_id for each in steps or ()})
        }
        self.async_write_ha_state()
