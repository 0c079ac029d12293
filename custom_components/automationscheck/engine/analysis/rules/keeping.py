"""Decides whether some automation ends a rule's forbidden state whenever its conditions begin to hold."""

from collections.abc import Iterator
from typing import NamedTuple

from ...logic.formulas import (
    BEFORE,
    FALSE,
    TRUE,
    And,
    Formula,
    In,
    Junction,
    Opaque,
    Rewriter,
    Var,
    all_of,
    any_of,
    equals,
)
from ...logic.solver import NoWitness, Witness
from ...logic.special_variables import CLOCK, LAST_CHANGED, SECOND, SUN
from ...logic.value_sets import Values
from ...model.behaviour import Behaviour, Channel, Effect, Firing, waits_of
from ...model.catalog import closure
from ...templates.evaluate.symbols import Ref, Symbol
from ..graph import Graph
from ..home_solver import topic_of
from ..pairs.shared_triggers import ANOTHER_TIME
from .reading import ReadRule

_TIMED = ("sun", "time")
_TIME_OF_DAY = (CLOCK, SECOND, SUN)


class _Ender(NamedTuple):
    """An effect that asks for another state than the forbidden one if `ends` holds."""

    behaviour: Behaviour
    effect: Effect
    ends: Formula


class Lapse(NamedTuple):
    """A change after which a rule's conditions hold and nothing ends the forbidden state."""

    cause: str
    """The entity that changes, or the clock."""
    entity_id: str
    witness: Witness | None
    enders: tuple[tuple[Behaviour, Effect], ...]
    """The effects that end the state in other situations."""
    is_sure: bool


def lapses(graph: Graph, read: ReadRule) -> Iterator[Lapse]:
    """Yield a lapse for each entity whose change can leave the state as it is."""
    for entity_id, state in read.forbidden.items():
        commands = graph.writers(Var(entity_id)).items()
        ends = [
            _Ender(each, effect, _ends(effect, state)) for each, effects in commands for effect in effects
        ]
        enders = [each for each in ends if each.ends is not FALSE and _comes_by_itself(each.effect)]
        for cause in sorted({topic_of(var) for var in read.holds.reads}):
            if lapse := _lapse(graph, read, cause, entity_id, enders):
                is_unread = any(isinstance(effect.value, Symbol) for _, effect, test in ends if test is FALSE)
                yield lapse._replace(is_sure=lapse.is_sure and not is_unread)


def _ends(effect: Effect, state: object) -> Formula:
    """Return the condition under which an effect asks for any other state."""
    if isinstance(value := effect.value, Ref) and value.plain:
        return effect.guard & ~equals(value.var, state)
    may_stay = isinstance(value, Symbol) or (state in value if isinstance(value, Values) else value == state)
    return FALSE if may_stay else effect.guard


def _comes_by_itself(effect: Effect) -> bool:
    """Whether the waits before an effect end although nothing else changes."""
    if (pause := effect.step.pause) is None or pause.seconds is not None:
        return True
    waits = waits_of(pause)
    return waits is not None and all(each.may_time_out for each in waits)


def _lapse(graph: Graph, read: ReadRule, cause: str, entity_id: str, enders: list[_Ender]) -> Lapse | None:
    before = Rewriter(lambda var: var.at(BEFORE) if topic_of(var) == cause else var)
    facts = [read.holds, ~before(_ageless(read.holds)), equals(Var(entity_id), read.forbidden[entity_id])]
    ways = [way for ender in enders for way in _on_the_change(graph, read, cause, ender)]
    for ender in enders:
        for firing in (each for each in ender.behaviour.firings if each.channel.kind in _TIMED):
            fact, way = _by_the_clock(read, cause, ender, firing, ANOTHER_TIME + len(facts))
            facts.append(fact)
            ways.append(way)
    answer = graph.solver.available(*facts, ~any_of(filter(None, ways)))
    if answer is NoWitness.IMPOSSIBLE:
        return None
    witness = answer if isinstance(answer, Witness) else None
    is_read = witness is not None and not (ways and any(isinstance(each, Opaque) for each in witness.atoms))
    behaviours = [each.behaviour for each in enders]
    is_sure = is_read and None not in ways and not _may_end_in_another_way(graph, cause, behaviours)
    return Lapse(cause, entity_id, witness, tuple(each[:2] for each in enders), is_sure)


def _on_the_change(graph: Graph, read: ReadRule, cause: str, ender: _Ender) -> Iterator[Formula | None]:
    """Yield when each trigger on the change leads to the end of the state, or None if that is not known."""
    ages = (
        each.values for each in read.holds.atoms if type(each) is In and each.var == Var(cause, LAST_CHANGED)
    )
    age = max((-each.edges[1][0] for each in ages if each.edges), default=0)
    waited = ender.effect.step.pause.seconds if ender.effect.step.pause else 0
    for behaviour, firing in graph.listeners_on(
        Channel("state", "sun.sun" if cause == CLOCK.entity else cause)
    ):
        if behaviour is not ender.behaviour or not firing.bit & ender.ends.firings:
            continue
        way = firing.test & behaviour.view(firing)(ender.ends)
        # Until the conditions have held for long enough, the state may be asked for again.
        if age <= 0:
            yield way
        elif isinstance(firing.hold, str) or waited is None:
            yield None
        elif firing.hold + waited >= age:
            yield way


def _by_the_clock(
    read: ReadRule, cause: str, ender: _Ender, firing: Firing, when: int
) -> tuple[Formula, Formula | None]:
    """Return the time at which a trigger fires, and when that ends the state or None if that is not known."""
    ends, is_time = ender.behaviour.view(firing)(ender.ends), cause == CLOCK.entity
    if ends is FALSE:
        return TRUE, FALSE
    if firing.kind == "time_pattern":
        return TRUE, None if is_time or CLOCK.entity in map(topic_of, ends.reads) else ends
    if not is_time:
        return TRUE, FALSE
    moment = all_of(each for each in firing.test.atoms if type(each) is In and each.var in _TIME_OF_DAY)
    then = Rewriter(lambda var: var.at(when) if var in _TIME_OF_DAY or var.entity == "sun.sun" else var)
    return then(moment), None if moment is TRUE else then(firing.test & read.holds & ends)


def _ageless(formula: Formula) -> Formula:
    """Return a formula without its tests of how long a state has lasted."""
    if isinstance(formula, Junction):
        return (all_of if isinstance(formula, And) else any_of)(map(_ageless, formula.parts))
    return TRUE if type(formula) is In and formula.var.attribute == LAST_CHANGED else formula


def _may_end_in_another_way(graph: Graph, cause: str, enders: list[Behaviour]) -> bool:
    """Whether a change may reach an automation that ends the state by a way that is not followed here."""
    sources = graph.definitions.with_sources([cause]) - {cause}
    by_source = [
        each
        for name in sorted(sources)
        for each, firing in graph.listeners_on(Channel("state", name))
        if firing.through != cause
    ]

    def started(behaviour: Behaviour) -> list[Behaviour]:
        return [each for action in behaviour.actions for each, _ in graph.listeners_on(action.channel)]

    first = [each for each, _ in graph.listeners_on(Channel("state", cause))]
    if any(step.unread for each in first for step in each.steps):
        return True
    reached = closure([*by_source, *(each for behaviour in first for each in started(behaviour))], started)
    unread = (
        firing
        for each in enders
        for firing in each.firings
        if not firing.kind or firing.channel.kind == "template"
    )
    return any(each in enders for each in reached) or any(
        cause in str(each.settings) or cause == CLOCK.entity for each in unread
    )
