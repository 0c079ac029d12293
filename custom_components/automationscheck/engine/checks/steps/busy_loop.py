"""A repeat with no delay or wait, whose exit nothing inside it brings about."""

from collections.abc import Iterator, Sequence

from ...analysis.encounters import assigned
from ...analysis.graph import Graph
from ...logic.formulas import BEFORE, TRUE, Opaque, Rewriter, Var
from ...logic.solver import NoWitness
from ...model.behaviour import Behaviour, Effect, Repeat, timeless
from ...model.findings import Finding, Severity
from ...wording import Words, quoted, route_to

FIX = "Put a delay inside the Repeat, or replace it with a Wait for a template or trigger."


def check(graph: Graph, _: Sequence[Finding]) -> Iterator[Finding]:
    """One finding for each automation or script. An action that is not understood may be the way out."""
    for behaviour in (*graph.automations, *graph.scripts):
        if spinning := [repeat for repeat in behaviour.repeats if _spins(graph, behaviour, repeat)]:
            sure = [
                r
                for r in spinning
                if all(s.understood for s in r.steps)
                and not any(isinstance(a, Opaque) for a in r.goes_on.atoms)
            ]
            repeat = (sure or spinning)[0]
            needs = Words(graph.catalog).requirement(behaviour, repeat.goes_on)
            extent = f"as long as {needs}" if needs else "for ever"
            message = (
                f"{quoted(behaviour.routine)} repeats steps {extent}, with no delay "
                f"or wait, and nothing inside {'changes that' if sure else 'is known to change that'}. "
                "It spins as fast as it can, up to 10,000 times."
            )
            yield Finding(
                "busy_loop",
                Severity.WARNING if sure else Severity.NOTE,
                (behaviour.routine,),
                message,
                FIX,
                tuple(dict.fromkeys(each.location for each in sure or spinning)),
                details={"automation": behaviour.routine.name, "situation": needs or "always"},
                routes=route_to(behaviour.routine, "repeats without waiting"),
            )


def _spins(graph: Graph, behaviour: Behaviour, repeat: Repeat) -> bool:
    conceivable = graph.situations.conceivable
    starts = [(firing.test, behaviour.view(firing)) for firing in behaviour.firings] or [
        (TRUE, Rewriter(timeless))
    ]
    tested = {timeless(var) for var in repeat.goes_on.reads if var.when != BEFORE}
    sources = {
        source for var in tested if (found := graph.definitions.get(var.entity)) for source in found.sources
    }
    for effect in _consequences(graph, behaviour, repeat):
        if effect.entity in sources:
            return False
        if any(var.entity == effect.entity for var in tested):
            # Setting one property may move another, as a thermostat's target does its temperature.
            same = [Var(effect.entity, effect.attribute)] == [
                var for var in tested if var.entity == effect.entity
            ]
            ends = [
                conceivable(assigned(effect.var, effect.value), ~view(repeat.goes_on)) for _, view in starts
            ]
            if not same or effect.relative or any(end is not NoWitness.IMPOSSIBLE for end in ends):
                return False
    return any(conceivable(test, view(repeat.guard & repeat.goes_on)) for test, view in starts)


def _consequences(graph: Graph, behaviour: Behaviour, repeat: Repeat) -> Iterator[Effect]:
    """The body's effects, and those of all the automations that it sets going."""
    body = set(repeat.steps)
    todo, seen = [action for action in behaviour.actions if action.step in body], {behaviour}
    while todo:
        if isinstance(action := todo.pop(), Effect):
            yield action
        for other, _ in graph.started_by(action):
            if other not in seen:
                seen.add(other)
                todo += other.actions
