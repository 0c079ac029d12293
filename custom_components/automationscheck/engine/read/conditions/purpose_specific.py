"""Reads purpose-specific triggers and conditions, such as `light.turned_on`, using their `PurposeSpec`."""

from collections.abc import Callable, Iterator
from typing import Any

from homeassistant.exceptions import HomeAssistantError

from ...config.tree_nodes import Config, as_list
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
from ...logic.value_sets import ANYTHING, PRESENT, Values, is_number, one_of, only
from ...model.behaviour import Channel, Firing
from ...model.home import DomainSpec, PurposeSpec
from ...model.messages import NamedTarget, text
from ...templates.evaluate.operators import among, arithmetic, as_number
from ...templates.evaluate.symbols import Ref, unknown
from ..scope import Scope
from .comparisons import bounded


class PurposeReader:
    """Reads one purpose-specific trigger into firings, or one such condition into a formula."""

    def __init__(self, scope: Scope, name: str, purpose: PurposeSpec, config: Config) -> None:
        self.scope, self.name, self.purpose = scope, name, purpose
        self.options: Config = config.get("options") or {}
        found = list(self._watched(config.get("target") or {}))
        self.watched = [(entity_id, spec) for entity_id, spec in found if spec.readable]
        self.unread = [entity_id for entity_id, spec in found if not spec.readable]

    def _watched(self, target: Config) -> Iterator[tuple[str, DomainSpec]]:
        catalog = self.scope.builder.catalog
        for entity_id in catalog.select(target, primary_only=self.purpose.primary_only, expand=False):
            if (spec := self.purpose.domains.get(domain_of(entity_id))) is None:
                continue
            # An unknown entity is kept: it was named for a reason.
            known, classes = catalog.knows(entity_id), spec.device_classes
            if classes is None or not known or catalog[entity_id].device_class in classes:
                yield entity_id, spec

    def _wanted(self, spec: DomainSpec) -> tuple[str, Values]:
        """Return the attribute (or state) that is tested, and the values that pass."""
        attribute, states = spec.attribute or STATE, spec.states
        if attribute == "is_closed" and states:
            return STATE, only("closed") if True in states else one_of(("open", "opening", "closing"))
        if self.purpose.option:
            return attribute, one_of(as_list(self.options.get(self.purpose.option)))
        if self.purpose.kind == "leaves":
            return attribute, ~one_of(spec.from_states or ()) & PRESENT
        return attribute, one_of(states) if states else ANYTHING

    def _holds(self, entity_id: str, spec: DomainSpec, value: Any) -> Formula:
        if self.purpose.kind not in ("number", "crossing"):
            return among(value, self._wanted(spec)[1], self.name)
        threshold = self.options.get("threshold") or {}
        if spec.scale != 1 and isinstance(value, Ref):
            value = arithmetic("*", as_number("float", value), spec.scale)
        low, high, single = (
            self._bound(entity_id, spec, threshold.get(key)) for key in ("value_min", "value_max", "value")
        )
        match threshold.get("type"):
            case "above" | "below" as side:
                return bounded(self.scope, value, [("gt" if side == "above" else "lt", single)], self.name)
            case "between" | "outside" as side:
                inside = bounded(self.scope, value, [("gteq", low), ("lteq", high)], self.name)
                return inside if side == "between" else ~inside
        return TRUE

    def _bound(self, entity_id: str, spec: DomainSpec, config: Config | None) -> Any:
        if not config:
            return None
        if config.get("active_choice") == "entity" or "number" not in config:
            return config.get("entity")
        catalog, number = self.scope.builder.catalog, config["number"]
        unit = catalog.temperature_unit() if spec.attribute else catalog[entity_id].unit
        if self.purpose.convert and unit and is_number(number):
            try:
                return self.purpose.convert(number, config.get("unit_of_measurement"), unit)
            except HomeAssistantError:
                pass  # The entity's unit is of another kind, and the real test is never true.
        return number

    def _now(self, entity_id: str, spec: DomainSpec) -> Formula:
        return self._holds(entity_id, spec, self.scope.read(entity_id, self._wanted(spec)[0]))

    def _skipped(self, entity_id: str, spec: DomainSpec) -> Formula:
        """Return the condition under which `behavior: all` skips an entity, such as being unavailable."""
        when = self.scope.builder.when
        # A helper that the run has just set cannot be unavailable.
        if not isinstance(self.scope.read(entity_id), Ref):
            return FALSE
        test: Formula = SkippedIfMissing(Var(entity_id, STATE, when))
        if self.purpose.needs_value and spec.attribute:
            test |= SkippedIfMissing(Var(entity_id, spec.attribute, when))
        if self.purpose.needs_feature:
            # No state shows whether the feature is missing, and no witness assumes that it is.
            test |= SkippedIfMissing(Var(entity_id, f"@feature of {self.name}"))
        return test

    def _lasted(self, entity_id: str, spec: DomainSpec, unchanged: Formula) -> Formula:
        """Return the formula for an entity's test having held as long as the `for` option demands."""
        # `for` counts from when the test came to hold, which is the last change only for a single state.
        attribute, wanted = self._wanted(spec)
        if unchanged is TRUE or (attribute == STATE and len(wanted.listed() or ()) == 1):
            return unchanged
        value, key = self.scope.read(entity_id, attribute), (self.name, repr(self.options))
        source = text("unread_duration", entity=NamedTarget(entity_id))
        lasted = unknown(key, value, when=self.scope.builder.when).test(source)
        return unchanged | lasted if attribute == STATE else lasted

    def condition(self, unchanged: Callable[[str], Formula]) -> Formula:
        """Return the condition's formula. `unchanged` tests that an entity's state is as old as `for`."""
        tests = [
            self._now(entity_id, spec) & self._lasted(entity_id, spec, unchanged(entity_id))
            for entity_id, spec in self.watched
        ]
        if self.options.get("behavior") != "all":
            return any_of(tests)
        return all_of(test | self._skipped(*each) for test, each in zip(tests, self.watched, strict=True))

    def firings(self) -> Iterator[Firing]:
        """Yield the trigger's firing for each watched entity, ignoring any `for` option."""
        behavior = self.options.get("behavior")
        tests = {entity_id: self._now(entity_id, spec) for entity_id, spec in self.watched}
        if behavior in ("all", "last"):
            needed = {name: tests[name] | self._skipped(name, spec) for name, spec in self.watched}
        elif behavior == "first" and not self.options.get("for"):
            # During a `for`, the other entities may come to match too.
            needed = {name: ~test for name, test in tests.items()}
        else:
            needed = {}
        for entity_id, spec in self.watched:
            attribute, wanted = self._wanted(spec)
            var, test = Var(entity_id, attribute), tests[entity_id]
            before, is_event = var.at(BEFORE), domain_of(entity_id) == "event"
            if self.purpose.kind in ("change", "number") or attribute == "event_type" or is_event:
                if is_event:
                    var, wanted = Var(entity_id), ANYTHING
                    test = In(Var(entity_id, "event_type"), self._wanted(spec)[1])
                test &= compare(var.at(BEFORE), "!=", var) & In(var, PRESENT)
            else:
                test &= ~self._holds(entity_id, spec, Ref(before)) & In(before, PRESENT)
            if spec.from_states:
                test &= In(before, one_of(spec.from_states))
            test &= all_of(other for name, other in needed.items() if name != entity_id)
            if test is not FALSE:
                channel = Channel("state", entity_id)
                yield Firing(channel, test, self.name, self.options, entity_id, 0, var.attribute, wanted)
