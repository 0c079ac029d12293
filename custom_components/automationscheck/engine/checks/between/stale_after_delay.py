"""An automation waits, then acts without looking again, and so overrides the answer to a reversal."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from ...analysis.graph import Commands, Graph
from ...analysis.pairs.grouping import Clash, ClashText, KnownClashes, group_clashes
from ...analysis.pairs.search import opponents_meet, search_entities
from ...analysis.pairs.shared_triggers import ANOTHER_TIME, LATER, TriggeredRun, differ, is_final_command
from ...analysis.timing.blocked_restarts import blocked_restarts
from ...analysis.witness_conditions import assumptions
from ...domains.states import domain_of
from ...edits.conditions import InexpressibleError
from ...edits.context import FixContext, own_step
from ...edits.guards import (
    Test,
    any_way,
    has_run_since,
    is_on,
    is_reversed,
    misses_a_dropout,
    skip_step,
    started_by,
)
from ...edits.operations import Edit, Guard, Proposal
from ...logic.formulas import BEFORE, FALSE, NOW, TRUE, Formula, Opaque, Rewriter, Var
from ...logic.solver import NoWitness, Witness
from ...model.behaviour import Behaviour, Channel, Effect, Firing, Pause
from ...model.findings import Severity
from ...model.home import Routine
from ...model.location import Location
from ...model.messages import Duration, NamedTarget, Text, Value, listing, text
from ...observations.confirmation import between_its_automations
from ..check import Check

# How soon a change can be taken back. A shorter pause only gives a device time to settle.
_SOONEST_REVERSAL = {"sun": 3600, "person": 30}
_SETTLING_SECONDS = 2
_ANSWERS_TRIED = 4


def _stale_steps(graph: Graph) -> list[Clash]:
    restarting = (
        each
        for each in graph.automations
        if each.mode == "restart" and each.wait_steps and each.gate is not TRUE
    )
    return [*search_entities(graph, _clashes, _is_contested), *graph.each(restarting, blocked_restarts)]


def _is_contested(graph: Graph, _: str, commands: Commands) -> bool:
    late = [effect for effects in commands.values() for effect in effects if effect.step.pause]
    return len(commands) > 1 and bool(late) and opponents_meet(graph, commands)


def _clashes(graph: Graph, entity_id: str) -> Iterator[Clash]:
    known_clashes = KnownClashes()
    for sides, effect, pause in _late_steps(graph, entity_id):
        first, second = (side.behaviour for side in sides)
        worst = Severity.NOTE if _harmless(effect) else Severity.WARNING
        if not known_clashes.has(entity_id, first, second, worst) and (
            clash := _clash(graph, sides, effect, pause, graph.writers(effect.var)[second])
        ):
            yield known_clashes.add(clash)


def _late_steps(
    graph: Graph, entity_id: str
) -> Iterator[tuple[tuple[TriggeredRun, TriggeredRun], Effect, Pause]]:
    """Each value set after a wait, with each other automation that sets it too and hears the same entity."""
    for behaviour, effects in graph.commands_to(entity_id).items():
        for effect in reversed(effects):
            if (pause := effect.step.pause) and not effect.relative:
                yield from ((sides, effect, pause) for sides in _opponents(graph, behaviour, effect))


def _opponents(
    graph: Graph, behaviour: Behaviour, effect: Effect
) -> Iterator[tuple[TriggeredRun, TriggeredRun]]:
    writers = graph.writers(effect.var)
    for firing in behaviour.firings:
        kind, watched = firing.channel
        if kind == "state" and firing.bit & effect.guard.firings and watched != effect.entity:
            hearers = graph.hearers(firing.channel)
            graph.budget.spend(len(hearers))
            yield from (
                (TriggeredRun(behaviour, firing), TriggeredRun(other, reversal))
                for other, reversal in hearers
                if other is not behaviour and other in writers and not reversal.through
            )


def _harmless(effect: Effect) -> bool:
    return domain_of(effect.entity) == "light" and effect.value == "off"


def _clash(
    graph: Graph,
    sides: tuple[TriggeredRun, TriggeredRun],
    effect: Effect,
    pause: Pause,
    answers: list[Effect],
) -> Clash | None:
    first, second = sides
    entity_id, possible = first.firing.channel.name, graph.solver.possible
    opposite = [i for i, a in enumerate(answers) if not a.relative and differ(effect.value, a.value) is TRUE]
    hold = second.firing.hold
    if not opposite or (hold and (isinstance(hold, str) or hold >= (pause.seconds or hold + 1))):
        return None
    if _looks_again(graph, sides, effect, pause) or _called_off(graph, sides, effect):
        return None

    def reversed_(var: Var) -> Var:
        return var.at(NOW if var.when == BEFORE else LATER) if var.entity == entity_id else var

    def instead(var: Var) -> Var:
        return var.at(ANOTHER_TIME if var.when == BEFORE else LATER) if var.entity == entity_id else var

    timed = first.behaviour.timed_view(first.firing)
    own = graph.writers(effect.var)[first.behaviour]
    final = is_final_command(
        own, own.index(effect), lambda each: each.guard if each.step.pause is pause else FALSE
    )
    waits = first.firing.test & timed(final & effect.step.late)
    for index in graph.first(_ANSWERS_TRIED, opposite[::-1], second.behaviour):
        answer = Rewriter(reversed_)(second.firing.test & is_final_command(answers, index, second.at_once))
        if not isinstance(witness := graph.settle(first.behaviour, possible(waits, answer)), Witness):
            continue
        # It is a reversal only if the new state could not have led to the same late action.
        if possible(answer, Rewriter(instead)(waits)) is not NoWitness.IMPOSSIBLE or _restarts(
            graph, first, answer, reversed_
        ):
            continue
        soonest = _SOONEST_REVERSAL.get(_kind(graph, entity_id), _SETTLING_SECONDS)
        brief = pause.seconds is not None and pause.seconds < soonest
        severity = Severity.NOTE if _harmless(effect) or brief or assumptions(witness) else Severity.WARNING
        guards = (timed(effect.step.guard), Rewriter(reversed_)(second.at_once(answers[index])))
        return Clash(
            effect.entity, severity, sides, (effect, answers[index]), witness, guards, changed=[entity_id]
        )
    return None


def _kind(graph: Graph, entity_id: str) -> str:
    """Its domain, where all that tells presence counts as a person."""
    domain = domain_of(next(iter(graph.catalog.leaves(entity_id)), entity_id))
    return "person" if domain in ("device_tracker", "zone") else domain


def _looks_again(
    graph: Graph, sides: tuple[TriggeredRun, TriggeredRun], effect: Effect, pause: Pause
) -> bool:
    """Whether it tests, or waits for, something that the reversal or its answer changes."""
    entity_id = sides[0].firing.channel.name
    telling = {entity_id, *(each.entity for each in sides[1].behaviour.effects)}
    seen = set(pause.watched)
    for atom in effect.step.guard.atoms:
        if isinstance(atom, Opaque) and atom.var.when >= pause.since:
            return True
        seen |= {var.entity for var in atom.variables if var.when >= pause.since}
    if any(each.startswith("zone.") for each in seen) and _kind(graph, entity_id) == "person":
        return True
    return not graph.definitions.with_sources(telling).isdisjoint(graph.definitions.with_sources(seen))


def _called_off(graph: Graph, sides: tuple[TriggeredRun, TriggeredRun], effect: Effect) -> bool:
    """Whether the other automation stops the waiting run, or the run reverses its own trigger."""
    first, second = sides
    if first.behaviour in graph.writers(Var(first.firing.channel.name)):
        return True
    if second.behaviour in graph.writers(Var(first.behaviour.routine.entity_id)):
        return True
    scripts = [
        script
        for script in first.behaviour.called
        if script.is_script and script.entity_id in effect.step.via
    ]
    interruptible = {
        script.entity_id for script in scripts if script.config.get("mode") in ("restart", "queued")
    }
    return bool(scripts) and any(
        step.action in ("script.turn_off", "homeassistant.turn_off") or not interruptible.isdisjoint(step.via)
        for step in second.behaviour.steps
    )


def _restarts(graph: Graph, first: TriggeredRun, answer: Formula, reversed_: Callable[[Var], Var]) -> bool:
    behaviour = first.behaviour
    return behaviour.mode == "restart" and any(
        graph.solver.possible(answer, Rewriter(reversed_)(TriggeredRun(behaviour, firing).started()))
        for other, firing in graph.hearers(first.firing.channel)
        if other is behaviour
    )


def _story(_: Graph, clash: Clash) -> ClashText:
    (first, second), (one, other) = clash.sides, clash.actions
    assert isinstance(other, Effect)
    if clash.timeline:
        lead = text(
            "stale_restart",
            automation=first.behaviour.routine,
            deed=one,
            entity=NamedTarget(first.firing.channel.name),
        )
        return ClashText((lead,), text("stale_restart_advice"), first.firing)
    seconds = one.step.pause and one.step.pause.seconds
    waits = text("waits_for", duration=Duration(seconds)) if seconds else text("waits")
    lead = text(
        "stale_after_delay", trigger=first.firing, first=first.behaviour.routine, waits=waits, deed=one
    )
    value = Value(other.var, other.value)
    answer = text(
        "stale_after_delay_answer", trigger=second.firing, second=second.behaviour.routine, value=value
    )
    return ClashText((lead, answer), text("stale_after_delay_advice"), first.firing)


def look_again(case: FixContext) -> Iterator[Proposal]:
    """Skip a late step if its trigger's entity has changed back, and the other automation has answered."""
    named, entities = set(case.finding.locations), case.finding.extent.entities
    edits: dict[Routine, list[Edit]] = {}
    aimed, sensors, details = dict[Routine, int](), list[NamedTarget](), list[Text]()
    with suppress(InexpressibleError):
        for behaviour in case.behaviours:
            late: dict[Location, list[Effect]] = {}
            for effect in behaviour.effects:
                if effect.step.pause and effect.step.location in named and effect.entity in entities:
                    late.setdefault(own_step(effect.step), []).append(effect)
            for place, effects in late.items():
                firings = [
                    firing
                    for firing in behaviour.firings
                    if behaviour.location(firing) in named
                    and any(firing.bit & e.guard.firings for e in effects)
                ]
                ways = [
                    [
                        started_by(behaviour, [each]),
                        *_has_answered(case, behaviour, each),
                        *is_reversed(case, each),
                    ]
                    for each in firings
                ]
                if ways:
                    routine, alias = behaviour.routine, text("fix_alias_still")
                    edits.setdefault(routine, []).append(
                        skip_step(case, place, entities, alias, any_way(ways))
                    )
                    aimed[routine] = aimed.get(routine, 0) | sum(each.bit for each in firings)
                    details += (one for each in firings for one in misses_a_dropout(case, behaviour, each))
                    sensors += (NamedTarget(each.channel.name) for each in firings)
        guard = Guard(aimed, {Channel("state", each) for each in entities}, case.finding.routines)
        yield Proposal(text("fix_look_again", entities=listing(sensors)), edits, tuple(details), guard=guard)


def _has_answered(case: FixContext, late: Behaviour, firing: Firing) -> list[Test]:
    """Another automation of the finding that hears the same entity has run during the wait."""
    hearers = dict.fromkeys(each for each, _ in case.graph.hearers(firing.channel))
    others = [each for each in hearers if each in case.behaviours and each is not late]
    return any_way([[is_on(each), has_run_since(each.routine.entity_id, firing)] for each in others] or [[]])


CHECK = Check(
    ("stale_after_delay",),
    _stale_steps,
    lambda graph, clashes: group_clashes(graph, "stale_after_delay", clashes, _story),
    fixes=(look_again,),
    confirmed_by=between_its_automations("stale_after_delay"),
)
