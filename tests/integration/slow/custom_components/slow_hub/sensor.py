from homeassistant.components.sensor import SensorEntity


class Level(SensorEntity):
    """Without a unique id, so the registry knows nothing of it."""

    _attr_name = "Level"
    _attr_native_value = 1
    _attr_should_poll = False


async def async_setup_entry(hass, entry, add):
    async def discover():
        await hass.data["slow_hub"].answers.wait()
        add([Level()])

    entry.async_create_background_task(hass, discover(), "discover")
