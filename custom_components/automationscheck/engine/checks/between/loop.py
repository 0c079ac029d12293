"""Finds automations that trigger each other in a loop, or one that triggers itself."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from networkx.utils import UnionFind

from ...analysis.diagrams import describe_indirection, route
from ...analysis.graph import Graph
from ...analysis.loops.cycles import Cycle, CycleKind, CycleLink, cycles_of
from ...config.walk import strings
from ...edits.fix_context import FixContext, keys_of, own_location
from ...edits.formula_to_conditions import InexpressibleError, conditions, is_satisfiable
from ...edits.operations import Edits, Proposal, Put, SkipLimits
from ...edits.skipping_steps import Test, skip_run, skip_step, started_by
from ...logic.formulas import ANY_FIRING, STATE, Var, any_of, equals
from ...logic.special_variables import LAST_TRIGGERED
from ...model.behaviour import Behaviour, Effect, Firing, Signal, Step, step_of
from ...model.facts import Harmless
from ...model.findings import Extent, Finding, Severity, paragraph
from ...model.home import Routine
from ...model.location import Location
from ...model.messages import Argument, NamedTarget, Value, listing, text
from ...observations.confirmation import routine_keys
from ...observations.model import Confirmation, Observation
from ...read.triggers.reader import STATE_FILTERS
from ..check import Check

_OUTCOMES = {
    CycleKind.ENDLESS: (Severity.ERROR, "loop_endless", "loop_advice"),
    CycleKind.RUNS_TO_A_LIMIT: (Severity.WARNING, "loop_to_a_limit", "loop_advice"),
    CycleKind.CHASES: (Severity.WARNING, "loop_chases", "loop_chases_advice"),
    CycleKind.REPEATS: (Severity.WARNING, "loop_repeats", "loop_advice"),
    CycleKind.UNDOES: (Severity.WARNING, "loop_undoes", "loop_advice"),
    CycleKind.ASSUMED: (Severity.NOTE, "loop_assumed", "loop_advice"),
    CycleKind.ECHOES_CHASE: (Severity.NOTE, "loop_chases", "loop_chases_advice"),
    CycleKind.ECHOES: (Severity.NOTE, "loop_echoes", "loop_echoes_advice"),
}
_SELF_CALLS = {
    "restart": (Severity.WARNING, "loop_recall_restart", "loop_recall_advice"),
    "queued": (Severity.WARNING, "loop_recall_queued", "loop_recall_advice"),
    "parallel": (Severity.WARNING, "loop_recall_parallel", "loop_recall_advice"),
}
_LINKS_SHOWN = 8
_MAX_STATES = 3
_TRIGGERS_TRIED = 3
_LINKS_TRIED = 4
_CONTEXTS = {"state": "trigger.to_state.context.id", "event": "trigger.event.context.id"}

type _Link = tuple[Behaviour, Effect | Signal]
"""An automation, with a change or event of its own that triggers another."""
type _LoopFirings = dict[Behaviour, dict[Firing, list[_Link]]]
"""For each automation, the firings that the loop can cause, with the links that cause them."""


def _findings(graph: Graph) -> Iterator[Finding]:
    """Yield one finding for each group of cycles that share an automation, less notes inside worse loops."""
    cycles = [cycle for each in graph.loop_candidates() for cycle in graph.search(each, _cycles, tuple(each))]
    cycles += graph.each((each for each in graph.automations if each.recalls), _self_calls)
    cycles.sort(key=lambda cycle: (cycle.verdict, len(cycle.links)))
    reported: set[str] = set()
    for notes in (False, True):
        unreported = (cycle for cycle in cycles if reported.isdisjoint(_members(cycle)))
        chosen = [cycle for cycle in unreported if (cycle.verdict >= CycleKind.ASSUMED) == notes]
        for cycle, members in _joined(chosen):
            reported |= members
            routines = filter(None, map(graph.routine, members))
            yield graph.finding(_finding, cycle, tuple(sorted(routines, key=lambda routine: routine.key)))


def _cycles(graph: Graph, candidate: tuple[Behaviour, ...]) -> Iterator[Cycle]:
    """Yield a loop candidate's cycles, except a blueprint that may hear its own runs: users cannot fix it."""
    for cycle in cycles_of(graph, candidate):
        first, *others = cycle.parts
        own_run = isinstance(first.action, Effect) and first.action.attribute == LAST_TRIGGERED
        is_doubtful_self_trigger = cycle.verdict is CycleKind.ASSUMED and not others
        if is_doubtful_self_trigger and own_run and first.firing.in_blueprint:
            graph.searches.mark_partly_checked((first.behaviour,), text("limit_blueprint_loop"))
        elif not (is_doubtful_self_trigger and _is_built_into_a_foreign_blueprint(first)):
            yield cycle


