"""Verifies that an edit does no harm in the situations that a second check does not look at.

1. An entity that the edit reads is unavailable or unknown.
2. The automation is started by another trigger, by hand or through `automation.trigger`.
3. The other automation is off, is not triggered, or is dropped as already running.
4. The automations run in the other order, and something that they read has already changed.
5. The edited step does other things too.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import product

from ..analysis.graph import Graph
from ..analysis.pairs.shared_triggers import ANOTHER_TIME, TriggeredRun
from ..analysis.pairs.switched_on_and_not_busy import has_room, is_switched_on, run_limits
from ..config.jinja import templates_in
from ..config.template_tokens import Code
from ..config.tree import parse
from ..domains.states import is_activating_state, is_safe_state
from ..logic.formulas import (
    BEFORE,
    FALSE,
    NOW,
    STATE,
    TRUE,
    Atom,
    Formula,
    In,
    Opaque,
    Rewriter,
    Var,
    all_of,
    any_of,
    compare,
)
from ..logic.solver import NoWitness, Witness
from ..logic.special_variables import AFTER_TEMPLATE_ERROR, CONTEXT, LAST_TRIGGERED, MOMENTS
from ..logic.value_sets import DOWN, one_of, only
from ..model.behaviour import Behaviour, Effect
from ..model.home import Home, Routine
from ..templates.evaluate.functions import NUMBER_FILTERS
from .fix_context import keys_of
from .operations import Proposal, SkipLimits, at
from .run_effects import RunEffect, outcomes

_CALLER = "automation.automationscheck_caller"


class Safety(IntEnum):
    """The result of verifying an edit. Lower is worse, so `min` combines several results."""

    HARMFUL = 0
    UNDECIDED = 1
    """The result when a template that cannot be analysed decides what happens to an unavailable entity."""
    SAFE = 2


def with_callers(home: Home, automations: Iterable[Routine]) -> Home:
    """Add automations that start these through `automation.trigger`, so that the graph reads such runs."""
    callers = []
    for (number, each), skip in product(enumerate(automations), (True, False)):
        call = {"action": "automation.trigger", "entity_id": each.entity_id, "data": {"skip_condition": skip}}
        config = {"triggers": [{"trigger": "event", "event_type": _CALLER}], "actions": [call]}
        callers.append(Routine(f"{_CALLER}_{number}_{int(skip)}", "", None, config))
    return replace(home, automations=(*home.automations, *callers))


def verify(proposal: Proposal, before: Iterable[Behaviour], graph: Graph) -> Safety:
    """Judge whether a fix is safe, by comparing the behaviours from before it with the edited home's.

    A missing value must not newly switch something on, or keep it from being switched off. A fix that
    skips steps must also stay within its `SkipLimits`, and needs both homes to come from `with_callers`.
    """
    guard, edited = proposal.guard, {routine.entity_id for routine in proposal.edits}
    if guard and not guard.any_start and any(routine.is_script for routine in proposal.edits):
        return Safety.HARMFUL  # A script cannot tell who started it.
    after = {each.routine.entity_id: each for each in graph.behaviours}
    safety = Safety.SAFE
    for old in before:
        new = after.get(old.routine.entity_id)
        if edited.isdisjoint(each.entity_id for each in (old.routine, *old.called)):
            continue
        if new is None or (guard and (old.incomplete or new.incomplete)):
            return Safety.HARMFUL
        # A corrected target can give a trigger other entities, and then there is nothing to compare.
        if len(old.firings) != len(new.firings):
            continue
        for firings in zip(old.firings, new.firings, strict=True):
            run = _EditedRun(graph, TriggeredRun(old, firings[0]), TriggeredRun(new, firings[1]))
            if guard and not _keeps_to(guard, run):
                return Safety.HARMFUL
            # On the same event a rival takes over, available or not, which `_keeps_to` has shown.
            if not (guard and guard.same_event):
                safety = min(safety, *_while_unavailable(run, is_guard=guard is not None), Safety.SAFE)
    return safety


@dataclass
class _EditedRun:
    """Compares the run that one firing starts before and after the edit."""

    graph: Graph
    old: TriggeredRun
    new: TriggeredRun

    @cached_property
    def changes(self) -> list[tuple[RunEffect, Formula, Formula]]:
        """Each effect that may differ, with its conditions before and after the edit."""
        before, after = (outcomes(*other) for other in (self.old, self.new))
        was, now = self.old.firing.test, self.new.firing.test
        pairs = ((key, was & before.get(key, FALSE), now & after.get(key, FALSE)) for key in before | after)
        return [(each, old, new) for each, old, new in pairs if old.summary != new.summary]

    def find_witness(self, *formulas: Formula) -> Witness | NoWitness:
        """Search for a situation in which the formulas hold, allowing any entity to be in any state."""
        return self.graph.solver.conceivable(~AFTER_TEMPLATE_ERROR, *formulas)

    def never(self, *formulas: Formula) -> bool:
        """Whether the formulas are proved never to hold together."""
        return self.find_witness(*formulas) is NoWitness.IMPOSSIBLE


def _while_unavailable(run: _EditedRun, *, is_guard: bool) -> Iterator[Safety]:
    """Yield whether a missing value could newly switch something on, or stop it being switched off."""
    read = None if is_guard else _read_by_correction(run)
    for run_effect, before, after in run.changes:
        if run_effect.attribute != STATE:
            continue
        if is_safe_state(run_effect.value) and not run_effect.toggles:
            earlier, harmful = before, ~after
        elif is_activating_state(run_effect.channel.name, run_effect.value):
            earlier, harmful = ~before, after
        else:
            continue
        for var in sorted(_new_reads(before, after)):
            if _can_be_missing(var) and (read is None or var.entity in read):
                yield _if_missing(run, var, earlier, harmful)


def _if_missing(run: _EditedRun, var: Var, earlier: Formula, harmful: Formula) -> Safety:
    """Judge whether a missing value can make the edited run do the `harmful` thing, unlike `earlier`."""
    missing = In(var, only(None) if var.attribute else one_of(DOWN))
    # The missing value is the cause only if some real value would give another result.
    real = var.at(ANOTHER_TIME)
    with_value = Rewriter(lambda each: real if each == var else each)
    otherwise = In(real, run.graph.solver.usual(var)) & with_value(~harmful)
    dropped_out = compare(var.at(BEFORE), "!=", var) if var.when == NOW else TRUE
    answer = run.find_witness(missing, dropped_out, earlier, harmful, otherwise)
    if answer is NoWitness.IMPOSSIBLE:
        return Safety.SAFE
    unread = not isinstance(answer, Witness) or any(
        isinstance(atom, Opaque) and not atom.inputs.isdisjoint((var, real)) for atom in answer.atoms
    )
    return Safety.UNDECIDED if unread else Safety.HARMFUL


def _can_be_missing(var: Var) -> bool:
    is_value = var.attribute not in MOMENTS and not var.attribute.startswith(CONTEXT)
    return "." in var.entity and var.when != BEFORE and is_value


def _new_atoms(before: Formula, after: Formula) -> list[Atom]:
    known = {atom.summary for atom in before.atoms}
    return [atom for atom in after.atoms if atom.summary not in known]


def _new_reads(before: Formula, after: Formula) -> set[Var]:
    return {var for atom in _new_atoms(before, after) for var in atom.variables}


def _read_by_correction(run: _EditedRun) -> set[str]:
    """Return the entities read by the comparisons that a fix changes, on steps that were reachable before."""
    old, new = ({b.location.path: b.test for b in each.behaviour.branches} for each in (run.old, run.new))
    pairs = [(run.old.firing.test, run.new.firing.test)]
    pairs += ((old[path], new[path]) for path in old.keys() & new)
    read = set[str]()
    for before, after in pairs:
        # With only the name of an entity corrected, the test treats a missing value as its author wrote it.
        if {var.entity for var in before.reads if "." in var.entity} <= {var.entity for var in after.reads}:
            read |= {var.entity for var in _new_reads(before, after)}
    return read


def _keeps_to(guard: SkipLimits, run: _EditedRun) -> bool:
    """Whether the edit skips no more than its `SkipLimits` allows."""
    is_aimed = guard.any_start or guard.firings.get(run.old.behaviour.routine, 0) & run.old.firing.bit
    rivals = [each for each in run.graph.automations if _is_rival(guard, each, run)]
    for run_effect, before, after in run.changes:
        lost = before & ~after
        if not run.never(after, ~before):
            return False
        if run.never(lost):
            continue
        if not is_aimed or not (guard.channels is None or run_effect.channel in guard.channels):
            return False
        if guard.same_event:
            is_taken_over = _rival_takes_over(run, rivals, run_effect, before, after)
            if not (is_taken_over and _in_either_order(run, before, after)):
                return False
        elif rivals and not run.never(lost, *(_is_off(each, lost) for each in rivals)):
            return False
    return True


def _is_rival(guard: SkipLimits, behaviour: Behaviour, run: _EditedRun) -> bool:
    entity_id = behaviour.routine.entity_id
    return behaviour is not run.new.behaviour and any(each.entity_id == entity_id for each in guard.rivals)


def _is_off(rival: Behaviour, formula: Formula) -> Formula:
    """Return the formula that the rival is off or deleted at every time that `formula` reads its state."""
    state = Var(rival.routine.entity_id)
    return all_of(In(var, ~only("on")) for var in formula.reads if var[:2] == state[:2])


def _on_same_event(run: _EditedRun) -> list[TriggeredRun]:
    firing = run.new.firing
    return [
        TriggeredRun(*each) for each in run.graph.listeners_on(firing.channel) if each[1].hold == firing.hold
    ]


def _has_run(entity_id: str, before: Formula, after: Formula) -> list[Atom]:
    """Return the guard's tests of whether a routine has already started for this event."""
    atoms = _new_atoms(~before, ~after)
    return [atom for atom in atoms if any(var[:2] == (entity_id, LAST_TRIGGERED) for var in atom.variables)]


