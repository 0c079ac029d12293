"""What purpose-specific triggers and conditions mean, asked of the integrations that define them."""

from collections.abc import Iterable
from typing import Literal

from homeassistant.core import HomeAssistant
from homeassistant.helpers.automation import get_absolute_description_key
from homeassistant.loader import IntegrationNotFound, async_get_integration

from ..engine.model.home import PurposeSpec
from .ha_internals import private_attributes


async def async_meanings(
    hass: HomeAssistant, kind: Literal["trigger", "condition"], domains: Iterable[str]
) -> dict[str, PurposeSpec]:
    """The types of these integrations that can be understood. The others stay opaque."""
    meanings = {}
    for domain in sorted(set(domains)):
        try:
            integration = await async_get_integration(hass, domain)
            platform = await integration.async_get_platform(kind)
        except IntegrationNotFound, ImportError:
            continue
        if (list_types := getattr(platform, f"async_get_{kind}s", None)) is None:
            continue
        for name, cls in (await list_types(hass)).items():
            if meaning := private_attributes.meaning(cls):
                meanings[get_absolute_description_key(domain, name)] = meaning
    return meanings