def _is_built_into_a_foreign_blueprint(link: CycleLink) -> bool:
    """Whether somebody else's blueprint both sets and listens to the entity of one input."""
    routine, place = link.behaviour.routine, step_of(link.action).location
    if not (inputs := routine.inputs) or not inputs.foreign or not isinstance(link.action, Effect):
        return False
    trigger = link.behaviour.location(link.firing)
    is_given = place.routine is not routine or inputs.is_given(place.path) or inputs.is_given(trigger.path)
    naming = [each for each in inputs.given.values() if link.action.entity in strings(each)]
    return not is_given and len(naming) == 1 and not link.action.through and not link.firing.through


def _joined(cycles: list[Cycle]) -> Iterable[tuple[Cycle, set[str]]]:
    """Group cycles into loops, and return each loop's first cycle with the automations of all its cycles."""
    joined: UnionFind[str] = UnionFind()
    for cycle in cycles:
        members = _members(cycle)
        # One automation for each direction and value is still one sync of the same entities.
        way = sorted({link.action.channel for link in cycle.links if not isinstance(link.action, Step)})
        joined.union(*members, *([str(way)] if way and len(members) > 1 else ()))
    groups: dict[tuple[str, bool], tuple[Cycle, set[str]]] = {}
    for cycle in cycles:
        members = _members(cycle)
        key = (joined[min(members)], True) if len(members) > 1 else (min(members), False)
        groups.setdefault(key, (cycle, set()))[1].update(members)
    return groups.values()


def _members(cycle: Cycle) -> set[str]:
    """Return the entity ids of a cycle's automations, including those run by `automation.trigger`."""
    ids = [link.behaviour.routine.entity_id for link in cycle.parts]
    ids += (each for link in cycle.parts for each in step_of(link.action).via)
    return {entity_id for entity_id in ids if entity_id.startswith("automation.")}


def _self_calls(graph: Graph, behaviour: Behaviour) -> Iterator[Cycle]:
    """Yield a cycle if an automation calls `automation.trigger` on itself. Single mode drops such a call."""
    for step in behaviour.recalls if behaviour.mode in _SELF_CALLS else ():
        guard = step.guard
        if behaviour.mode != "restart":
            guard &= ~step.late
            # The call carries no trigger, and a flag may stop the second run from calling again.
            flagged = {var[:2] for var in guard.reads} & {effect.var[:2] for effect in behaviour.effects}
            if behaviour.mode == "parallel" and (guard.firings != ANY_FIRING or flagged):
                continue
        for firing in behaviour.firings:
            if graph.solver.conceivable(firing.test, behaviour.timed_view(firing)(guard)):
                yield Cycle(CycleKind.CANCELS, (CycleLink(behaviour, firing, step),))
                return


def _action_text(behaviour: Behaviour, action: Effect | Signal | Step) -> Argument:
    step = step_of(action)
    described: Argument = action
    if isinstance(action, Effect) and not action.relative:
        values = [Value(e.var, e.value) for e in behaviour.effects if e.step is step and e.var == action.var]
        described = text("deed_sets", what=action.var, value=listing(values, "or"))
    triggered = [NamedTarget(each) for each in step.via if each.startswith("automation.")]
    return text("deed_triggers", automations=listing(triggered), deed=described) if triggered else described


