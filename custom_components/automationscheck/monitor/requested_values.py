"""Whether a change is what a run asked for.

An entity keeps a command's context for some seconds, also for what a hand or the device itself does next.
"""

from collections.abc import Iterable
from typing import Any

from homeassistant.core import Event, HomeAssistant

from ..engine.domains.actions import PropertyWrite
from ..engine.domains.levels import is_on_the_way
from ..engine.logic.formulas import STATE
from ..engine.logic.values import Values, canonical
from ..engine.model.catalog import Catalog
from ..engine.templates.evaluate.symbols import Symbol
from ..load.live.call_effects import async_orders
from .step_locator import contradicts


class RequestedValues:
    """What the calls of one run asked of one entity."""

    def __init__(
        self, hass: HomeAssistant, catalog: Catalog, calls: Iterable[Event[Any]], entity_id: str
    ) -> None:
        self.asked: dict[str, list[PropertyWrite]] = {}
        """By attribute."""
        self.last: float | None = None
        """When the last of them was made."""
        self._entity_id = entity_id
        for call in calls:
            for var, write in async_orders(hass, catalog, call.data).items():
                if var.entity == entity_id:
                    self.asked.setdefault(var.attribute, []).append(write)
                    self.last = call.time_fired_timestamp

    def rule_out_state(self, state: str) -> bool:
        """Whether they asked for a state, and never for this one."""
        asked = self.asked.get(STATE, ())
        return bool(asked) and all(
            not write.relative and contradicts(self._entity_id, write.value, state) for write in asked
        )

    def rule_out_setting(self, attribute: str, old: Any, new: Any) -> bool:
        """Whether they asked for that setting, and never for where it went."""
        asked = self.asked.get(attribute, ())
        return bool(asked) and not any(
            write.relative
            or isinstance(write.value, Symbol | Values)
            or is_on_the_way(attribute, canonical(old), canonical(new), canonical(write.value))
            for write in asked
        )
