"""Finds a step after a wait that overrides another automation's reaction to the trigger changing back."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from ...analysis.command_index import Commands
from ...analysis.graph import Graph
from ...analysis.pairs.clash_findings import Clash, ClashText, KnownClashes, group_clashes
from ...analysis.pairs.search_by_entity import may_conflict, search_entities
from ...analysis.pairs.shared_triggers import ANOTHER_TIME, LATER, TriggeredRun, differ, is_final_command
from ...analysis.timing.conditions_block_restart import blocked_restarts
from ...analysis.witness_conditions import assumptions
from ...domains.states import domain_of
from ...edits.fix_context import FixContext, own_location
from ...edits.formula_to_conditions import InexpressibleError
from ...edits.operations import Edits, Proposal, SkipLimits
from ...edits.skipping_steps import (
    Test,
    dropout_warnings,
    either,
    has_run_since,
    is_on,
    reversal_tests,
    skip_step,
    started_by,
)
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

type _Pair = tuple[TriggeredRun, TriggeredRun]


def _stale_steps(graph: Graph) -> list[Clash]:
    waiting = (each for each in graph.automations if each.wait_steps)
    restarting = (each for each in waiting if each.mode == "restart" and each.gate is not TRUE)
    return [*search_entities(graph, _clashes, _is_contested), *graph.each(restarting, blocked_restarts)]


def _is_contested(graph: Graph, _: str, commands: Commands) -> bool:
    late = [effect for effects in commands.values() for effect in effects if effect.step.pause]
    return len(commands) > 1 and bool(late) and may_conflict(graph, commands)


def _clashes(graph: Graph, entity_id: str) -> Iterator[Clash]:
    known_clashes = KnownClashes()
    for runs, effect, pause in _late_steps(graph, entity_id):
        first, second = (run.behaviour for run in runs)
        worst = Severity.NOTE if _harmless(effect) else Severity.WARNING
        if not known_clashes.has(entity_id, first, second, worst) and (
            clash := _clash(graph, runs, effect, pause, graph.writers(effect.var)[second])
        ):
            yield known_clashes.add(clash)


def _late_steps(graph: Graph, entity_id: str) -> Iterator[tuple[_Pair, Effect, Pause]]:
    """Yield each value set after a wait, with each rival that sets it and triggers on the same entity."""
    for behaviour, effects in graph.commands_to(entity_id).items():
        for effect in reversed(effects):
            if (pause := effect.step.pause) and not effect.relative:
                yield from ((runs, effect, pause) for runs in _opponents(graph, behaviour, effect))


def _opponents(graph: Graph, behaviour: Behaviour, effect: Effect) -> Iterator[_Pair]:
    writers = graph.writers(effect.var)
    for firing in behaviour.firings:
        kind, watched = firing.channel
        if kind == "state" and firing.bit & effect.guard.firings and watched != effect.entity:
            listeners_on = graph.listeners_on(firing.channel)
            graph.budget.spend(len(listeners_on))
            yield from (
                (TriggeredRun(behaviour, firing), TriggeredRun(other, reversal))
                for other, reversal in listeners_on
                if other is not behaviour and other in writers and not reversal.through
            )


def _harmless(effect: Effect) -> bool:
    return domain_of(effect.entity) == "light" and effect.value == "off"


def _clash(graph: Graph, runs: _Pair, effect: Effect, pause: Pause, answers: list[Effect]) -> Clash | None:
    first, second = runs
    entity_id, possible = first.firing.channel.name, graph.solver.possible
    opposite = [i for i, a in enumerate(answers) if not a.relative and differ(effect.value, a.value) is TRUE]
    hold = second.firing.hold
    if not opposite or (hold and (isinstance(hold, str) or hold >= (pause.seconds or hold + 1))):
        return None
    if _rechecks(graph, runs, effect, pause) or _is_cancelled(graph, runs, effect):
        return None

    def reversed_(var: Var) -> Var:
        return var.at(NOW if var.when == BEFORE else LATER) if var.entity == entity_id else var

    def instead(var: Var) -> Var:
        return var.at(ANOTHER_TIME if var.when == BEFORE else LATER) if var.entity == entity_id else var

    timed = first.behaviour.timed_view(first.firing)
    own = graph.writers(effect.var)[first.behaviour]
    final = is_final_command(own, own.index(effect), lambda e: e.guard if e.step.pause is pause else FALSE)
    waits = first.firing.test & timed(final & effect.step.late)
    for index in graph.first(_ANSWERS_TRIED, opposite[::-1], second.behaviour):
        answer = Rewriter(reversed_)(second.firing.test & is_final_command(answers, index, second.at_once))
        if not isinstance(witness := graph.settle(first.behaviour, possible(waits, answer)), Witness):
            continue
        # It is a reversal only if the new state could not have led to the same late action.
        is_reversal = possible(answer, Rewriter(instead)(waits)) is NoWitness.IMPOSSIBLE
        if not is_reversal or _restarts(graph, first, answer, reversed_):
            continue
        soonest = _SOONEST_REVERSAL.get(_kind(graph, entity_id), _SETTLING_SECONDS)
        brief = pause.seconds is not None and pause.seconds < soonest
        # A step that answers the end of a wait, and no timeout, acts on news of its own.
        awaited = pause.last is not None and not pause.last.may_time_out
        is_mild = _harmless(effect) or brief or awaited or assumptions(witness)
        severity = Severity.NOTE if is_mild else Severity.WARNING
        guards = (timed(effect.step.guard), Rewriter(reversed_)(second.at_once(answers[index])))
        actions = (effect, answers[index])
        return Clash(effect.entity, severity, runs, actions, witness, guards, changed=[entity_id])
    return None


def _kind(graph: Graph, entity_id: str) -> str:
    """Return an entity's domain, counting device trackers and zones as "person"."""
    domain = domain_of(next(iter(graph.catalog.leaves(entity_id)), entity_id))
    return "person" if domain in ("device_tracker", "zone") else domain


