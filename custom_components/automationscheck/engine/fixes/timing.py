"""Fixes for faults that unfold over time."""

from collections.abc import Iterator
from contextlib import suppress

from ..analysis.holds import Hold, holds_on
from ..edits.operations import Edit, Guard, Insert, Proposal, Put
from ..logic.formulas import BEFORE, In, Var
from ..logic.values import ANYTHING, NOTHING, NUMBERS, PRESENT, one_of
from ..model.arguments import Duration, Named, listing, text
from ..model.behaviour import Behaviour, Channel, Effect, Firing
from ..model.home import Routine
from ..model.location import Location
from ..syntax.tree import parse
from .case import Case, by_routine, own_step
from .guards import Test, any_way, has_run_since, is_on, skip_step, started_by
from .rendering import UnsayableError, conditions, simplified

_MODES = ("parallel", "queued", "restart")
_PAUSES = (1, 60)


def _is_reversed(case: Case, firing: Firing) -> list[Test]:
    """The entity of a trigger has a real value, and one for which the trigger does not fire."""
    if firing.channel.kind != "state" or firing.attribute is None:
        raise UnsayableError
    var, values = Var(firing.channel.name, firing.attribute), ~firing.accepts
    if firing.accepts == ANYTHING:
        left = (atom.values for atom in firing.test.atoms if type(atom) is In and atom.var == var.at(BEFORE))
        values = next(left, NOTHING)
    if firing.kind == "numeric_state":
        values &= NUMBERS
    elif not var.attribute and (states := case.graph.catalog.states(var.entity)):
        values &= one_of(states)
    return list(conditions(case.graph, In(var, values & PRESENT, numeric=firing.kind == "numeric_state")))


def look_again(case: Case) -> Iterator[Proposal]:
    """Skip a late step if its trigger's entity has changed back, and the other automation has answered."""
    named, entities = set(case.finding.locations), case.finding.extent.entities
    edits: dict[Routine, list[Edit]] = {}
    aimed, sensors = dict[Routine, int](), list[Named]()
    with suppress(UnsayableError):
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
                        *_is_reversed(case, each),
                    ]
                    for each in firings
                ]
                if ways:
                    routine, alias = behaviour.routine, text("fix_alias_still")
                    edits.setdefault(routine, []).append(
                        skip_step(case, place, entities, alias, any_way(ways))
                    )
                    aimed[routine] = aimed.get(routine, 0) | sum(each.bit for each in firings)
                    sensors += (Named(each.channel.name) for each in firings)
        guard = Guard(aimed, {Channel("state", each) for each in entities}, case.finding.routines)
        yield Proposal(text("fix_look_again", entities=listing(sensors)), edits, guard=guard)


def _has_answered(case: Case, late: Behaviour, firing: Firing) -> list[Test]:
    """Another automation of the finding that hears the same entity has run during the wait."""
    hearers = dict.fromkeys(each for each, _ in case.graph.hearers(firing.channel))
    others = [each for each in hearers if each in case.behaviours and each is not late]
    return any_way([[is_on(each), has_run_since(each.routine.entity_id, firing)] for each in others] or [[]])


def look_at_the_other(case: Case) -> Iterator[Proposal]:
    """Leave an entity on while another hold lasts: first where the finding points, then everywhere."""
    entities = case.finding.extent.entities
    holds = [
        hold
        for entity_id in entities
        for hold in holds_on(case.graph, entity_id)
        if hold.on.behaviour in case.behaviours or hold.off.behaviour in case.behaviours
    ]
    for everywhere in (False, True):
        ending: dict[Location, list[tuple[Hold, Hold]]] = {}
        for hold in holds:
            if everywhere or hold.switch_off.step.location in case.finding.locations:
                own = hold.until and hold.until.channel
                if others := [(hold, each) for each in holds if each.until and each.until.channel != own]:
                    ending.setdefault(own_step(hold.switch_off.step), []).extend(others)
        with suppress(UnsayableError):
            yield _leaving_it_on(case, ending)


def _leaving_it_on(case: Case, ending: dict[Location, list[tuple[Hold, Hold]]]) -> Proposal:
    """`ending` gives for each step the holds that it ends, each with another hold that may still last."""
    edits: dict[Routine, list[Edit]] = {}
    aimed, rivals, sensors = dict[Routine, int](), list[Routine](), list[Named]()
    entities = case.finding.extent.entities
    for place, pairs in ending.items():
        ways = [
            [started_by(own.off.behaviour, [own.off.firing]), *_lasts(case, other, own)]
            for own, other in pairs
        ]
        names = listing((Named(other.until.channel.name) for _, other in pairs if other.until), "or")
        alias = text("fix_alias_clear", sensors=names)
        edits.setdefault(place.routine, []).append(skip_step(case, place, entities, alias, any_way(ways)))
        for own, other in pairs:
            aimed[place.routine] = aimed.get(place.routine, 0) | own.off.firing.bit
            rivals.append(other.off.behaviour.routine)
        sensors += names.items
    guard = Guard(aimed, {Channel("state", each) for each in entities}, rivals)
    details = (text("fix_stays_on", sensors=listing(sensors, "or")),)
    return Proposal(text("fix_look_at_other"), edits, details, guard=guard)


def _lasts(case: Case, hold: Hold, asking: Hold) -> list[Test]:
    """The sensor of a hold has not cleared, and its automation will switch off when it does."""
    assert hold.until
    behaviour, firing = hold.off
    is_same = behaviour is asking.off.behaviour
    tests: list[Test] = [] if is_same else [is_on(behaviour)]
    if hold.on == hold.off:
        # The run that asks is counted too.
        tests.append(f"state_attr('{behaviour.routine.entity_id}', 'current') > {int(is_same)}")
    elif not is_same:
        guard = simplified(case.graph, behaviour.view(firing)(hold.switch_off.guard), firing.test)
        tests += conditions(case.graph, guard)
    return [*tests, *_is_reversed(case, hold.until)]


def change_mode(case: Case) -> Iterator[Proposal]:
    """Which is right depends on whether the second run should go beside, after or instead of the first."""
    routine = case.argument("routine", *case.finding.advice)
    for cost, mode in enumerate(_MODES):
        edits: list[Edit] = [Put(("mode",), mode)]
        yield Proposal(text(f"fix_mode_{mode}", routine=routine), {routine: edits}, cost=cost)


def pause_each_round(case: Case) -> Iterator[Proposal]:
    """As late as no condition can skip it, so that the first round is as prompt as before."""
    for seconds in _PAUSES:
        delay, edits = {"alias": case.say(text("fix_alias_pause")), "delay": {"seconds": seconds}}, {}
        for place in case.finding.locations:
            step = next(
                each for each in parse(place.routine.config).walk() if f"{each.path}/repeat" == place.path
            )
            body = step.block("sequence")
            tests = (index for index, each in enumerate(body.nodes) if each.role == "condition")
            edits[place] = Insert(body.keys, next(tests, len(body.nodes)), delay)
        yield Proposal(text("fix_pause", duration=Duration(seconds)), by_routine(edits.items()), cost=seconds)
