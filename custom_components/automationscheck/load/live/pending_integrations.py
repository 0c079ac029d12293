"""Finds the integrations that are still being set up, and the domains in which each could add something."""

from collections.abc import Iterator
from typing import NamedTuple

from homeassistant.config_entries import ConfigEntry, ConfigEntryState
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.loader import IntegrationNotLoaded, async_get_loaded_integration

from ...const import DOMAIN
from ..ha_internals import private_attributes

SETTING_UP = (ConfigEntryState.SETUP_IN_PROGRESS, ConfigEntryState.SETUP_RETRY)
_BUSY = (*SETTING_UP, ConfigEntryState.UNLOAD_IN_PROGRESS)
_PLATFORMS = frozenset(platform.value for platform in Platform)
# An integration's own actions can stand under these.
_SHARED = frozenset({"notify", "tts"})


class PendingIntegration(NamedTuple):
    """A config entry, integration or platform that is being set up, or whose setup will be retried."""

    key: str
    possible: frozenset[str]
    """The domains in which the integration could add an entity or an action."""
    likely: frozenset[str]
    """The possible domains for which the entity registry does not already list what will be added."""


def find_all(hass: HomeAssistant) -> Iterator[PendingIntegration]:
    """Yield each config entry, integration and platform that is being set up or will be retried."""
    for entry in hass.config_entries.async_entries(include_ignore=False, include_disabled=False):
        # The lock is held between the two halves of a reload.
        if entry.domain != DOMAIN and (entry.state in _BUSY or entry.setup_lock.locked()):
            yield of_entry(hass, entry)
    for domain in private_attributes.integrations_in_setup(hass) - {DOMAIN}:
        yield _pending(hass, domain, domain, set())
    for platform, retries in private_attributes.platforms_in_setup(hass):
        if platform.platform_name != DOMAIN:
            domains = frozenset({platform.domain, platform.platform_name})
            key = f"{platform.platform_name}.{platform.domain}"
            yield PendingIntegration(key, domains, domains if retries else frozenset())


def of_entry(hass: HomeAssistant, entry: ConfigEntry) -> PendingIntegration:
    """Return the domains in which a config entry could add entities or actions."""
    entities = er.async_entries_for_config_entry(er.async_get(hass), entry.entry_id)
    return _pending(hass, entry.entry_id, entry.domain, {entity.domain for entity in entities})


def _pending(hass: HomeAssistant, key: str, domain: str, registered: set[str]) -> PendingIntegration:
    try:
        platforms = set(async_get_loaded_integration(hass, domain).platforms_exists(_PLATFORMS))
    except IntegrationNotLoaded:
        platforms = set()
    platforms |= registered
    # The actions of `light` come with the first integration that has lights.
    absent = (registered or platforms) - hass.config.components
    likely = absent | (platforms & _SHARED) if registered else platforms
    # An integration without platforms could set any state directly.
    possible = platforms or _PLATFORMS
    return PendingIntegration(key, frozenset({domain, *possible}), frozenset({domain, *likely}))
