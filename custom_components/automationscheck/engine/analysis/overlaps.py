"""The ways in which one trigger of an automation is certain to fire while the run of another is under way."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from ..domains.states import is_helper
from ..logic.formulas import TRUE, Var
from ..logic.solver import NoWitness
from ..logic.variables import DAY
from ..model.arguments import Duration, Text, text
from ..model.behaviour import Behaviour, Effect, Firing, Halt, halts_of
from ..model.timeline import Beat
from .encounters import Side
from .graph import Graph
from .holds import finished_timer, timer_length
from .plots import Plot, Run, held

# A device is taken to report within this many seconds.
_REPORTS = 2
# When, in a story, the change comes that a run waits for.
_LATER = 60
CLOCKS = ("sun", "time")


class Overlap(NamedTuple):
    """The second has just fired."""

    first: Side
    second: Side
    plot: Plot
    run: Run
    """Of the second, were it to start."""
    beats: list[Beat]


def overlaps(graph: Graph, behaviour: Behaviour) -> Iterator[Overlap]:
    """A delay that only closes a run is a cool-down, and there to drop what comes."""
    for firing in behaviour.firings:
        first = Side(behaviour, firing)
        halts = [h for h in behaviour.halts if h.guard.firings & firing.bit and not h.detached]
        halts = [h for h in halts if h.until is not None or _goes_on(first, h)]
        if halts or firing.channel.kind in CLOCKS:
            yield from _own_effects(graph, first, halts)
        for halt in halts:
            for other in behaviour.firings:
                graph.budget.spend()
                if other is not firing:
                    yield from _outlasted(graph, first, halt, Side(behaviour, other))
                    yield from _own_timer(graph, first, halt, Side(behaviour, other))


def _goes_on(side: Side, halt: Halt) -> bool:
    """Whether any step comes after a wait."""
    later = side.behaviour.steps[halt.position :]
    return any(
        step.pause and step.guard.firings & side.firing.bit and halt in (halts_of(step.pause) or [halt])
        for step in later
    )


def _own_effects(graph: Graph, first: Side, halts: list[Halt]) -> Iterator[Overlap]:
    """A clock starts its run outside any event, so that a helper's change is heard in the middle of it."""
    behaviour = first.behaviour
    for effect in behaviour.effects:
        if effect.step.pause or not effect.guard.firings & first.firing.bit or effect.relative:
            continue
        for hearer, firing in graph.started_by(effect):
            if hearer is not behaviour or firing is first.firing or firing.through:
                continue
            after = behaviour.steps.index(effect.step) if effect.step in behaviour.steps else inf
            halt = next((h for h in halts if h.position > after and _covers(h, effect)), None)
            if halt or (
                first.firing.channel.kind in CLOCKS and is_helper(effect.entity) and effect.step.prompt
            ):
                yield _own_effect(graph, first, effect, halt, Side(behaviour, firing))


def _covers(halt: Halt, effect: Effect) -> bool:
    """A wait for that very change ends with it, and a template may hold already."""
    awaited = {firing.channel for firing in halt.until or ()}
    long_enough = halt.seconds is not None and (is_helper(effect.entity) or halt.seconds >= _REPORTS)
    return halt.before is None and halt.test is None and long_enough and effect.channel not in awaited


def _own_effect(graph: Graph, first: Side, effect: Effect, halt: Halt | None, second: Side) -> Overlap:
    plot = Plot(graph)
    run = plot.start(first)
    plot.require(run, halt.guard if halt else TRUE)
    plot.perform(run, effect)
    begins = text(
        "overlap_begins_deed", trigger=first.firing, automation=first.behaviour.routine, deed=effect
    )
    beats = [Beat(0, begins, first.firing), Beat(0, text("overlap_own", number=second.firing.index + 1))]
    return Overlap(first, second, plot, plot.hear(second), beats)


def _outlasted(graph: Graph, first: Side, halt: Halt, second: Side) -> Iterator[Overlap]:
    one, other, hold = first.firing, second.firing, held(second.firing)
    if halt.before is not None or hold is None or held(one) is None:
        return
    plot, moment, cause = Plot(graph), None, None
    run = plot.start(first)
    plot.require(run, halt.guard & ~halt.test if halt.test else halt.guard)
    if halt.until is not None:
        if (
            halt.seconds == inf
            and halt.until
            and all(_comes_no_sooner(graph, each, other) for each in halt.until)
        ):
            moment, cause = _LATER + hold, other
    elif (
        halt.seconds is not None and (gap := _gap(graph, one, other)) is not None and 0 <= gap < halt.seconds
    ):
        moment = gap
    if moment is None:
        return
    for effect in _before(first, halt):
        if effect.channel == other.channel:
            # Its own command may take back the change that had to last.
            if moment and not cause:
                return
        elif (is_helper(effect.entity) or moment >= _REPORTS) and plot.goes_with(run, effect, halt.guard):
            plot.set(effect.var, effect.value)
    later = (
        plot.start(second)
        if cause
        else plot.run(second)
        if other.channel.kind == "time"
        else plot.hear(second)
    )
    begins = text("overlap_begins", trigger=one, automation=first.behaviour.routine, waits=_waits(halt))
    fires = text("overlap_fires", trigger=other, number=other.index + 1)
    yield Overlap(first, second, plot, later, [Beat(0, begins, one), Beat(moment, fires, cause)])


def _before(side: Side, halt: Halt) -> list[Effect]:
    """What the run may do ahead of its first wait."""
    steps = set(side.behaviour.steps[: halt.position])
    return [
        each for each in side.behaviour.effects if each.step in steps and each.guard.firings & side.firing.bit
    ]


def _own_timer(graph: Graph, first: Side, halt: Halt, second: Side) -> Iterator[Overlap]:
    """A timer that the run has started finishes within its delay."""
    timer = finished_timer(second.firing)
    if not timer or halt.before is not None or halt.until is not None:
        return
    effects = _before(first, halt)
    start = next((each for each in effects[::-1] if each.var == Var(timer)), None)
    length = timer_length(graph, first.behaviour, start) if start and start.value == "active" else None
    if start is None or length is None or length >= (halt.seconds or 0):
        return
    plot = Plot(graph)
    run = plot.start(first)
    plot.require(run, halt.guard & start.guard)
    for effect in effects:
        if plot.goes_with(run, effect, halt.guard & start.guard):
            plot.set(effect.var, effect.value)
    plot.set(start.var, "idle")
    one, other = first.firing, second.firing
    begins = text("overlap_begins_deed", trigger=one, automation=first.behaviour.routine, deed=start)
    fires = text("overlap_fires", trigger=other, number=other.index + 1)
    yield Overlap(first, second, plot, plot.hear(second), [Beat(0, begins, one), Beat(length, fires)])


def always_with(graph: Graph, one: Firing, other: Firing) -> bool:
    """Whether whatever fires one trigger fires the other too."""
    return graph.situations.possible(one.test, ~other.test) is NoWitness.IMPOSSIBLE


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


def _waits(halt: Halt) -> Text:
    if halt.until:
        return text("waits_until", trigger=halt.until[0])
    return text("waits_for", duration=Duration(halt.seconds or 0))
