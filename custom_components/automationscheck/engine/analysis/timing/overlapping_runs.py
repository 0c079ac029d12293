"""Finds the ways in which a trigger is certain to fire while its automation is still running."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from ...domains.states import is_helper
from ...logic.formulas import TRUE, Var
from ...logic.solver import NoWitness
from ...logic.special_variables import DAY
from ...model.behaviour import Behaviour, Effect, Firing, WaitStep, waits_of
from ...model.findings import TimelineEntry
from ...model.messages import Duration, Text, text
from ..graph import Graph
from ..pairs.shared_triggers import TriggeredRun
from .holds import finished_timer, timer_length
from .scenarios import ScenarioBuilder, ScenarioRun, for_seconds

# A device is taken to report within this many seconds.
_REPORT_SECONDS = 2
# The second of a timeline at which the change comes that a run waits for.
_LATER = 60
CLOCKS = ("sun", "time")


class OverlappingRuns(NamedTuple):
    """A scenario in which a second trigger has just fired while the first run is under way."""

    first: TriggeredRun
    second: TriggeredRun
    scenario: ScenarioBuilder
    run: ScenarioRun
    """The second run, as it would be if it started."""
    entries: list[TimelineEntry]


def overlaps(graph: Graph, behaviour: Behaviour) -> Iterator[OverlappingRuns]:
    """Yield each way in which a trigger of the automation is certain to fire during one of its runs."""
    # A delay at the end of a run is left out: it is a cool-down, and is meant to drop triggers.
    for firing in behaviour.firings:
        first = TriggeredRun(behaviour, firing)
        own = (each for each in behaviour.wait_steps if each.guard.firings & firing.bit and not each.detached)
        wait_steps = [each for each in own if each.until is not None or _has_later_step(first, each)]
        if wait_steps or firing.channel.kind in CLOCKS:
            yield from _own_effects(graph, first, wait_steps)
        for wait_step in wait_steps:
            for other in behaviour.firings:
                graph.budget.spend()
                if other is not firing:
                    yield from _outlasted(graph, first, wait_step, TriggeredRun(behaviour, other))
                    yield from _own_timer(graph, first, wait_step, TriggeredRun(behaviour, other))


def _has_later_step(triggered: TriggeredRun, wait_step: WaitStep) -> bool:
    later = triggered.behaviour.steps[wait_step.position :]
    pauses = (step.pause for step in later if step.pause and step.guard.firings & triggered.firing.bit)
    return any(wait_step in (waits_of(pause) or [wait_step]) for pause in pauses)


def _own_effects(graph: Graph, first: TriggeredRun, wait_steps: list[WaitStep]) -> Iterator[OverlappingRuns]:
    """Yield overlaps in which the run's own change fires another trigger of its automation."""
    # A clock starts its run outside any event, so a helper's change fires triggers even without a wait.
    behaviour = first.behaviour
    for effect in behaviour.effects:
        if effect.step.pause or not effect.guard.firings & first.firing.bit or effect.relative:
            continue
        for hearer, firing in graph.started_by(effect):
            if hearer is not behaviour or firing is first.firing or firing.through:
                continue
            after = behaviour.steps.index(effect.step) if effect.step in behaviour.steps else inf
            later = (each for each in wait_steps if each.position > after)
            wait_step = next((each for each in later if _outlasts(each, effect)), None)
            by_clock = first.firing.channel.kind in CLOCKS
            if wait_step or (by_clock and is_helper(effect.entity) and effect.step.prompt):
                yield _own_effect(graph, first, effect, wait_step, TriggeredRun(behaviour, firing))


def _outlasts(wait_step: WaitStep, effect: Effect) -> bool:
    """Whether a wait is sure to outlast an effect's change. A wait for it or for a template is not."""
    awaited = {firing.channel for firing in wait_step.until or ()}
    length = wait_step.seconds
    long_enough = length is not None and (is_helper(effect.entity) or length >= _REPORT_SECONDS)
    return long_enough and not wait_step.before and wait_step.test is None and effect.channel not in awaited


def _own_effect(
    graph: Graph, first: TriggeredRun, effect: Effect, wait_step: WaitStep | None, second: TriggeredRun
) -> OverlappingRuns:
    scenario = ScenarioBuilder(graph)
    run = scenario.start(first)
    scenario.require(run, wait_step.guard if wait_step else TRUE)
    scenario.perform(run, effect)
    behaviour, firing = first
    begins = text("overlap_begins_deed", trigger=firing, automation=behaviour.routine, deed=effect)
    fires = text("overlap_own", number=second.firing.index + 1)
    entries = [TimelineEntry(0, begins, firing), TimelineEntry(0, fires)]
    return OverlappingRuns(first, second, scenario, scenario.hear(second), entries)