def _rival_takes_over(
    run: _EditedRun, rivals: list[Behaviour], run_effect: RunEffect, before: Formula, after: Formula
) -> bool:
    """Whether a rival always runs and sets the same property when the command is skipped."""
    others = [other for other in _on_same_event(run) if other.behaviour in rivals]
    facts, takeovers = [], []
    for rival in rivals:
        own = [other for other in others if other.behaviour is rival]
        started = is_switched_on(rival) & any_of(other.started() for other in own)
        facts += [~atom | started for atom in _has_run(rival.routine.entity_id, before, after)]
        overriding = (each for each in rival.effects if _replaces(each, run_effect))
        for effect in (each for each in overriding if _is_reliable(rival, each)):
            not_dropped = all_of(
                has_room(entity_id, limit) | any_of(_has_run(entity_id, before, after))
                for entity_id, limit in run_limits(run.graph, rival, effect.step).items()
            )
            acts = any_of(other.firing.test & other.at_once(effect) for other in own)
            takeovers.append(is_switched_on(rival) & not_dropped & acts)
    return run.never(before, ~after, *facts, ~any_of(takeovers))


def _is_reliable(rival: Behaviour, effect: Effect) -> bool:
    """Whether another automation can tell from outside that the rival will send this command.

    It cannot if the rival tests its own last run, which changes as it starts, or if a template on the way
    raises an error while a sensor has no value.
    """
    if any(var.entity == rival.routine.entity_id and var.attribute for var in effect.guard.reads):
        return False
    steps = rival.steps[: rival.steps.index(effect.step) + 1] if effect.step in rival.steps else ()
    places = [each.location for each in steps if each.guard.firings & effect.guard.firings]
    configs = [at(each.routine.config, keys_of(each)) for each in places if each.path]
    trees = (parse(each.config) for each in (rival.routine, *rival.called))
    configs += (node.config.get("variables") for tree in trees for node in tree.walk())
    return not any(_needs_a_value(each.text) for each in templates_in(configs))


