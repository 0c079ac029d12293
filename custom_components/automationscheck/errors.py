"""Builds the translated errors that actions raise. Their texts are in `translations`."""

from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError

from .const import DOMAIN
from .render.translations import error_text


def refusal(key: str, **placeholders: str) -> ServiceValidationError:
    """Return the translated error for a request that is invalid or cannot be carried out now."""
    return ServiceValidationError(
        translation_domain=DOMAIN, translation_key=key, translation_placeholders=placeholders
    )


def failure(key: str, **placeholders: str) -> HomeAssistantError:
    """Return the translated error for a valid request that failed while it was carried out."""
    return HomeAssistantError(
        translation_domain=DOMAIN, translation_key=key, translation_placeholders=placeholders
    )


async def async_worded(hass: HomeAssistant, error: HomeAssistantError) -> str:
    """Return an error's message in the home's language. `str` gives it in English."""
    if error.translation_domain != DOMAIN or not error.translation_key:
        return str(error)
    template = await hass.async_add_executor_job(error_text, error.translation_key, hass.config.language)
    return template.format_map(error.translation_placeholders or {})
