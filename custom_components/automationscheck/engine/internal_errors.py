"""Logs unexpected exceptions, so that one odd value fails only the check of the item that holds it."""

import logging
from traceback import format_tb

from .model.messages import Text, text

_LOGGER = logging.getLogger(__name__)
_FRAMES = 5


def log_internal_error(subject: str, error: Exception) -> Text:
    """Log an unexpected exception, and return the reason to show the user."""
    if isinstance(error, RecursionError):
        return text("limit_depth")
    # Only the type and the place: the message might quote a secret.
    place = "".join(format_tb(error.__traceback__, -_FRAMES))
    _LOGGER.warning("Could not check %s: %s at\n%s", subject, type(error).__name__, place)
    return text("unreadable", error=type(error).__name__)
