"""Works out how the states of groups, template entities and `switch_as_x` entities follow from others."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..budget import Budget, OverBudgetError, StoppedError
from ..config.jinja import TemplateParser
from ..domains.states import GROUP_ACTIVE, GROUP_RANKS, ON_OFF, domain_of
from ..internal_errors import log_internal_error
from ..logic.formulas import NOW, STATE, TRUE, Formula, Var, all_of, any_of, compare, equals
from ..logic.value_sets import one_of, only
from ..model.catalog import Catalog
from ..model.home import Entity
from ..templates.evaluate.evaluator import TemplateEvaluator
from ..templates.evaluate.home_functions import HomeFunctions
from ..templates.evaluate.operators import among
from ..templates.evaluate.symbols import (
    ANY_NAME,
    FAILED,
    Choice,
    Handle,
    Ref,
    Symbol,
    choice,
    either,
    options,
    unknown,
)

_DEPTH = 20


class DerivedState(NamedTuple):
    """Describes how a derived entity's state is calculated from other entities."""

    value: Any
    """The state as guarded constants and other entities' values, or None if it is unreadable."""
    sources: frozenset[str]
    """The underlying entities, none of them derived, whose changes affect the state."""
    words: tuple[str, ...] | None
    """All possible states if every branch gives a constant text, otherwise None."""

    def equation(self, var: Var) -> Formula:
        """Return the formula saying that the variable equals this derived state."""
        return any_of(
            guard & (compare(var, "==", value.var) if isinstance(value, Ref) else equals(var, value))
            for guard, value in options(self.value)
        )


def _is_derived(entity: Entity) -> bool:
    return bool(entity.members or entity.template or entity.switch_as_x)


def _as_state(result: Any) -> Any:
    """Convert a template's result of None or a boolean to the text that the state becomes."""
    return "unknown" if result is None else str(result) if isinstance(result, bool) else result


class DerivedStates:
    """Works out and caches the `DerivedState` of each group, template or `switch_as_x` entity."""

    def __init__(self, catalog: Catalog, parser: TemplateParser, budget: Budget) -> None:
        self.catalog, self.templates = catalog, TemplateEvaluator(parser, budget)
        self._known: dict[str, DerivedState | None] = {}
        self._open: list[str] = []

    def with_sources(self, entity_ids: Iterable[str]) -> set[str]:
        """Return these entities plus the source entities of each derived one among them."""
        named = set(entity_ids)
        return named.union(*(found.sources for each in named if (found := self.get(each))))

    def get(self, entity_id: str) -> DerivedState | None:
        """Return how an entity's state is derived, or None if the entity has a state of its own."""
        if entity_id not in self._known:
            derived = _is_derived(self.catalog[entity_id])
            self._known[entity_id] = self._define(entity_id) if derived else None
        return self._known[entity_id]

    def _define(self, entity_id: str) -> DerivedState:
        reached: set[str] = set()
        self.templates.work = 0
        try:
            value = self._value(entity_id, reached, {})
        except StoppedError, OverBudgetError:
            raise
        except Exception as error:
            log_internal_error(entity_id, error)
            value = unknown(entity_id)
        exact = all(
            (not isinstance(option, Symbol) or (isinstance(option, Ref) and option.plain))
            and not guard.opaque
            for guard, option in options(value)
        )
        sources = frozenset(leaf for each in reached for leaf in self.catalog.leaves(each) if "." in leaf)
        results = [option for _, option in options(value) if option is not FAILED]
        words = tuple(results) if all(isinstance(each, str) for each in results) else None
        return DerivedState(value if exact else None, sources - {entity_id}, words)

    def _value(self, entity_id: str, reached: set[str], done: dict[str, Any]) -> Any:
        """Return an entity's symbolic state, expanding derived entities unless they form a cycle."""
        entity = self.catalog[entity_id]
        if not _is_derived(entity):
            reached.add(entity_id)
            return Ref(Var(entity_id), "text")
        if entity_id in self._open or len(self._open) > _DEPTH:
            return unknown(entity_id)
        if entity_id not in done:
            self._open.append(entity_id)
            try:
                work = self._group if entity.members else self._template if entity.template else self._switch
                done[entity_id] = work(entity_id, reached, done)
            finally:
                self._open.pop()
        return done[entity_id]

    def _switch(self, entity_id: str, reached: set[str], done: dict[str, Any]) -> Any:
        source = self.catalog[entity_id].switch_as_x
        assert source
        is_on = among(self._value(source.switch, reached, done), only("on"), source.switch)
        return either(is_on, source.states[1], source.states[0])

    def _ranked(self, ranks: tuple[str, ...], members: dict[str, Any]) -> Any:
        alternatives, undecided = [], TRUE
        for state in ranks[:-1]:
            some = any_of(among(value, only(state), member) for member, value in members.items())
            alternatives.append((undecided & some, state))
            undecided &= ~some
        return Choice((*alternatives, (undecided, ranks[-1])))

    def _group(self, entity_id: str, reached: set[str], done: dict[str, Any]) -> Any:
        catalog = self.catalog
        leaves = catalog.leaves(entity_id)
        reached.update(leaves)
        if ranks := GROUP_RANKS.get(domain_of(entity_id)):
            return self._ranked(ranks, {leaf: self._value(leaf, reached, done) for leaf in leaves})
        if (states := catalog.group_states(entity_id)) is None:
            return unknown(entity_id)
        inner = [member for member in catalog[entity_id].members if catalog[member].members]
        # Nested groups with one rule come to a single group, even if they contain each other.
        alike = all(catalog[member].needs_all == catalog[entity_id].needs_all for member in inner)
        tests = []
        for member in leaves if alike else catalog[entity_id].members:
            _, on = catalog.group_states(member) or ON_OFF
            active = one_of(GROUP_ACTIVE.get(on, (on,)))
            tests.append(among(self._value(member, reached, done), active, member))
        is_on = (all_of if catalog[entity_id].needs_all else any_of)(tests)
        return Choice(((is_on, states[1]), (~is_on, states[0])))

    def _template(self, entity_id: str, reached: set[str], done: dict[str, Any]) -> Any:
        def read(other: str, attribute: str) -> Any:
            if attribute == STATE:
                return self._value(other, reached, done)
            reached.add(other)
            return Ref(Var(other, attribute))

        text, home = self.catalog[entity_id].template or "", HomeFunctions(self.catalog, read, NOW)
        names = {"this": Handle("state", entity_id), ANY_NAME: True}
        if self.catalog.states(entity_id) is ON_OFF:
            value = either(self.templates.test(text, names, home, lenient=True), "on", "off")
        elif domain_of(entity_id) in ("number", "select", "sensor"):
            results = options(self.templates.value(text, names, home))
            value = choice((guard, _as_state(result)) for guard, result in results)
        else:
            value = unknown(entity_id, self.templates.value(text, names, home))
        reached.update(var.entity for var in unknown("reads", value).reads)
        return value
