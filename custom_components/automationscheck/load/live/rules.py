"""Reads and writes the house rules, which are subentries of the integration's config entry."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from homeassistant.config_entries import ConfigSubentry
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import condition, config_validation as cv

from ...const import DOMAIN
from ...engine.config.tree_nodes import Config
from ...engine.model.home import OtherSource
from ...engine.model.rules import RULE

RULES_URL = f"/config/integrations/integration/{DOMAIN}"


@callback
def async_rule_entries(hass: HomeAssistant) -> dict[str, ConfigSubentry]:
    """Return the subentry of each rule by its id."""
    subentries = (
        each for entry in hass.config_entries.async_entries(DOMAIN) for each in entry.subentries.values()
    )
    return {each.subentry_id: each for each in subentries if each.subentry_type == RULE}


def rule_source(subentry: ConfigSubentry) -> OtherSource:
    """Return a rule as a source, like any other configuration that names entities."""
    return OtherSource(
        "", subentry.title, subentry.subentry_id, dict(subentry.data), "rule", "rules", RULES_URL
    )


@callback
def async_update_rule(hass: HomeAssistant, rule_id: str, data: Mapping[str, Any]) -> None:
    """Store a rule's new fields. Raises `KeyError` if it is gone."""
    subentry = async_rule_entries(hass)[rule_id]
    hass.config_entries.async_update_subentry(
        hass.config_entries.async_entries(DOMAIN)[0], subentry, data=data
    )


async def async_condition_test(hass: HomeAssistant, conditions: list[Config]) -> Any:
    """Return Home Assistant's own test of conditions, or raise what it raises for invalid ones."""
    config = cv.CONDITION_SCHEMA({"condition": "and", "conditions": deepcopy(conditions)})
    return await condition.async_from_config(
        hass, await condition.async_validate_condition_config(hass, config)
    )
