"""Fixes for faults that unfold over time."""

from collections.abc import Iterator
from contextlib import suppress

from ..analysis.holds import holds_on
from ..logic.formulas import BEFORE, In, Var, all_of
from ..logic.values import ANYTHING
from ..model.arguments import Duration, Named, listing, text
from ..model.behaviour import Firing, Step
from ..model.home import Routine
from ..syntax.tree import parse
from .case import Case, Conditions, by_routine, every, guard_step, none, own_step, some, started_by
from .edits import Edit, Insert, Proposal, Put
from .rendering import UnsayableError, conditions

_MODES = ("parallel", "queued", "restart")
_PAUSES = (1, 60)


def _still(case: Case, firing: Firing) -> Conditions:
    """That what a trigger heard has not changed back."""
    var = Var(firing.channel.name, firing.attribute or "")
    if firing.channel.kind != "state" or firing.attribute is None:
        raise UnsayableError
    if firing.accepts != ANYTHING:
        return conditions(case.graph, In(var, firing.accepts))
    left = [atom for atom in firing.test.atoms if type(atom) is In and atom.var == var.at(BEFORE)]
    if not left:
        raise UnsayableError
    return conditions(case.graph, all_of(In(var, ~atom.values) for atom in left))


def look_again(case: Case) -> Iterator[Proposal]:
    """At the automation's own step or, if the wait is in a script, there."""
    named = set(case.finding.locations)
    late = [
        (behaviour, effect, [each for each in behaviour.firings if behaviour.location(each) in named])
        for behaviour in case.behaviours
        for effect in behaviour.effects
        if effect.step.pause and effect.step.location in named
    ]
    for inside in (False, True):
        edits, entities = {}, list[Named]()
        with suppress(UnsayableError):
            for behaviour, effect, firings in late:
                reaching = [each for each in behaviour.firings if each.bit & effect.guard.firings]
                tests = []
                for firing in (each for each in firings if each in reaching):
                    others = [none([each]) for each in started_by(behaviour, [firing], reaching)]
                    tests.append(some([*others, every(_still(case, firing))]))
                    entities.append(Named(firing.channel.name))
                place = effect.step.location if inside else own_step(effect.step)
                if tests and (not inside or _is_only_caller(case, place.routine, reaching)):
                    edits[place] = guard_step(place, case.labelled(text("fix_alias_still"), tests))
            yield Proposal(text("fix_look_again", entities=listing(entities)), by_routine(edits.items()))


def _is_only_caller(case: Case, script: Routine, reaching: list[Firing]) -> bool:
    """A script knows nothing of its callers' triggers."""
    return len(reaching) == 1 and sum(script in each.called for each in case.graph.automations) == 1


def look_at_the_other(case: Case) -> Iterator[Proposal]:
    """First only where the finding points, and then at the end of every hold."""
    holds = [
        hold
        for entity_id in case.finding.extent.entities
        for hold in holds_on(case.graph, entity_id)
        if hold.on.behaviour in case.behaviours or hold.off.behaviour in case.behaviours
    ]
    sensors = {hold.until.channel.name: hold.until for hold in holds if hold.until}
    for everywhere in (False, True):
        edits, entities = {}, list[Named]()
        with suppress(UnsayableError):
            for step in dict.fromkeys(hold.switch_off.step for hold in holds):
                own = {
                    hold.until.channel.name for hold in holds if hold.until and hold.switch_off.step is step
                }
                # One step that ends several holds must look at the sensors of them all.
                others = [until for name, until in sensors.items() if own != {name}]
                if others and (everywhere or step.location in case.finding.locations):
                    names = listing(Named(each.channel.name) for each in others)
                    tests = [test for each in others for test in _still(case, each)]
                    condition = case.labelled(text("fix_alias_clear", sensors=names), tests)
                    place = step.location if _waits_inside(step) else own_step(step)
                    edits[place] = guard_step(place, condition)
                    entities += names.items
            yield Proposal(
                text("fix_look_at_other"),
                by_routine(edits.items()),
                (text("fix_stays_on", sensors=listing(entities, "or")),),
            )


def _waits_inside(step: Step) -> bool:
    return bool(step.pause and step.pause.last and step.pause.last.location.routine.is_script)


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