def _outlasted(
    graph: Graph, first: TriggeredRun, wait_step: WaitStep, second: TriggeredRun
) -> Iterator[OverlappingRuns]:
    one, other, hold = first.firing, second.firing, for_seconds(second.firing)
    if wait_step.before is not None or hold is None or for_seconds(one) is None:
        return
    scenario, moment, cause = ScenarioBuilder(graph), None, None
    run = scenario.start(first)
    scenario.require(run, wait_step.guard & ~wait_step.test if wait_step.test else wait_step.guard)
    until, length = wait_step.until, wait_step.seconds
    if until is not None:
        if length == inf and until and all(_comes_no_sooner(graph, each, other) for each in until):
            moment, cause = _LATER + hold, other
    elif length is not None and (apart := _seconds_between(graph, one, other)) is not None:
        moment = apart if 0 <= apart < length else None
    if moment is None:
        return
    for effect in _effects_before(first, wait_step):
        has_changed = is_helper(effect.entity) or moment >= _REPORT_SECONDS
        if effect.channel == other.channel:
            # Its own command may take back the change that had to last.
            if moment and not cause:
                return
        elif has_changed and scenario.goes_with(run, effect, wait_step.guard):
            scenario.set(effect.var, effect.value)
    start = scenario.start if cause else scenario.run if other.channel.kind == "time" else scenario.hear
    begins = text("overlap_begins", trigger=one, automation=first.behaviour.routine, waits=_waits(wait_step))
    fires = text("overlap_fires", trigger=other, number=other.index + 1)
    entries = [TimelineEntry(0, begins, one), TimelineEntry(moment, fires, cause)]
    yield OverlappingRuns(first, second, scenario, start(second), entries)


def _effects_before(triggered: TriggeredRun, wait_step: WaitStep) -> list[Effect]:
    behaviour, firing = triggered
    steps = set(behaviour.steps[: wait_step.position])
    return [each for each in behaviour.effects if each.step in steps and each.guard.firings & firing.bit]


def _own_timer(
    graph: Graph, first: TriggeredRun, wait_step: WaitStep, second: TriggeredRun
) -> Iterator[OverlappingRuns]:
    """Yield the overlap in which a timer that the run started finishes during its delay."""
    timer = finished_timer(second.firing)
    if not timer or wait_step.before is not None or wait_step.until is not None:
        return
    effects = _effects_before(first, wait_step)
    start = next((each for each in effects[::-1] if each.var == Var(timer)), None)
    length = timer_length(graph, first.behaviour, start) if start and start.value == "active" else None
    if start is None or length is None or length >= (wait_step.seconds or 0):
        return
    scenario = ScenarioBuilder(graph)
    run = scenario.start(first)
    scenario.require(run, wait_step.guard & start.guard)
    for effect in effects:
        if scenario.goes_with(run, effect, wait_step.guard & start.guard):
            scenario.set(effect.var, effect.value)
    scenario.set(start.var, "idle")
    one, other = first.firing, second.firing
    begins = text("overlap_begins_deed", trigger=one, automation=first.behaviour.routine, deed=start)
    fires = text("overlap_fires", trigger=other, number=other.index + 1)
    entries = [TimelineEntry(0, begins, one), TimelineEntry(length, fires)]
    yield OverlappingRuns(first, second, scenario, scenario.hear(second), entries)


def always_with(graph: Graph, one: Firing, other: Firing) -> bool:
    """Whether whatever fires one trigger fires the other too."""
    return graph.solver.possible(one.test, ~other.test) is NoWitness.IMPOSSIBLE


def _comes_no_sooner(graph: Graph, awaited: Firing, other: Firing) -> bool:
    """Whether `other` always fires before the awaited trigger. On a tie, waits are notified last."""
    length, hold = for_seconds(awaited), for_seconds(other)
    if awaited.channel != other.channel or length is None or hold is None or length < hold:
        return False
    return always_with(graph, awaited, other)


def _seconds_between(graph: Graph, one: Firing, other: Firing) -> float | None:
    """Return the seconds after one trigger at which the other must fire if nothing changes, or None."""
    if one.channel != other.channel:
        return None
    if one.channel.kind == "time":
        start, end = (firing.settings.get("at") for firing in (one, other))
        daily = not any(firing.settings.get("weekday") for firing in (one, other))
        if not daily or not isinstance(start, (int, float)) or not isinstance(end, (int, float)):
            return None
        return (end - start) % DAY or None
    apart = (for_seconds(other) or 0) - (for_seconds(one) or 0)
    follows = apart > 0 or (not apart and one.index < other.index)
    return apart if follows and always_with(graph, one, other) else None


def _waits(wait_step: WaitStep) -> Text:
    if wait_step.until:
        return text("waits_until", trigger=wait_step.until[0])
    return text("waits_for", duration=Duration(wait_step.seconds or 0))
