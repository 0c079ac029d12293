"""The ways in which one trigger of an automation is certain to fire while the run of another is under way."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from ...domains.states import is_helper
from ...logic.formulas import TRUE, Var
from ...logic.solver import NoWitness
from ...logic.variables import DAY
from ...model.behaviour import Behaviour, Effect, Firing, WaitStep, waits_of
from ...model.findings import TimelineEntry
from ...model.messages import Duration, Text, text
from ..graph import Graph
from ..pairs.shared_triggers import TriggeredRun
from .holds import finished_timer, timer_length
from .scenarios import ScenarioBuilder, ScenarioRun, held

# A device is taken to report within this many seconds.
_REPORTS = 2
# When, in a story, the change comes that a run waits for.
_LATER = 60
CLOCKS = ("sun", "time")


class OverlappingRuns(NamedTuple):
    """The second has just fired."""

    first: TriggeredRun
    second: TriggeredRun
    scenario: ScenarioBuilder
    run: ScenarioRun
    """Of the second, were it to start."""
    entries: list[TimelineEntry]


def overlaps(graph: Graph, behaviour: Behaviour) -> Iterator[OverlappingRuns]:
    """A delay that only closes a run is a cool-down, and there to drop what comes."""
    for firing in behaviour.firings:
        first = TriggeredRun(behaviour, firing)
        wait_steps = [h for h in behaviour.wait_steps if h.guard.firings & firing.bit and not h.detached]
        wait_steps = [h for h in wait_steps if h.until is not None or _goes_on(first, h)]
        if wait_steps or firing.channel.kind in CLOCKS:
            yield from _own_effects(graph, first, wait_steps)
        for wait_step in wait_steps:
            for other in behaviour.firings:
                graph.budget.spend()
                if other is not firing:
                    yield from _outlasted(graph, first, wait_step, TriggeredRun(behaviour, other))
                    yield from _own_timer(graph, first, wait_step, TriggeredRun(behaviour, other))


def _goes_on(side: TriggeredRun, wait_step: WaitStep) -> bool:
    """Whether any step comes after a wait."""
    later = side.behaviour.steps[wait_step.position :]
    return any(
        step.pause
        and step.guard.firings & side.firing.bit
        and wait_step in (waits_of(step.pause) or [wait_step])
        for step in later
    )


def _own_effects(graph: Graph, first: TriggeredRun, wait_steps: list[WaitStep]) -> Iterator[OverlappingRuns]:
    """A clock starts its run outside any event, so that a helper's change is heard in the middle of it."""
    behaviour = first.behaviour
    for effect in behaviour.effects:
        if effect.step.pause or not effect.guard.firings & first.firing.bit or effect.relative:
            continue
        for hearer, firing in graph.started_by(effect):
            if hearer is not behaviour or firing is first.firing or firing.through:
                continue
            after = behaviour.steps.index(effect.step) if effect.step in behaviour.steps else inf
            wait_step = next((h for h in wait_steps if h.position > after and _covers(h, effect)), None)
            if wait_step or (
                first.firing.channel.kind in CLOCKS and is_helper(effect.entity) and effect.step.prompt
            ):
                yield _own_effect(graph, first, effect, wait_step, TriggeredRun(behaviour, firing))


def _covers(wait_step: WaitStep, effect: Effect) -> bool:
    """A wait for that very change ends with it, and a template may hold already."""
    awaited = {firing.channel for firing in wait_step.until or ()}
    long_enough = wait_step.seconds is not None and (
        is_helper(effect.entity) or wait_step.seconds >= _REPORTS
    )
    return (
        wait_step.before is None and wait_step.test is None and long_enough and effect.channel not in awaited
    )


def _own_effect(
    graph: Graph, first: TriggeredRun, effect: Effect, wait_step: WaitStep | None, second: TriggeredRun
) -> OverlappingRuns:
    scenario = ScenarioBuilder(graph)
    run = scenario.start(first)
    scenario.require(run, wait_step.guard if wait_step else TRUE)
    scenario.perform(run, effect)
    begins = text(
        "overlap_begins_deed", trigger=first.firing, automation=first.behaviour.routine, deed=effect
    )
    entries = [
        TimelineEntry(0, begins, first.firing),
        TimelineEntry(0, text("overlap_own", number=second.firing.index + 1)),
    ]
    return OverlappingRuns(first, second, scenario, scenario.hear(second), entries)


