"""Changes house rules on the user's behalf: for a renamed entity, and for a new exception."""

from collections.abc import Mapping
from typing import Any

from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.helpers import entity_registry as er

from ..engine.model.facts import OfRule
from ..engine.model.findings import Finding, Severity
from ..engine.references.substitution import Substitution
from ..load.live.rules import async_rule_entries, async_update_rule


@callback
def async_follow_renames(hass: HomeAssistant) -> CALLBACK_TYPE:
    """Put the new id of each renamed entity into the rules. Returns a function that stops this."""

    @callback
    def is_rename(data: Mapping[str, Any]) -> bool:
        return "old_entity_id" in data

    @callback
    def on_rename(event: Event[Any]) -> None:
        renamed = Substitution({event.data["old_entity_id"]: event.data["entity_id"]})
        for rule_id, subentry in async_rule_entries(hass).items():
            async_update_rule(hass, rule_id, renamed.data(subentry.data))

    return hass.bus.async_listen(er.EVENT_ENTITY_REGISTRY_UPDATED, on_rename, is_rename)


def can_be_an_exception(finding: Finding) -> bool:
    """Whether a finding names an automation that breaks a house rule."""
    return bool(finding.fact(OfRule) and finding.routines and finding.severity is Severity.ERROR)


@callback
def async_make_exception(hass: HomeAssistant, finding: Finding) -> bool:
    """Allow a finding's automation what its rule forbids. Returns False if there is no such rule."""
    subentry = async_rule_entries(hass).get(finding.subject)
    if subentry is None or not can_be_an_exception(finding):
        return False
    allowed = dict.fromkeys((*subentry.data.get("except", ()), finding.routines[0].entity_id))
    async_update_rule(hass, subentry.subentry_id, {**subentry.data, "except": list(allowed)})
    return True
