"""Sets the integration up, unloads it and removes it."""

from datetime import timedelta

from homeassistant.const import EVENT_HOMEASSISTANT_STOP, Platform
from homeassistant.core import CoreState, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_track_time_interval
from homeassistant.helpers.start import async_at_started

from .api.actions import async_register_actions
from .api.llm_api import async_register_tools
from .api.websocket import async_register_commands
from .coordinator import CheckEntry, Coordinator
from .editing.undo_store import async_undo_store
from .frontend import async_keep_page, async_keep_resource, async_setup_card
from .monitor.observation_store import ObservationStore
from .monitor.why.starts import async_note_start
from .runtime import repair_issues
from .runtime.ignored_findings import IgnoredFindings
from .runtime.missing_and_renamed_entities import EntityHistoryStore
from .runtime.new_finding_events import NewFindingEvents
from .runtime.rule_upkeep import async_follow_renames
from .runtime.usage_store import UsageStore

_PLATFORMS = [Platform.BINARY_SENSOR, Platform.SENSOR]
_INTERVAL = timedelta(hours=6)


@callback
def async_register(hass: HomeAssistant) -> None:
    """Register the actions, the websocket commands and the card."""
    if hass.state is not CoreState.running:
        async_at_started(hass, async_note_start)
    async_register_actions(hass)
    async_register_commands(hass)
    async_setup_card(hass)


async def async_start(hass: HomeAssistant, entry: CheckEntry) -> None:
    """Read the stores, add the sensors, and check as soon as Home Assistant has started."""
    await async_keep_resource(hass, wanted=True)
    await async_keep_page(hass, wanted=True)
    entry.runtime_data = coordinator = Coordinator(hass, entry)
    await coordinator.entity_history.async_load()
    await coordinator.usage.async_load()
    await coordinator.publisher.async_load()
    await coordinator.async_watch()
    await hass.config_entries.async_forward_entry_setups(entry, _PLATFORMS)
    for stop in (
        coordinator.publisher.async_listen(),
        coordinator.entity_history.async_listen(),
        async_follow_renames(hass),
        hass.bus.async_listen(EVENT_HOMEASSISTANT_STOP, coordinator.async_stop),
        hass.bus.async_listen("lovelace_updated", coordinator.async_dashboard_saved),
        # This comes before the stop ends the runs.
        hass.async_add_shutdown_job(HassJob(coordinator.waiting_runs.async_shut_down)),
        entry.add_update_listener(_async_options_changed),
        async_track_time_interval(hass, coordinator.async_check_now, _INTERVAL, cancel_on_shutdown=True),
        async_at_started(hass, coordinator.async_check_now),
        async_register_tools(hass, entry),
    ):
        entry.async_on_unload(stop)


async def _async_options_changed(hass: HomeAssistant, entry: CheckEntry) -> None:
    entry.runtime_data.async_check_now()


async def async_stop(hass: HomeAssistant, entry: CheckEntry) -> bool:
    """Stop checking, write the stores and remove the sensors."""
    coordinator = entry.runtime_data
    coordinator.async_stop()
    # A reload must not throw the user off the page.
    if entry.disabled_by:
        await async_keep_page(hass, wanted=False)
    await coordinator.publisher.async_stop()
    await coordinator.entity_history.async_flush()
    await coordinator.usage.async_flush()
    if monitor := coordinator.watching.monitor:
        await monitor.evidence.async_flush()
    return await hass.config_entries.async_unload_platforms(entry, _PLATFORMS)


async def async_remove(hass: HomeAssistant) -> None:
    """Delete the repairs, the page, the dashboard resource and all that is stored."""
    await repair_issues.async_withdraw(hass)
    for store in (IgnoredFindings, NewFindingEvents, EntityHistoryStore, ObservationStore, UsageStore):
        await store(hass).async_remove()
    undos = await async_undo_store(hass)
    undos.records.clear()
    await undos.async_remove()
    await async_keep_resource(hass, wanted=False)
    await async_keep_page(hass, wanted=False)
