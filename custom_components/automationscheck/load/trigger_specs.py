"""Asks integrations what their purpose-specific triggers and conditions test."""

from collections.abc import Iterable
from typing import Literal

from homeassistant.core import HomeAssistant
from homeassistant.helpers.automation import get_absolute_description_key
from homeassistant.loader import IntegrationNotFound, async_get_integration

from ..engine.model.home import PurposeSpec
from .ha_internals import private_attributes


async def async_purpose_specs(
    hass: HomeAssistant, kind: Literal["trigger", "condition"], domains: Iterable[str]
) -> dict[str, PurposeSpec]:
    """Return a `PurposeSpec` for each trigger or condition type of these domains that can be understood."""
    specs = {}
    for domain in sorted(set(domains)):
        try:
            integration = await async_get_integration(hass, domain)
            platform = await integration.async_get_platform(kind)
        except IntegrationNotFound, ImportError:
            continue
        if (list_types := getattr(platform, f"async_get_{kind}s", None)) is None:
            continue
        for name, cls in (await list_types(hass)).items():
            if spec := private_attributes.purpose_spec(cls):
                specs[get_absolute_description_key(domain, name)] = spec
    return specs
