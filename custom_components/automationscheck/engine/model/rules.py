"""Defines house rules, which say what no automation may ask for."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
import json

from ..config.tree_nodes import Config, as_list
from ..domains.states import ON_OFF
from ..logic.formulas import Var
from ..logic.value_sets import DOWN, canonical
from .catalog import Catalog
from .home import OtherSource, Routine
from .messages import Value

RULE = "rule"
"""The type of the config subentry that holds a rule, and the role of its source."""


# A device passes through these or ends up in them, but no action asks for them.
_NEVER_ASKED = frozenset(
    {
        *DOWN,
        "arming",
        "buffering",
        "closing",
        "disarming",
        "error",
        "jammed",
        "locking",
        "opening",
        "pending",
        "unlocking",
    }
)


@dataclass(frozen=True, slots=True)
class Rule:
    """Reads a rule's fields from its source. The inventory file leaves out those of a private one."""

    source: OtherSource

    @property
    def id(self) -> str:
        """The id of the rule's config subentry."""
        return str(self.source.config_id)

    @property
    def entity_id(self) -> str:
        """The entity that must not get the state."""
        return str(self.source.config.get("entity_id", ""))

    @property
    def state(self) -> str:
        """The forbidden state."""
        return str(self.source.config.get("state", ""))

    @property
    def forbidden_value(self) -> Value:
        """The forbidden state, to show in a message."""
        return Value(Var(self.entity_id), canonical(self.state))

    @property
    def conditions(self) -> list[Config]:
        """Home Assistant's conditions under which the state is forbidden. None means always."""
        return as_list(self.source.config.get("conditions"))

    @property
    def exceptions(self) -> frozenset[str]:
        """The entity ids of the automations and scripts that may ask for the state."""
        return frozenset(as_list(self.source.config.get("except")))

    @property
    def keep(self) -> bool:
        """Whether some automation must also end the state when the conditions begin to hold."""
        return bool(self.source.config.get("keep"))

    @property
    def version(self) -> str:
        """A hash of what the rule says, so that what was seen of an earlier form can be told apart."""
        fields = [self.entity_id, self.state, self.conditions, sorted(self.exceptions)]
        return sha256(json.dumps(fields, sort_keys=True, default=str).encode()).hexdigest()[:16]

    def as_automation(self) -> Routine:
        """Return an automation that has the rule's conditions, so that they are read like any others."""
        config = {"triggers": [{"trigger": "homeassistant", "event": RULE}], "conditions": self.conditions}
        return Routine(f"automation.{RULE}", self.source.name, None, config | {"actions": []})

    def forbidden(self, catalog: Catalog) -> dict[str, object]:
        """Return the forbidden state of each entity that a command finally reaches, such as a group's."""
        found: dict[str, object] = {}
        for leaf in catalog.leaves(self.entity_id):
            if (source := catalog[leaf].switch_as_x) and self.state in source.states:
                found[source.switch] = ON_OFF[source.states.index(self.state)]
            else:
                found[leaf] = canonical(self.state)
        return found


def rules_in(sources: Iterable[OtherSource]) -> list[Rule]:
    """Return the rules among a home's sources."""
    return [Rule(each) for each in sources if each.role == RULE]


def askable_states(catalog: Catalog, entity_id: str) -> list[str] | None:
    """Return the states that an action can ask an entity for, or None if they are not known."""
    states = catalog.states(entity_id)
    is_fixed = states is not None and not catalog[entity_id].options
    return None if states is None else [each for each in states if not (is_fixed and each in _NEVER_ASKED)]
