"""An automation waits, then acts without looking again, and so overrides the answer to a reversal."""

from collections.abc import Callable, Iterator

from ...analysis.blocked_restarts import blocked_restarts
from ...analysis.circumstances import assumptions
from ...analysis.contests import contests, opponents_meet
from ...analysis.disputes import Clash, Fighters, Story, disputes
from ...analysis.encounters import ANOTHER_TIME, LATER, Side, differ, last_word
from ...analysis.graph import Commands, Graph
from ...domains.states import domain_of
from ...logic.formulas import BEFORE, FALSE, NOW, TRUE, Formula, Opaque, Rewriter, Var
from ...logic.solver import NoWitness, Witness
from ...model.arguments import Duration, Named, Value, text
from ...model.behaviour import Behaviour, Effect, Pause
from ...model.findings import Severity
from ..declaration import Check

# How soon a change can be taken back. A shorter pause only gives a device time to settle.
_SOONEST_REVERSAL = {"sun": 3600, "person": 30}
_SETTLING_SECONDS = 2
_ANSWERS_TRIED = 4


def _stale_steps(graph: Graph) -> list[Clash]:
    restarting = (
        each for each in graph.automations if each.mode == "restart" and each.halts and each.gate is not TRUE
    )
    return [*contests(graph, _clashes, _is_contested), *graph.each(restarting, blocked_restarts)]


def _is_contested(graph: Graph, _: str, commands: Commands) -> bool:
    late = [effect for effects in commands.values() for effect in effects if effect.step.pause]
    return len(commands) > 1 and bool(late) and opponents_meet(graph, commands)


def _clashes(graph: Graph, entity_id: str) -> Iterator[Clash]:
    fighters = Fighters()
    for sides, effect, pause in _late_steps(graph, entity_id):
        first, second = (side.behaviour for side in sides)
        worst = Severity.NOTE if _harmless(effect) else Severity.WARNING
        if not fighters.has(entity_id, first, second, worst) and (
            clash := _clash(graph, sides, effect, pause, graph.writers(effect.var)[second])
        ):
            yield fighters.add(clash)


def _late_steps(graph: Graph, entity_id: str) -> Iterator[tuple[tuple[Side, Side], Effect, Pause]]:
    """Each value set after a wait, with each other automation that sets it too and hears the same entity."""
    for behaviour, effects in graph.commands_to(entity_id).items():
        for effect in reversed(effects):
            if (pause := effect.step.pause) and not effect.relative:
                yield from ((sides, effect, pause) for sides in _opponents(graph, behaviour, effect))


def _opponents(graph: Graph, behaviour: Behaviour, effect: Effect) -> Iterator[tuple[Side, Side]]:
    writers = graph.writers(effect.var)
    for firing in behaviour.firings:
        kind, watched = firing.channel
        if kind == "state" and firing.bit & effect.guard.firings and watched != effect.entity:
            hearers = graph.hearers(firing.channel)
            graph.budget.spend(len(hearers))
            yield from (
                (Side(behaviour, firing), Side(other, reversal))
                for other, reversal in hearers
                if other is not behaviour and other in writers and not reversal.through
            )


def _harmless(effect: Effect) -> bool:
    return domain_of(effect.entity) == "light" and effect.value == "off"


def _clash(
    graph: Graph, sides: tuple[Side, Side], effect: Effect, pause: Pause, answers: list[Effect]
) -> Clash | None:
    first, second = sides
    entity_id, possible = first.firing.channel.name, graph.situations.possible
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
    final = last_word(own, own.index(effect), lambda each: each.guard if each.step.pause is pause else FALSE)
    waits = first.firing.test & timed(final & effect.step.late)
    for index in graph.first(_ANSWERS_TRIED, opposite[::-1], second.behaviour):
        answer = Rewriter(reversed_)(second.firing.test & last_word(answers, index, second.at_once))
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


def _looks_again(graph: Graph, sides: tuple[Side, Side], effect: Effect, pause: Pause) -> bool:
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
    for group in (telling, seen):
        for each in list(group):
            if definition := graph.definitions.get(each):
                group |= definition.sources
    return not telling.isdisjoint(seen)


def _called_off(graph: Graph, sides: tuple[Side, Side], effect: Effect) -> bool:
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


def _restarts(graph: Graph, first: Side, answer: Formula, reversed_: Callable[[Var], Var]) -> bool:
    behaviour = first.behaviour
    return behaviour.mode == "restart" and any(
        graph.situations.possible(answer, Rewriter(reversed_)(Side(behaviour, firing).started()))
        for other, firing in graph.hearers(first.firing.channel)
        if other is behaviour
    )


def _story(_: Graph, clash: Clash) -> Story:
    (first, second), (one, other) = clash.sides, clash.actions
    assert isinstance(other, Effect)
    if clash.timeline:
        lead = text(
            "stale_restart",
            automation=first.behaviour.routine,
            deed=one,
            entity=Named(first.firing.channel.name),
        )
        return Story((lead,), text("stale_restart_advice"), first.firing)
    seconds = one.step.pause and one.step.pause.seconds
    waits = text("waits_for", duration=Duration(seconds)) if seconds else text("waits")
    lead = text(
        "stale_after_delay", trigger=first.firing, first=first.behaviour.routine, waits=waits, deed=one
    )
    value = Value(other.var, other.value)
    answer = text(
        "stale_after_delay_answer", trigger=second.firing, second=second.behaviour.routine, value=value
    )
    return Story((lead, answer), text("stale_after_delay_advice"), first.firing)


CHECK = Check(
    ("stale_after_delay",),
    _stale_steps,
    lambda graph, clashes: disputes(graph, "stale_after_delay", clashes, _story),
)
