"""Purpose-specific triggers and conditions, such as `light.turned_on`, read through their `PurposeSpec`."""

from collections.abc import Callable, Iterator
from typing import Any

from homeassistant.exceptions import HomeAssistantError

from ...config.nodes import Config, as_list
from ...domains.states import domain_of
from ...logic.formulas import (
    BEFORE,
    FALSE,
    STATE,
    TRUE,
    Formula,
    In,
    SkippedIfMissing,
    Var,
    all_of,
    any_of,
    compare,
)
from ...logic.values import ANYTHING, PRESENT, Values, is_number, one_of, only
from ...model.behaviour import Channel, Firing
from ...model.home import DomainSpec, PurposeSpec
from ...model.messages import NamedTarget, text
from ...templates.evaluate.operators import among, arithmetic, as_number
from ...templates.evaluate.symbols import Ref, unknown
from ..scope import Scope
from .comparisons import bounded


class PurposeReader:
    """One use of a purpose-specific type."""

    def __init__(self, scope: Scope, name: str, meaning: PurposeSpec, config: Config) -> None:
        self.scope, self.name, self.meaning = scope, name, meaning
        self.options: Config = config.get("options") or {}
        found = list(self._watched(config.get("target") or {}))
        self.watched = [(entity_id, watch) for entity_id, watch in found if watch.readable]
        self.unread = [entity_id for entity_id, watch in found if not watch.readable]

    def _watched(self, target: Config) -> Iterator[tuple[str, DomainSpec]]:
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

    def _wanted(self, watch: DomainSpec) -> tuple[str, Values]:
        """The property looked at, and the values that count."""
        attribute, states = watch.attribute or STATE, watch.states
        if attribute == "is_closed" and states:
            return STATE, only("closed") if True in states else one_of(("open", "opening", "closing"))
        if self.meaning.option:
            return attribute, one_of(as_list(self.options.get(self.meaning.option)))
        if self.meaning.kind == "leaves":
            return attribute, ~one_of(watch.from_states or ()) & PRESENT
        return attribute, one_of(states) if states else ANYTHING

    def _holds(self, entity_id: str, watch: DomainSpec, value: Any) -> Formula:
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

    def _bound(self, entity_id: str, watch: DomainSpec, config: Config | None) -> Any:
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

    def _now(self, entity_id: str, watch: DomainSpec) -> Formula:
        return self._holds(entity_id, watch, self.scope.read(entity_id, self._wanted(watch)[0]))

    def _left_out(self, entity_id: str, watch: DomainSpec) -> Formula:
        """When `behavior: all` does not count an entity."""
        when = self.scope.reading.when
        # A helper that the run has just set is there.
        if not isinstance(self.scope.read(entity_id), Ref):
            return FALSE
        test: Formula = SkippedIfMissing(Var(entity_id, STATE, when))
        if self.meaning.needs_value and watch.attribute:
            test |= SkippedIfMissing(Var(entity_id, watch.attribute, when))
        if self.meaning.needs_feature:
            # No state tells this, and no witness assumes it.
            test |= SkippedIfMissing(Var(entity_id, f"@feature of {self.name}"))
        return test

    def _lasted(self, entity_id: str, watch: DomainSpec, unchanged: Formula) -> Formula:
        """`for` counts from when the test came to hold, which is the last change only for a single state."""
        attribute, wanted = self._wanted(watch)
        if unchanged is TRUE or (attribute == STATE and len(wanted.listed() or ()) == 1):
            return unchanged
        value, key = self.scope.read(entity_id, attribute), (self.name, repr(self.options))
        lasted = unknown(key, value, when=self.scope.reading.when).test(
            text("unread_duration", entity=NamedTarget(entity_id))
        )
        return unchanged | lasted if attribute == STATE else lasted

    def condition(self, unchanged: Callable[[str], Formula]) -> Formula:
        """The type as a condition. `unchanged` tests that an entity's state is as old as the `for`."""
        tests = [
            self._now(entity_id, watch) & self._lasted(entity_id, watch, unchanged(entity_id))
            for entity_id, watch in self.watched
        ]
        if self.options.get("behavior") != "all":
            return any_of(tests)
        return all_of(test | self._left_out(*each) for test, each in zip(tests, self.watched, strict=True))

    def firings(self) -> Iterator[Firing]:
        """The type as a trigger, apart from any `for`."""
        behavior = self.options.get("behavior")
        tests = {entity_id: self._now(entity_id, watch) for entity_id, watch in self.watched}
        if behavior in ("all", "last"):
            needed = {name: tests[name] | self._left_out(name, watch) for name, watch in self.watched}
        elif behavior == "first" and not self.options.get("for"):
            # During a `for`, the others may follow.
            needed = {name: ~test for name, test in tests.items()}
        else:
            needed = {}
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
            test &= all_of(other for name, other in needed.items() if name != entity_id)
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