def _rechecks(graph: Graph, runs: _Pair, effect: Effect, pause: Pause) -> bool:
    """Whether the run tests or waits for something that the reversal or the other automation changes."""
    entity_id = runs[0].firing.channel.name
    changing = {entity_id, *(each.entity for each in runs[1].behaviour.effects)}
    seen = set(pause.watched)
    for atom in effect.step.guard.atoms:
        if isinstance(atom, Opaque) and atom.var.when >= pause.since:
            return True
        seen |= {var.entity for var in atom.variables if var.when >= pause.since}
    if any(each.startswith("zone.") for each in seen) and _kind(graph, entity_id) == "person":
        return True
    return not graph.definitions.with_sources(changing).isdisjoint(graph.definitions.with_sources(seen))


def _is_cancelled(graph: Graph, runs: _Pair, effect: Effect) -> bool:
    """Whether the other automation stops the waiting run, or the run reverses its own trigger."""
    first, second = runs
    if first.behaviour in graph.writers(Var(first.firing.channel.name)):
        return True
    if second.behaviour in graph.writers(Var(first.behaviour.routine.entity_id)):
        return True
    scripts = [
        each for each in first.behaviour.called if each.is_script and each.entity_id in effect.step.via
    ]
    interruptible = {each.entity_id for each in scripts if each.config.get("mode") in ("restart", "queued")}
    return bool(scripts) and any(
        step.action in ("script.turn_off", "homeassistant.turn_off") or not interruptible.isdisjoint(step.via)
        for step in second.behaviour.steps
    )


def _restarts(graph: Graph, first: TriggeredRun, answer: Formula, reversed_: Callable[[Var], Var]) -> bool:
    behaviour = first.behaviour
    return behaviour.mode == "restart" and any(
        graph.solver.possible(answer, Rewriter(reversed_)(TriggeredRun(behaviour, firing).started()))
        for other, firing in graph.listeners_on(first.firing.channel)
        if other is behaviour
    )


def _describe(_: Graph, clash: Clash) -> ClashText:
    (first, second), (one, other) = clash.sides, clash.actions
    assert isinstance(other, Effect)
    routine = first.behaviour.routine
    if clash.timeline:
        lead = text(
            "stale_restart", automation=routine, deed=one, entity=NamedTarget(first.firing.channel.name)
        )
        return ClashText((lead,), text("stale_restart_advice"), first.firing)
    seconds = one.step.pause and one.step.pause.seconds
    waits = text("waits_for", duration=Duration(seconds)) if seconds else text("waits")
    lead = text("stale_after_delay", trigger=first.firing, first=routine, waits=waits, deed=one)
    rival, value = second.behaviour.routine, Value(other.var, other.value)
    answer = text("stale_after_delay_answer", trigger=second.firing, second=rival, value=value)
    return ClashText((lead, answer), text("stale_after_delay_advice"), first.firing)


def propose_recheck(context: FixContext) -> Iterator[Proposal]:
    """Propose skipping a late step if its trigger's entity has changed back and the other automation ran."""
    named, entities = set(context.finding.locations), context.finding.extent.entities
    edits: Edits = {}
    firing_bits, sensors, details = dict[Routine, int](), list[NamedTarget](), list[Text]()
    with suppress(InexpressibleError):
        for behaviour in context.behaviours:
            late: dict[Location, list[Effect]] = {}
            for effect in behaviour.effects:
                if effect.step.pause and effect.step.location in named and effect.entity in entities:
                    late.setdefault(own_location(effect.step), []).append(effect)
            for place, effects in late.items():
                reaching = (f for f in behaviour.firings if any(f.bit & e.guard.firings for e in effects))
                if firings := [each for each in reaching if behaviour.location(each) in named]:
                    when = either([_staleness_tests(context, behaviour, each) for each in firings])
                    routine, alias = behaviour.routine, text("fix_alias_still")
                    edits.setdefault(routine, []).append(skip_step(context, place, entities, alias, when))
                    firing_bits[routine] = firing_bits.get(routine, 0) | sum(each.bit for each in firings)
                    details += (one for each in firings for one in dropout_warnings(context, behaviour, each))
                    sensors += (NamedTarget(each.channel.name) for each in firings)
        guard = SkipLimits(
            firing_bits, {Channel("state", each) for each in entities}, context.finding.routines
        )
        yield Proposal(text("fix_look_again", entities=listing(sensors)), edits, tuple(details), guard=guard)


def _staleness_tests(context: FixContext, late: Behaviour, firing: Firing) -> list[Test]:
    """Return tests that this firing has been reversed, and that another automation ran during the wait."""
    listeners_on = dict.fromkeys(each for each, _ in context.graph.listeners_on(firing.channel))
    others = [each for each in listeners_on if each in context.behaviours and each is not late]
    has_run: list[list[Test]] = [
        [is_on(each), has_run_since(each.routine.entity_id, firing)] for each in others
    ]
    return [started_by(late, [firing]), *either(has_run or [[]]), *reversal_tests(context, firing)]


CHECK = Check(
    ("stale_after_delay",),
    _stale_steps,
    lambda graph, clashes: group_clashes(graph, "stale_after_delay", clashes, _describe),
    fixes=(propose_recheck,),
    confirmed_by=between_its_automations("stale_after_delay"),
)