def _finding(_: Graph, cycle: Cycle, routines: tuple[Routine, ...]) -> Finding:
    links = cycle.links
    if cycle.work is None:
        lowest = min(range(len(links)), key=lambda index: links[index].behaviour.routine.key)
        links = links[lowest:] + links[:lowest]
    first = links[0].behaviour
    is_self_call = cycle.verdict is CycleKind.CANCELS
    severity, outcome, advice = _SELF_CALLS[first.mode] if is_self_call else _OUTCOMES[cycle.verdict]
    shown = links if len(links) <= _LINKS_SHOWN else links[: _LINKS_SHOWN - 2]
    descriptions = [
        {"automation": e.behaviour.routine, "deed": _action_text(e.behaviour, e.action)} for e in shown
    ]
    chain = [text("loop_link", **described) for described in descriptions]
    sentences = [text("loop_next", **described) for described in descriptions]
    sentences[0] = text("loop_first", trigger=links[0].firing, **descriptions[0])
    if left_out := len(links) - len(shown):
        chain.append(text("more_automations", count=left_out))
        sentences.append(text("loop_goes_on", count=left_out))
    sentences.append(text("loop_again", automation=first.routine))

    kind = "loop" if len(routines) > 1 else "self_trigger"
    lead = text(f"{kind}_unsure" if severity is Severity.NOTE else kind, automations=listing(routines))
    result = text(outcome, deed=_action_text(first, cycle.work)) if cycle.work else text(outcome)
    message = [paragraph(lead, result, items=sentences, ordered=True)]
    on_chain = _members(cycle._replace(partners=()))
    others = [routine for routine in routines if routine.entity_id not in on_chain]
    detours = [describe_indirection(link.behaviour.routine, link.action) for link in shown]
    if others or any(detours):
        also = text("loop_others", automations=listing(others)) if others else None
        message.append(paragraph(*detours, also))
    details: dict[str, Argument] = {"chain": listing([*chain, first.routine], "arrow", len(chain) + 1)}
    if len(routines) == 1:
        details["automation"] = routines[0].name
    return Finding(
        kind,
        severity,
        routines,
        tuple(message),
        (text(advice),),
        tuple(dict.fromkeys(place for link in links + cycle.partners for place in _locations(link) if place)),
        details=details,
        extent=Extent(_loop_entities(links)),
        facts=(Harmless(),) if cycle.verdict is CycleKind.ECHOES else (),
        routes=(tuple(node for link in links for node in route(link.behaviour, link.action)),),
    )


def _loop_entities(links: Sequence[CycleLink]) -> tuple[str, ...]:
    """Return the entities on the chain, and any others that its steps set and its triggers listen to."""
    heard = {firing.channel for link in links for firing in link.behaviour.firings}
    effects = (
        effect
        for link in links
        for effect in link.behaviour.effects
        if effect is link.action or (effect.step is step_of(link.action) and effect.channel in heard)
    )
    return tuple(sorted({effect.entity for effect in effects}))


def _locations(link: CycleLink) -> tuple[Location | None, ...]:
    step = step_of(link.action)
    return link.behaviour.location(link.firing), step.caller, step.location


def break_loop(context: FixContext) -> Iterator[Proposal]:
    """Propose fixes that break a loop, from the smallest change to the broadest."""
    heard = _loop_firings(context)
    bare = [
        (behaviour, firing)
        for behaviour, firings in heard.items()
        for firing in firings
        if firing.kind == "state" and firing.attribute is None and _is_plain(behaviour, firing)
    ]
    for behaviour, firing in bare[:_TRIGGERS_TRIED]:
        yield _narrowed(behaviour, firing, None)
    with suppress(InexpressibleError):
        yield _only_if_it_differs(context, heard)
    for behaviour, firing in bare[:1]:
        states = context.graph.catalog.states(firing.subject or "") or ()
        for state in states[::-1] if len(states) <= _MAX_STATES else ():
            if _acts_on(context.graph, behaviour, firing, state):
                yield _narrowed(behaviour, firing, state)
    # Two that mirror each other are alike. A longer ring is best cut at one link, so that the others work on.
    alone = [dict([item]) for item in heard.items()][:_LINKS_TRIED] if len(heard) > 1 else []
    if _multiplies(context.graph, heard) or _has_another_way_round(context):
        return  # A guard knows only an automation's latest run, so the changes of earlier ones get through.
    for guarded in (heard, *alone) if len(heard) <= 2 else (*alone, heard):
        with suppress(InexpressibleError):
            yield _not_after_the_loop(context, heard, guarded)
            yield _no_run_after_the_loop(context, heard, guarded)


