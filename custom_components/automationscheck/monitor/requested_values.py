"""Decides whether an entity's change is what a run asked for.

An entity keeps a command's context for some seconds, also for what a person or the device does next.
"""

from collections.abc import Iterable
from typing import Any

from homeassistant.core import Event, HomeAssistant

from ..engine.domains.actions import PropertyWrite
from ..engine.domains.level_tolerances import is_on_the_way
from ..engine.logic.formulas import STATE
from ..engine.logic.value_sets import Values, canonical
from ..engine.model.catalog import Catalog
from ..engine.templates.evaluate.symbols import Symbol
from ..load.live.call_effects import async_call_effects
from .step_locator import contradicts


class RequestedValues:
    """Collects the values that the action calls of one run requested of one entity."""

    def __init__(
        self, hass: HomeAssistant, catalog: Catalog, calls: Iterable[Event[Any]], entity_id: str
    ) -> None:
        self.asked: dict[str, list[PropertyWrite]] = {}
        """The requested writes, by attribute."""
        self.last: float | None = None
        """When the last call to the entity was made, or None if there was none."""
        self._entity_id = entity_id
        for call in calls:
            for var, write in async_call_effects(hass, catalog, call.data).items():
                if var.entity == entity_id:
                    self.asked.setdefault(var.attribute, []).append(write)
                    self.last = call.time_fired_timestamp

    def rule_out_state(self, state: str) -> bool:
        """Whether the calls requested a state, but none of them this one."""
        asked, entity_id = self.asked.get(STATE, ()), self._entity_id
        return bool(asked) and all(not w.relative and contradicts(entity_id, w.value, state) for w in asked)

    def rule_out_setting(self, attribute: str, old: Any, new: Any) -> bool:
        """Whether the calls set this attribute, but none of them explains its move from `old` to `new`."""
        asked = self.asked.get(attribute, ())
        return bool(asked) and not any(
            write.relative
            or isinstance(write.value, Symbol | Values)
            or is_on_the_way(attribute, canonical(old), canonical(new), canonical(write.value))
            for write in asked
        )
