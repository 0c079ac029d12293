"""Purpose-specific triggers and conditions, such as `light.turned_on`, read through their `Meaning`."""

from collections.abc import Iterator
from typing import Any

from homeassistant.exceptions import HomeAssistantError

from ..domains.states import domain_of
from ..logic.formulas import BEFORE, FALSE, STATE, TRUE, Formula, In, Var, all_of, any_of, compare
from ..logic.values import ANYTHING, PRESENT, Values, is_number, one_of, only
from ..model.behaviour import Channel, Firing
from ..model.home import Meaning, Watch
from ..syntax.nodes import Config, as_list
from ..templates.operators import among, arithmetic, as_number
from ..templates.symbols import Ref
from .comparisons import bounded
from .scope import Scope


class Purpose:
    """One use of a purpose-specific type."""

    def __init__(self, scope: Scope, name: str, meaning: Meaning, config: Config) -> None:
        self.scope, self.name, self.meaning = scope, name, meaning
        self.options: Config = config.get("options") or {}
        self.watched = list(self._watched(config.get("target") or {}))

    def _watched(self, target: Config) -> Iterator[tuple[str, Watch]]:
        catalog = self.scope.reading.catalog
        for entity_id in catalog.select(target, primary_only=self.meaning.primary_only, expand=False):
            if (watch := self.meaning.domains.get(domain_of(entity_id))) is None:
                continue
            # An entity that the home does not know was named for a reason.
            known = catalog.knows(entity_id)
            if (
                watch.device_classes is None
                or not known
                or catalog[entity_id].device_class in watch.device_classes
            ):
                yield entity_id, watch

    def _wanted(self, watch: Watch) -> tuple[str, Values]:
        """The property looked at, and the values that count."""
        attribute, states = watch.attribute or STATE, watch.states
        if attribute == "is_closed" and states:
            return STATE, only("closed") if True in states else one_of(("open", "opening", "closing"))
        if self.meaning.kind == "option":
            named = [value for key, value in self.options.items() if key not in ("behavior", "for")]
            return attribute, one_of(as_list(named[0])) if len(named) == 1 else ANYTHING
        if self.meaning.kind == "leaves":
            return attribute, ~one_of(watch.from_states or ()) & PRESENT
        return attribute, one_of(states) if states else ANYTHING

    def _holds(self, entity_id: str, watch: Watch, value: Any) -> Formula:
        if self.meaning.kind not in ("number", "crossing"):
            return among(value, self._wanted(watch)[1], self.name)
        threshold = self.options.get("threshold") or {}
        if watch.scale != 1 and isinstance(value, Ref):
            value = arithmetic("*", as_number("float", value), watch.scale)
        low, high, single = (
            self._bound(entity_id, watch, threshold.get(key)) for key in ("value_min", "value_max", "value")
        )
        match threshold.get("type"):
            case "above" | "below" as side:
                return bounded(self.scope, value, [("gt" if side == "above" else "lt", single)], self.name)
            case "between" | "outside" as side:
                inside = bounded(self.scope, value, [("gteq", low), ("lteq", high)], self.name)
                return inside if side == "between" else ~inside
        return TRUE

    def _bound(self, entity_id: str, watch: Watch, config: Config | None) -> Any:
        if not config:
            return None
        if config.get("active_choice") == "entity" or "number" not in config:
            return config.get("entity")
        catalog, number = self.scope.reading.catalog, config["number"]
        unit = catalog.temperature_unit() if watch.attribute else catalog[entity_id].unit
        if self.meaning.convert and unit and is_number(number):
            try:
                return self.meaning.convert(number, config.get("unit_of_measurement"), unit)
            except HomeAssistantError:
                pass  # The entity's unit is of another kind, and the real test is never true.
        return number

    def _now(self, entity_id: str, watch: Watch) -> Formula:
        return self._holds(entity_id, watch, self.scope.read(entity_id, self._wanted(watch)[0]))

    def condition(self) -> Formula:
        """The type as a condition, apart from any `for`."""
        tests = [self._now(entity_id, watch) for entity_id, watch in self.watched]
        return all_of(tests) if self.options.get("behavior") == "all" else any_of(tests)

    def firings(self) -> Iterator[Firing]:
        """The type as a trigger, apart from any `for`."""
        behavior = self.options.get("behavior")
        tests = {entity_id: self._now(entity_id, watch) for entity_id, watch in self.watched}
        for entity_id, watch in self.watched:
            attribute, wanted = self._wanted(watch)
            var, test = Var(entity_id, attribute), tests[entity_id]
            before = var.at(BEFORE)
            if (
                self.meaning.kind in ("change", "number")
                or attribute == "event_type"
                or domain_of(entity_id) == "event"
            ):
                if domain_of(entity_id) == "event":
                    var, wanted = Var(entity_id), ANYTHING
                    test = In(Var(entity_id, "event_type"), self._wanted(watch)[1])
                test &= compare(var.at(BEFORE), "!=", var) & In(var, PRESENT)
            else:
                test &= ~self._holds(entity_id, watch, Ref(before)) & In(before, PRESENT)
            if watch.from_states:
                test &= In(before, one_of(watch.from_states))
            if behavior in ("all", "last", "first"):
                others = [other for name, other in tests.items() if name != entity_id]
                test &= ~any_of(others) if behavior == "first" else all_of(others)
            if test is not FALSE:
                yield Firing(
                    Channel("state", entity_id),
                    test,
                    self.name,
                    self.options,
                    entity_id,
                    attribute=var.attribute,
                    accepts=wanted,
                )