def _loop_firings(context: FixContext) -> _LoopFirings:
    heard: _LoopFirings = {}
    for sender in context.behaviours:
        for action in sender.actions:
            for behaviour, passed_on in context.graph.started_by(action):
                if behaviour in context.behaviours:
                    firing = next(each for each in behaviour.firings if each.bit == passed_on.bit)
                    heard.setdefault(behaviour, {}).setdefault(firing, []).append((sender, action))
    return heard


def _links(heard: _LoopFirings) -> list[_Link]:
    groups = (links for firings in heard.values() for links in firings.values())
    return list(dict.fromkeys(link for links in groups for link in links))


def _firing_bits(heard: _LoopFirings) -> dict[Routine, int]:
    return {behaviour.routine: sum(each.bit for each in firings) for behaviour, firings in heard.items()}


def _is_plain(behaviour: Behaviour, firing: Firing) -> bool:
    own = [each for each in behaviour.firings if each.index == firing.index]
    return own == [firing] and not any(key in firing.settings for key in STATE_FILTERS)


def _acts_on(graph: Graph, behaviour: Behaviour, firing: Firing, state: str) -> bool:
    """Whether a change to this state leads to any step. If not, narrowing to it would silence the trigger."""
    acts = behaviour.view(firing)(any_of(step.guard for step in behaviour.steps))
    return is_satisfiable(graph, firing.test, equals(Var(firing.channel.name), state), acts)


def _narrowed(behaviour: Behaviour, firing: Firing, state: str | None) -> Proposal:
    """Propose adding `to` to a state trigger. An empty `to` fires on state changes but not on attributes."""
    entity_id, routine = firing.subject or "", behaviour.routine
    names = {"routine": routine, "number": firing.index + 1, "entity": NamedTarget(entity_id)}
    edits: Edits = {routine: [Put((*keys_of(behaviour.location(firing)), "to"), state)]}
    if state is None:
        return Proposal(text("fix_states_only", **names), edits)
    return Proposal(text("fix_only_to", state=Value(Var(entity_id), state), **names), edits, cost=2)


def _only_if_it_differs(context: FixContext, heard: _LoopFirings) -> Proposal:
    """Propose skipping each step that only sets one state, while the entity already has that state."""
    edits: Edits = {}
    for behaviour, effect in _links(heard):
        place = own_location(effect.step)
        alone = [each for each in behaviour.actions if own_location(each.step) == place] == [effect]
        if not (alone and isinstance(effect, Effect) and behaviour in heard):
            continue
        is_plain = effect.attribute == STATE and isinstance(effect.value, str) and not effect.relative
        if is_plain and _can_change_it(context, behaviour, effect):
            already = conditions(context.graph, equals(effect.var, effect.value))
            when = [started_by(behaviour, heard[behaviour]), *already]
            edit = skip_step(context, place, [effect.entity], text("fix_alias_differs"), when)
            edits.setdefault(behaviour.routine, []).append(edit)
    guard = SkipLimits(_firing_bits(heard), {action.channel for _, action in _links(heard)})
    return Proposal(text("fix_differs"), edits, cost=1, guard=guard)


def _can_change_it(context: FixContext, behaviour: Behaviour, effect: Effect) -> bool:
    """Whether the step is ever reached in another state. If not, the test would silence it."""
    differs = ~equals(effect.var, effect.value)
    return any(
        is_satisfiable(context.graph, each.test, behaviour.view(each)(effect.guard), differs)
        for each in behaviour.firings
    )


def _not_after_the_loop(context: FixContext, heard: _LoopFirings, guarded: _LoopFirings) -> Proposal:
    """Propose skipping the steps that continue the loop, in a run that the loop itself has started."""
    edits: Edits = {}
    for behaviour, firings in guarded.items():
        steps: dict[Location, set[str]] = {}
        for sender, action in _links(heard):
            # The start of a run changes `last_triggered`, but is no step that could be skipped.
            if sender is behaviour and action.step.location.path:
                steps.setdefault(own_location(action.step), set()).add(action.channel.name)
        when = _started_by_the_loop(context.graph, behaviour, firings)
        for place, entities in steps.items():
            edit = skip_step(context, place, entities, text("fix_alias_echo"), when)
            edits.setdefault(behaviour.routine, []).append(edit)
    guard = SkipLimits(_firing_bits(guarded), {action.channel for _, action in _links(heard)})
    title = text("fix_echo", routines=listing(edits))
    return Proposal(title, edits, (text("fix_echo_limit"),), cost=3, guard=guard)


