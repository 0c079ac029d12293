"""Finds triggers that should cancel a wait, but that the conditions keep from restarting the run."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ...logic.formulas import STATE
from ...logic.value_sets import ANYTHING
from ...model.behaviour import Behaviour, Effect
from ...model.findings import Severity, TimelineEntry
from ...model.messages import Duration, NamedTarget, text
from ..graph import Graph
from ..pairs.clash_findings import Clash
from ..pairs.shared_triggers import TriggeredRun
from .scenarios import ScenarioBuilder, delay_before, for_seconds, is_sure, timeline

_EFFECTS_TRIED = 8


def blocked_restarts(graph: Graph, behaviour: Behaviour) -> Iterator[Clash]:
    """Yield clashes in which failing conditions block a restart, so that the old run's late step happens."""
    # Home Assistant tests the conditions first, and leaves the old run alone if they fail.
    tested = {var.entity for var in behaviour.gate.reads}
    watching = [f for f in behaviour.firings if f.channel.name in tested and f.attribute in (STATE, None)]
    late = [each for each in behaviour.effects if each.step.pause and not each.relative][::-1]
    reported = set()
    for effect in graph.first(_EFFECTS_TRIED, late, behaviour) if watching else ():
        found = (
            _blocked(graph, TriggeredRun(behaviour, first), effect, TriggeredRun(behaviour, second))
            for first, second in product(watching, repeat=2)
            if first.channel == second.channel and first.bit & effect.guard.firings
        )
        if effect.entity not in reported and (clash := next(filter(None, found), None)):
            reported.add(effect.entity)
            yield clash


def _blocked(graph: Graph, first: TriggeredRun, effect: Effect, second: TriggeredRun) -> Clash | None:
    behaviour, pause, entity_id = first.behaviour, effect.step.pause, first.firing.channel.name
    length, hold = delay_before(effect.step), for_seconds(second.firing)
    assert pause
    looks = any(var.when >= pause.since and var.entity == entity_id for var in effect.guard.reads)
    if looks or pause.watched or hold is None or (length is not None and length <= 2 * hold + 2):
        return None
    scenario = ScenarioBuilder(graph)
    run = scenario.start(first)
    again = scenario.start(second)
    guard, gate = scenario.require(run, effect.guard, pause), scenario.placed(again, behaviour.gate)
    # It must be this very change that fails the conditions, since nothing else has changed.
    if (witness := scenario.witness(behaviour, ~gate)) is None:
        return None
    waits = text("waits_for", duration=Duration(length)) if length else text("waits")
    begins = text("overlap_begins", trigger=first.firing, automation=behaviour.routine, waits=waits)
    blocked_at = hold + min(60, (length or 120) - 2 * hold) // 2
    entries = (
        TimelineEntry(0, begins, first.firing),
        TimelineEntry(blocked_at, text("restart_blocked", entity=NamedTarget(entity_id)), second.firing),
        TimelineEntry(length, text("restart_goes_on", deed=effect)),
    )
    # A trigger with no `to` at all is more often a short way to write the condition's state.
    meant = (
        second.firing.accepts is not ANYTHING
        or second.firing is not first.firing
        or "to" in second.firing.settings
    )
    warn = meant and is_sure(witness) and not _ends_own_hold(behaviour, effect)
    severity = Severity.WARNING if warn else Severity.NOTE
    clash = Clash(effect.entity, severity, (first, second), (effect, effect), witness, (guard,))
    return replace(clash, changed=[entity_id], timeline=timeline(witness, entries))


def _ends_own_hold(behaviour: Behaviour, effect: Effect) -> bool:
    """Whether the run also sets this property before its wait. Then the late step is probably wanted."""
    return any(
        each.var == effect.var and each.step.pause is None and each.guard.firings & effect.guard.firings
        for each in behaviour.effects
    )
