"""Works out which lists of actions, entities and targets the files give in full, so absence is provable."""

from dataclasses import replace

from homeassistant.core import HomeAssistant
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)

from ...engine.domains.states import domain_of
from ...engine.model.home import Home
from ...engine.model.inventory import ACTION, ActionInfo, Inventory
from ..actions.registered import RegisteredActions
from ..spook import SPOOK
from . import core_actions
from .declared_entities import HELPERS
from .storage import StorageFolder

_REGISTRIES = {
    "area_id": ar.STORAGE_KEY,
    "device_id": dr.STORAGE_KEY,
    "floor_id": fr.STORAGE_KEY,
    "label_id": lr.STORAGE_KEY,
}
# Spook adds actions to these, and replaces some with ones that take more.
_EXTENDED_BY_SPOOK = frozenset({"input_number", "input_select", "number", "select", "timer"})


async def async_inventory(
    hass: HomeAssistant, home: Home, storage: StorageFolder, complete_yaml: set[str], declared: set[str]
) -> Inventory:
    """Return the `Inventory` of a folder.

    `complete_yaml` has the domains whose YAML was all read, and `declared` the actions that the YAML defines.
    """
    entries = {entry.get("domain") for entry in storage.config_entries()}
    has_spook = SPOOK in entries or (storage.config_dir / "custom_components" / SPOOK).is_dir()
    called = core_actions.called_actions((*home.automations, *home.scripts))
    domains = set(map(domain_of, called)) & core_actions.DOMAINS
    core_actions.register_notifiers(hass, called)
    names, complete = set(declared), {(ACTION, each) for each in complete_yaml & set(core_actions.COMMANDS)}
    for domain in sorted(domains - _EXTENDED_BY_SPOOK if has_spook else domains):
        if (described := await core_actions.async_register(hass, domain)) is not None:
            names |= described
            # Repositories often leave out their custom integrations.
            if (domain != "script" or domain in complete_yaml) and (
                entries or domain not in _EXTENDED_BY_SPOOK
            ):
                complete.add((ACTION, domain))
    # The registry does not list entities without a unique id. Those of these domains are all in the YAML.
    if storage.file(er.STORAGE_KEY):
        complete |= {("entity_id", each) for each in complete_yaml & {*HELPERS, "automation", "script"}}
    actions, validator = await RegisteredActions(hass).async_read()
    return replace(
        home.inventory,
        complete=frozenset(kind for kind, key in _REGISTRIES.items() if storage.file(key)),
        complete_domains=frozenset(complete),
        actions=dict.fromkeys(sorted(names), ActionInfo()) | actions,
        deleted=frozenset(home.inventory.former_ids.values()) - home.entities.keys(),
        dropped=tuple(skip for skip in home.skipped if skip.dropped),
        judge=validator,
    )


def not_checked_notice(home: Home) -> str:
    """Return the notice that says what cannot be checked without a running Home Assistant."""
    actions = "the actions of integrations"
    if not home.registry_ids:
        return (
            "there is no entity registry in .storage, so areas, floors, labels, devices and helpers made "
            f"in the editor are unknown; not judged: whether entities exist, and {actions}; "
            "the action automationscheck.export_inventory writes a file with which they are"
        )
    some = any(kind == "entity_id" for kind, _ in home.inventory.complete_domains)
    entities = "entities other than helpers, scripts and automations" if some else "entities"
    return f"not judged without a running Home Assistant: whether {entities} exist, and {actions}"
