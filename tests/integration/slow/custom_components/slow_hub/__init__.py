"""An integration that brings its action and its sensor only once its hub answers."""

from homeassistant.exceptions import ConfigEntryNotReady


async def async_setup_entry(hass, entry):
    hub = hass.data["slow_hub"]
    hub.asked.set()
    if hub.manner == "retries" and not hub.answers.is_set():
        raise ConfigEntryNotReady
    if hub.manner == "hangs":
        await hub.answers.wait()

    async def register():
        await hub.answers.wait()
        hass.services.async_register("slow_hub", "ring", lambda call: None)

    entry.async_create_background_task(hass, register(), "register")
    await hass.config_entries.async_forward_entry_setups(entry, ["sensor"])
    return True


async def async_unload_entry(hass, entry):
    hass.services.async_remove("slow_hub", "ring")
    return await hass.config_entries.async_unload_platforms(entry, ["sensor"])
