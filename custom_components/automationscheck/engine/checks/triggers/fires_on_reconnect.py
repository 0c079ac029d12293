"""Finds a trigger that an entity fires by merely coming back, where the run unlocks, opens or toggles."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ...analysis.diagrams import describe_indirection, route
from ...analysis.graph import Graph, Listener
from ...analysis.reconnects import PRESSED, exposed_firings
from ...config.tree import parse
from ...config.tree_nodes import Node, as_list
from ...domains.dangers import is_alarming_or_momentary, is_dangerous, makes_safe
from ...domains.states import domain_of, is_helper
from ...edits.fix_context import FixContext, own_location, template
from ...edits.operations import Edit, Insert, Proposal, Put, Remove
from ...logic.formulas import BEFORE, Formula, In, Opaque, Var, all_of, compare, equals
from ...logic.solver import Witness
from ...logic.special_variables import CONTEXT, MOMENTS
from ...logic.value_sets import DOWN, PRESENT, one_of, only
from ...model.behaviour import Behaviour, Effect, Firing, Signal
from ...model.findings import CommonCause, Extent, Finding, Severity, paragraph
from ...model.home import Entity
from ...model.messages import NamedTarget, text
from ...observations.confirmation import is_about_its_entities
from ...observations.model import Confirmation
from ...weak_cache import weak_cache
from ..check import Check

_DEPTH = 3
_ANY_ENTITY = Entity()


class _Link(NamedTuple):
    """One run on the way to the harm, and what it does."""

    behaviour: Behaviour
    firing: Firing
    action: Effect | Signal


class _Harm(NamedTuple):
    """The runs from the return to a command that matters, and the key of the doubt about it, if any."""

    doubt: str
    links: tuple[_Link, ...]


def _comes_back(firing: Firing, formulas: list[Formula]) -> Formula:
    """Return the formula that the firing's entity was away, and is back."""
    state = Var(firing.channel.name)
    if domain_of(state.entity) == "zone":
        # A zone stays available, and counts a person again.
        return compare(state.at(BEFORE), "<", state)
    gone = only("unavailable") if domain_of(state.entity) in PRESSED else one_of(DOWN)
    lost = (
        var for each in formulas for var in each.reads if var.entity == state.entity and var.when == BEFORE
    )
    empty = (
        equals(var, None)
        for var in lost
        if var.attribute and var.attribute not in MOMENTS and not var.attribute.startswith((CONTEXT, "@"))
    )
    return all_of((In(state.at(BEFORE), gone), In(state, PRESENT), *empty))


def _witness(graph: Graph, link: _Link, *, on_return: bool) -> Witness | None:
    behaviour, firing, action = link
    formulas = [firing.test, behaviour.view(firing)(action.guard)]
    state = Var(firing.channel.name, when=BEFORE)
    if (
        on_return
        and domain_of(state.entity) != "zone"
        and not graph.solver.conceivable(In(state, PRESENT), *formulas)
    ):
        return None  # Only a return leads here, which is then meant.
    answer = graph.solver.possible(*formulas, *[_comes_back(firing, formulas)] * on_return)
    return answer if isinstance(answer, Witness) else None


def _doubt_about(graph: Graph, link: _Link, first: Firing) -> str | None:
    """Return "" if the link's action matters, the key of a doubt if it may, and None if it does not."""
    if not isinstance(effect := link.action, Effect):
        return None
    if effect.toggles:
        return ""
    is_an_intruder = domain_of(effect.entity) == "siren" and any(
        domain_of(var.entity) == "alarm_control_panel" for var in effect.guard.reads
    )
    if effect.entity == first.channel.name or is_an_intruder:
        return None
    return {True: "", None: "reconnect_unknown_cover", False: None}[
        is_dangerous(effect, graph.catalog[effect.entity])
    ]


def _matters(action: Effect | Signal) -> bool:
    return isinstance(action, Effect) and (action.toggles or is_dangerous(action, _ANY_ENTITY) is not False)