def _no_run_after_the_loop(context: FixContext, heard: _LoopFirings, guarded: _LoopFirings) -> Proposal:
    """Propose skipping the whole run, for when even a run that does nothing would end or block another."""
    alias = text("fix_alias_no_echo")
    tests = {each: _started_by_the_loop(context.graph, each, firings) for each, firings in guarded.items()}
    edits = {each.routine: [skip_run(context, each, alias, when)] for each, when in tests.items()}
    # A run that an automation starts in itself is a fault as a whole. Any other may do things that matter.
    channels = {action.channel for _, action in _links(heard)} if len(heard) > 1 else None
    title, guard = text("fix_echo", routines=listing(edits)), SkipLimits(_firing_bits(guarded), channels)
    return Proposal(title, edits, (text("fix_echo_limit"),), cost=3, guard=guard)


def _started_by_the_loop(
    graph: Graph, behaviour: Behaviour, firings: dict[Firing, list[_Link]]
) -> list[Test]:
    """Return tests that the loop started this run: the change has the context of a sender's own state."""
    kinds = {each.channel.kind for each in firings}
    if len(kinds) > 1 or (context := _CONTEXTS.get(kinds.pop())) is None:
        raise InexpressibleError
    # An automation's state has only its latest run's context, so what a twin run changes would get through.
    if any(_runs_twice(graph, sender) for links in firings.values() for sender, _ in links):
        raise InexpressibleError
    senders = dict.fromkeys(sender.routine.entity_id for links in firings.values() for sender, _ in links)
    tests = [
        f"{context} == this.context.id"
        if sender == behaviour.routine.entity_id
        else f"has_value('{sender}') and {context} == states['{sender}'].context.id"
        for sender in senders
    ]
    return [started_by(behaviour, firings), f"({' or '.join(tests)})" if tests[1:] else tests[0]]


def _has_another_way_round(context: FixContext) -> bool:
    """Whether the loop's changes can also come back to it through an automation that is no part of it."""
    members = set(context.behaviours)
    candidates = (each for each in context.graph.loop_candidates() if not members.isdisjoint(each))
    return any(not members.issuperset(each) for each in candidates)


def _multiplies(graph: Graph, heard: _LoopFirings) -> bool:
    """Whether one change in the loop can start two of its automations that both continue it."""
    links = _links(heard)
    runs = [
        (
            behaviour,
            firing,
            behaviour.view(firing)(any_of(each.guard for own, each in links if own is behaviour)),
        )
        for behaviour, firings in heard.items()
        for firing in firings
    ]
    return any(
        first is not second
        and (one.channel, one.hold) == (other.channel, other.hold)
        and is_satisfiable(graph, one.test, other.test, mine, theirs)
        for (first, one, mine), (second, other, theirs) in combinations(runs, 2)
    )


def _runs_twice(graph: Graph, behaviour: Behaviour) -> bool:
    """Whether one change can start two runs of an automation, because two of its triggers hear it."""
    return behaviour.mode in ("parallel", "queued") and any(
        one.channel == other.channel
        and one.hold == other.hold
        and is_satisfiable(graph, one.test, other.test)
        for one, other in combinations(behaviour.firings, 2)
    )


def _was_seen(observation: Observation, finding: Finding) -> bool:
    is_same_type = (len(observation.routines) > 1) == (finding.type == "loop")
    return is_same_type and routine_keys(finding).issuperset(observation.routines)


_CONFIRMED_TEXTS = {"loop_assumed": None, "loop_unsure": "loop", "self_trigger_unsure": "self_trigger"}
CHECK = Check(
    ("loop", "self_trigger"),
    _findings,
    fixes=(break_loop,),
    confirmed_by=Confirmation("loop", _was_seen, _CONFIRMED_TEXTS),
)