def _outlasted(
    graph: Graph, first: TriggeredRun, wait_step: WaitStep, second: TriggeredRun
) -> Iterator[OverlappingRuns]:
    one, other, hold = first.firing, second.firing, held(second.firing)
    if wait_step.before is not None or hold is None or held(one) is None:
        return
    scenario, moment, cause = ScenarioBuilder(graph), None, None
    run = scenario.start(first)
    scenario.require(run, wait_step.guard & ~wait_step.test if wait_step.test else wait_step.guard)
    if wait_step.until is not None:
        if (
            wait_step.seconds == inf
            and wait_step.until
            and all(_comes_no_sooner(graph, each, other) for each in wait_step.until)
        ):
            moment, cause = _LATER + hold, other
    elif (
        wait_step.seconds is not None
        and (gap := _gap(graph, one, other)) is not None
        and 0 <= gap < wait_step.seconds
    ):
        moment = gap
    if moment is None:
        return
    for effect in _before(first, wait_step):
        if effect.channel == other.channel:
            # Its own command may take back the change that had to last.
            if moment and not cause:
                return
        elif (is_helper(effect.entity) or moment >= _REPORTS) and scenario.goes_with(
            run, effect, wait_step.guard
        ):
            scenario.set(effect.var, effect.value)
    later = (
        scenario.start(second)
        if cause
        else scenario.run(second)
        if other.channel.kind == "time"
        else scenario.hear(second)
    )
    begins = text("overlap_begins", trigger=one, automation=first.behaviour.routine, waits=_waits(wait_step))
    fires = text("overlap_fires", trigger=other, number=other.index + 1)
    yield OverlappingRuns(
        first, second, scenario, later, [TimelineEntry(0, begins, one), TimelineEntry(moment, fires, cause)]
    )


def _before(side: TriggeredRun, wait_step: WaitStep) -> list[Effect]:
    """What the run may do ahead of its first wait."""
    steps = set(side.behaviour.steps[: wait_step.position])
    return [
        each for each in side.behaviour.effects if each.step in steps and each.guard.firings & side.firing.bit
    ]


def _own_timer(
    graph: Graph, first: TriggeredRun, wait_step: WaitStep, second: TriggeredRun
) -> Iterator[OverlappingRuns]:
    """A timer that the run has started finishes within its delay."""
    timer = finished_timer(second.firing)
    if not timer or wait_step.before is not None or wait_step.until is not None:
        return
    effects = _before(first, wait_step)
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
    yield OverlappingRuns(
        first,
        second,
        scenario,
        scenario.hear(second),
        [TimelineEntry(0, begins, one), TimelineEntry(length, fires)],
    )


def always_with(graph: Graph, one: Firing, other: Firing) -> bool:
    """Whether whatever fires one trigger fires the other too."""
    return graph.solver.possible(one.test, ~other.test) is NoWitness.IMPOSSIBLE


def _comes_no_sooner(graph: Graph, awaited: Firing, other: Firing) -> bool:
    """A trigger of the automation's own is told of a change before a wait is."""
    length, hold = held(awaited), held(other)
    if awaited.channel != other.channel or length is None or hold is None or length < hold:
        return False
    return always_with(graph, awaited, other)


def _gap(graph: Graph, one: Firing, other: Firing) -> float | None:
    """How long after one trigger the other is bound to fire, if nothing changes."""
    if one.channel != other.channel:
        return None
    if one.channel.kind == "time":
        start, end = (firing.settings.get("at") for firing in (one, other))
        daily = not any(firing.settings.get("weekday") for firing in (one, other))
        if not daily or not isinstance(start, (int, float)) or not isinstance(end, (int, float)):
            return None
        return (end - start) % DAY or None
    gap = (held(other) or 0) - (held(one) or 0)
    follows = gap > 0 or (not gap and one.index < other.index)
    return gap if follows and always_with(graph, one, other) else None


def _waits(wait_step: WaitStep) -> Text:
    if wait_step.until:
        return text("waits_until", trigger=wait_step.until[0])
    return text("waits_for", duration=Duration(wait_step.seconds or 0))