def _onward(graph: Graph, action: Effect | Signal, depth: int) -> list[Listener]:
    """Return the triggers that an action may fire, and that may lead to harm within so many runs."""

    def may_harm(behaviour: Behaviour, firing: Firing) -> bool:
        own = (each for each in behaviour.actions if each.guard.firings & firing.bit)
        return any(_matters(each) or _onward(graph, each, depth - 1) for each in own)

    def onward() -> list[Listener]:
        started = graph.started_by(action)
        return [
            each
            for each in started
            if graph.searches.shared((_onward, each, depth), partial(may_harm, *each))
        ]

    return (
        graph.searches.shared((_onward, action, depth), onward)
        if depth and graph.listeners_on(action.channel)
        else []
    )


def _harms(graph: Graph, before: tuple[_Link, ...], behaviour: Behaviour, firing: Firing) -> Iterator[_Harm]:
    """Yield the ways from a firing to a command that matters, through the runs that it starts."""
    first, seen = before[0].firing if before else firing, {behaviour, *(each.behaviour for each in before)}
    for action in (each for each in behaviour.actions if each.guard.firings & firing.bit):
        graph.budget.spend()
        link = _Link(behaviour, firing, action)
        doubt = _doubt_about(graph, link, first)
        started = [each for each in _onward(graph, action, _DEPTH - len(before)) if each[0] not in seen]
        later = [harm for each in started for harm in _harms(graph, (*before, link), *each)]
        if (doubt is not None or later) and (witness := _witness(graph, link, on_return=not before)):
            is_unread = any(
                isinstance(each, Opaque) and _is_about_the_change(each, firing) for each in witness.atoms
            )
            harms = later if doubt is None else [_Harm(doubt, (*before, link)), *later]
            yield from (each._replace(doubt=each.doubt or "reconnect_unread" * is_unread) for each in harms)


def _is_about_the_change(test: Opaque, firing: Firing) -> bool:
    """Whether a test that could not be read may be the one that keeps a return out."""
    return not test.inputs or any(var.entity == firing.channel.name for var in test.inputs)


def _findings(graph: Graph, behaviour: Behaviour) -> Iterator[Finding]:
    worst: dict[str, _Harm] = {}
    for firing in exposed_firings(graph, behaviour):
        entity_id = firing.channel.name
        sources = graph.definitions.with_sources([entity_id]) - {entity_id}
        if graph.catalog.is_missing("entity_id", entity_id) or (
            sources
            and all(
                is_helper(each) or is_alarming_or_momentary(each, graph.catalog[each]) for each in sources
            )
        ):
            continue
        if harms := [*_harms(graph, (), behaviour, firing), *filter(None, [worst.get(entity_id)])]:
            worst[entity_id] = min(harms, key=lambda each: (bool(each.doubt), len(each.links)))
    return (_finding(graph, *each) for each in worst.items())


def _finding(graph: Graph, entity_id: str, harm: _Harm) -> Finding:
    (behaviour, firing, _), last = harm.links[0], harm.links[-1]
    routine, entity, doubt = behaviour.routine, NamedTarget(entity_id), harm.doubt
    if domain_of(entity_id) == "binary_sensor" and not graph.catalog[entity_id].device_class:
        doubt = doubt or "reconnect_unknown_sensor"
    key = "reconnect_zone" if domain_of(entity_id) == "zone" else "reconnect"
    steps = (
        text("reconnect_step", automation=each.behaviour.routine, deed=each.action) for each in harm.links
    )
    return Finding(
        "fires_on_reconnect",
        Severity.NOTE if doubt else Severity.WARNING,
        (routine,),
        (
            paragraph(
                text(key, automation=routine, entity=entity, number=firing.index + 1),
                *steps,
                describe_indirection(last.behaviour.routine, last.action),
            ),
            paragraph(text("reconnect_when"), text(doubt, entity=entity) if doubt else None),
        ),
        (text("reconnect_zone_advice" if key == "reconnect_zone" else "reconnect_advice"),),
        (behaviour.location(firing), *(own_location(each.action.step) for each in harm.links)),
        entity_id,
        {"automation": routine.name, "entity": entity_id},
        (
            tuple(
                node
                for each in harm.links
                for node in route(*each[::2], firing if each is harm.links[0] else None)
            ),
        ),
        extent=Extent((entity_id,)),
        cause=CommonCause(("fires_on_reconnect", routine.key, firing.index, bool(doubt)), entity),
    )


