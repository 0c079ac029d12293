"""The tests. As the pytest plugin `-p tests`, this lets them run on the newest Home Assistant too."""

from homeassistant.components import logger
from homeassistant.components.logger import helpers

# Home Assistant's test plugin is made for the oldest supported release, and imports this from its old place.
if not hasattr(logger, "_clear_logger_overwrites"):
    logger._clear_logger_overwrites = helpers._clear_logger_overwrites