def _needs_a_value(template: str) -> bool:
    """Whether a template makes a number of a state without a default, or calculates with an attribute."""
    code = Code(template)
    for first, last in code.operands():
        if code[first].text not in ("state_attr", "states", "trigger"):
            continue
        sign, name, bracket, inside = (code[last + step].text for step in (1, 2, 3, 4))
        lacks_default = sign == "|" and name in NUMBER_FILTERS and (bracket != "(" or inside == ")")
        if sign in ("+", "-", "*", "/") or lacks_default:
            return True
    return False


def _replaces(effect: Effect, run_effect: RunEffect) -> bool:
    """Whether a rival's command makes the outcome moot. A light that goes off needs no brightness."""
    switches_off = effect.attribute == STATE and is_safe_state(effect.value)
    return effect.channel == run_effect.channel and (effect.attribute == run_effect.attribute or switches_off)


def _in_either_order(run: _EditedRun, before: Formula, after: Formula) -> bool:
    """Whether the guard decides the same after another run on the same event has changed what it reads."""
    read = {var.entity for var in _new_reads(before, after) if var.when == NOW}
    for other in _on_same_event(run):
        effects = other.behaviour.effects
        writes = [each for each in effects if each.entity in read and each.attribute != LAST_TRIGGERED]
        if not writes:
            continue
        changed = _after_changes_to({each.entity for each in writes})
        ran = _has_run(other.behaviour.routine.entity_id, before, after)
        differs = (after & changed(~after)) | (~after & changed(after))
        acts = other.firing.test & any_of(map(other.at_once, writes))
        if not run.never(acts, *ran, before, changed(before), differs):
            return False
    return True


def _after_changes_to(entities: set[str]) -> Rewriter:
    def renamed(var: Var) -> Var:
        is_changed = var.entity in entities and var.when == NOW and var.attribute != LAST_TRIGGERED
        return var.at(ANOTHER_TIME) if is_changed else var

    return Rewriter(renamed)