@weak_cache
def _can_do_harm(behaviour: Behaviour) -> bool:
    return any(map(_matters, behaviour.effects))


def _find(graph: Graph) -> list[Finding]:
    direct = list(filter(_can_do_harm, graph.automations))
    suspects = {*direct, *graph.heard_actions} if direct else set()
    return graph.each((each for each in graph.automations if each in suspects), _findings)


def rule_out_the_return(context: FixContext) -> Iterator[Proposal]:
    """Propose to pass over a return, unless a change during the dropout must still switch something off."""
    (behaviour,), finding = context.behaviours, context.finding
    entities = {each.subject for each in finding.parts or (finding,)}
    firings = [each for each in exposed_firings(context.graph, behaviour) if each.channel.name in entities]
    indexes = {each.index for each in firings}
    affected = [each for each in behaviour.firings if each.index in indexes]
    bits = sum(each.bit for each in affected)
    if any(makes_safe(each) and each.guard.firings & bits for each in behaviour.effects) or any(
        each.attribute or domain_of(each.channel.name) == "zone" for each in affected
    ):
        return
    root, edits = parse(behaviour.routine.config), list[Edit]()
    for index in sorted(indexes):
        node, own = root.block("triggers").nodes[index], [each for each in affected if each.index == index]
        pressed = {domain_of(each.channel.name) in PRESSED for each in own}
        # Smoke that begins during a dropout must still count, if one trigger lists that with other things.
        if len(pressed) > 1 or any(
            is_alarming_or_momentary(each.channel.name, context.graph.catalog[each.channel.name])
            for each in own
        ):
            return
        old = ["unavailable"] if True in pressed else ["unavailable", "unknown"]
        edits += _filters(node, old) if node.kind == "state" else [_condition(context, root, index, old)]
    if sum(isinstance(each, Put) and each.keys == ("conditions",) for each in edits) < 2:
        yield Proposal(text("fix_reconnect"), {behaviour.routine: edits}, (text("fix_reconnect_detail"),))


def _filters(trigger: Node, old: list[str]) -> Iterator[Edit]:
    """Yield the edits that add `not_from`, and `not_to` where the trigger names no new state."""
    for key, states in (("from", old), ("to", ["unavailable", "unknown"])):
        if trigger.config.get(key) in (None, "*"):
            listed = as_list(trigger.config.get(f"not_{key}"))
            yield from [Remove((*trigger.keys, key))] * (key in trigger.config)
            if missing := [each for each in states if each not in listed]:
                yield Put((*trigger.keys, f"not_{key}"), [*listed, *missing])


def _condition(context: FixContext, root: Node, index: int, old: list[str]) -> Edit:
    """Return the edit that adds a condition, for a kind of trigger that has no `not_from`."""
    test = f"trigger.idx is not defined or trigger.idx != '{index}' or not trigger.from_state"
    condition = {
        "alias": context.say(text("alias_reconnect")),
        **template(f"{test} or trigger.from_state.state not in {old}"),
    }
    if (block := root.block("conditions")).nodes:
        return Insert(block.keys, 0, condition)
    return Put(block.keys or ("conditions",), [condition], str(root.block("actions").keys[0]))


CHECK = Check(
    ("fires_on_reconnect",),
    _find,
    superseded_by=("loop", "self_trigger"),
    fixes=(rule_out_the_return,),
    confirmed_by=Confirmation(
        "fires_on_reconnect",
        is_about_its_entities,
        dict.fromkeys(("reconnect_unknown_cover", "reconnect_unknown_sensor", "reconnect_unread")),
    ),
)
