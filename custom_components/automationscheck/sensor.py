"""Provides the Findings sensor, whose state is the number of findings and whose attributes list them."""

from itertools import chain, islice
from typing import Any

from homeassistant.components.sensor import SensorEntity, SensorStateClass
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.helpers.json import json_bytes

from .const import DOMAIN
from .coordinator import CheckEntry, Coordinator
from .render.finding import RenderedFinding
from .render.rich_text import shorten
from .runtime.publisher import SIGNAL_UPDATED

PARALLEL_UPDATES = 0

# Attributes are sent to every open browser on each change.
MAX_BYTES = 15_000
_MAX_ITEMS = 10
_MAX_TEXT = 500


async def async_setup_entry(
    hass: HomeAssistant, entry: CheckEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the Findings sensor."""
    async_add_entities([FindingsSensor(entry.runtime_data)])


class FindingsSensor(SensorEntity):
    """Counts the findings that are shown and not ignored. Its state is unknown until the first check."""

    _attr_has_entity_name = True
    _attr_should_poll = False
    _attr_state_class = SensorStateClass.MEASUREMENT
    _attr_translation_key = "findings"
    _unrecorded_attributes = frozenset({"findings", "last_check"})

    def __init__(self, coordinator: Coordinator) -> None:
        """Set up the sensor with a fixed entity id, which would otherwise depend on the language."""
        self._publisher = coordinator.publisher
        self._briefs: dict[tuple[RenderedFinding, bool], dict[str, Any]] = {}
        """The entries of the `findings` attribute, by finding and whether it is ignored."""
        self.entity_id = f"sensor.{DOMAIN}_findings"
        entry_id = coordinator.entry.entry_id
        self._attr_unique_id = f"{entry_id}_findings"
        self._attr_device_info = coordinator.device_info

    async def async_added_to_hass(self) -> None:
        """Update the sensor now, and whenever the findings change."""
        self.async_on_remove(async_dispatcher_connect(self.hass, SIGNAL_UPDATED, self._async_update))
        self._async_update()

    @callback
    def _async_update(self) -> None:
        publisher = self._publisher
        if publisher.report is None or publisher.checked_at is None:
            return
        ignored = publisher.ignored.ids
        listed = publisher.report.listed(show_notes=publisher.show_notes)
        shown = [finding for finding in listed if finding.id not in ignored]
        findings, size = [], 2
        earlier, self._briefs = self._briefs, {}
        for finding in chain(shown, (finding for finding in listed if finding.id in ignored)):
            key = (finding, finding.id in ignored)
            brief = self._briefs[key] = earlier.get(key) or _brief(*key)
            if (size := size + len(json_bytes(brief)) + 1) > MAX_BYTES:
                break
            findings.append(brief)
        self._attr_native_value = len(shown)
        self._attr_extra_state_attributes = publisher.report.counts(ignored) | {
            "last_check": publisher.checked_at.isoformat(),
            "findings": findings,
        }
        self.async_write_ha_state()


def _brief(finding: RenderedFinding, is_ignored: bool) -> Any:
    return _cut(finding.public.as_dict(ignored=is_ignored, most=_MAX_ITEMS))


def _cut(value: Any) -> Any:
    if isinstance(value, str):
        return shorten(value, _MAX_TEXT)
    if isinstance(value, dict):
        return {key: _cut(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_cut(item) for item in islice(value, _MAX_ITEMS)]
    return value
