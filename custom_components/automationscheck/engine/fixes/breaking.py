"""A loop ends at a narrower trigger, or at a guard."""

from collections.abc import Iterator
from contextlib import suppress

from ..edits.operations import Edit, Guard, Proposal, Put
from ..logic.formulas import STATE, Var, equals
from ..model.arguments import Named, Value, listing, text
from ..model.behaviour import Behaviour, Effect, Firing, Signal
from ..model.home import Routine
from ..model.location import Location
from ..read.triggers import STATE_FILTERS
from .case import Case, keys_of, own_step
from .guards import Test, skip_run, skip_step, started_by
from .rendering import UnsayableError, conditions, holds_somewhere

_STATES = 3
_ALONE = 3
_LINKS = 4
_CONTEXTS = {"state": "trigger.to_state.context.id", "event": "trigger.event.context.id"}

type _Link = tuple[Behaviour, Effect | Signal]
"""An automation, and a change or event of it that starts another."""
type _Heard = dict[Behaviour, dict[Firing, list[_Link]]]
"""Each automation's firings that the loop can set off, with what does so."""


def break_loop(case: Case) -> Iterator[Proposal]:
    """From the smallest change to the broadest."""
    heard = _heard(case)
    bare = [
        (behaviour, firing)
        for behaviour, firings in heard.items()
        for firing in firings
        if firing.kind == "state" and firing.attribute is None and _is_plain(behaviour, firing)
    ]
    for behaviour, firing in bare[:_ALONE]:
        yield _narrowed(behaviour, firing, None)
    with suppress(UnsayableError):
        yield _only_if_it_differs(case, heard)
    for behaviour, firing in bare[:1]:
        states = case.graph.catalog.states(firing.subject or "") or ()
        for state in states[::-1] if len(states) <= _STATES else ():
            yield _narrowed(behaviour, firing, state)
    # Two that mirror each other are alike. A longer ring is best cut at one link, so that the others work on.
    alone = [{behaviour: firings} for behaviour, firings in heard.items()][:_LINKS] if len(heard) > 1 else []
    for guarded in (heard, *alone) if len(heard) <= 2 else (*alone, heard):
        with suppress(UnsayableError):
            yield _not_after_the_loop(case, heard, guarded)
            yield _no_run_after_the_loop(case, heard, guarded)


def _heard(case: Case) -> _Heard:
    heard: _Heard = {}
    for sender in case.behaviours:
        for action in sender.actions:
            for behaviour, passed_on in case.graph.started_by(action):
                if behaviour in case.behaviours:
                    firing = next(each for each in behaviour.firings if each.bit == passed_on.bit)
                    heard.setdefault(behaviour, {}).setdefault(firing, []).append((sender, action))
    return heard


def _links(heard: _Heard) -> list[_Link]:
    return list(
        dict.fromkeys(link for firings in heard.values() for links in firings.values() for link in links)
    )


def _aimed(heard: _Heard) -> dict[Routine, int]:
    return {behaviour.routine: sum(each.bit for each in firings) for behaviour, firings in heard.items()}


def _is_plain(behaviour: Behaviour, firing: Firing) -> bool:
    own = [each for each in behaviour.firings if each.index == firing.index]
    return own == [firing] and not any(key in firing.settings for key in STATE_FILTERS)


def _narrowed(behaviour: Behaviour, firing: Firing, state: str | None) -> Proposal:
    """An empty "To" hears every change of the state, and none of an attribute."""
    told = {"routine": behaviour.routine, "number": firing.index + 1, "entity": Named(firing.subject or "")}
    edits: list[Edit] = [Put((*keys_of(behaviour.location(firing)), "to"), state)]
    if state is None:
        return Proposal(text("fix_states_only", **told), {behaviour.routine: edits})
    title = text("fix_only_to", state=Value(Var(firing.subject or ""), state), **told)
    return Proposal(title, {behaviour.routine: edits}, cost=2)


def _only_if_it_differs(case: Case, heard: _Heard) -> Proposal:
    """Skip each step that does nothing but set one state, while the entity already has that state."""
    edits: dict[Routine, list[Edit]] = {}
    for behaviour, effect in _links(heard):
        place = own_step(effect.step)
        alone = [each for each in behaviour.actions if own_step(each.step) == place] == [effect]
        if not (alone and isinstance(effect, Effect) and behaviour in heard):
            continue
        is_plain = effect.attribute == STATE and isinstance(effect.value, str) and not effect.relative
        if is_plain and _can_change_it(case, behaviour, effect):
            already = conditions(case.graph, equals(effect.var, effect.value))
            when = [started_by(behaviour, heard[behaviour]), *already]
            edits.setdefault(behaviour.routine, []).append(
                skip_step(case, place, [effect.entity], text("fix_alias_differs"), when)
            )
    guard = Guard(_aimed(heard), {action.channel for _, action in _links(heard)})
    return Proposal(text("fix_differs"), edits, cost=1, guard=guard)


def _can_change_it(case: Case, behaviour: Behaviour, effect: Effect) -> bool:
    """Whether the step is ever reached in another state. If not, the test would silence it."""
    differs = ~equals(effect.var, effect.value)
    return any(
        holds_somewhere(case.graph, each.test, behaviour.view(each)(effect.guard), differs)
        for each in behaviour.firings
    )


def _not_after_the_loop(case: Case, heard: _Heard, guarded: _Heard) -> Proposal:
    """Skip the steps that carry the loop on, in a run that an automation of the loop has started."""
    edits: dict[Routine, list[Edit]] = {}
    for behaviour, firings in guarded.items():
        steps: dict[Location, set[str]] = {}
        for sender, action in _links(heard):
            if sender is behaviour:
                steps.setdefault(own_step(action.step), set()).add(action.channel.name)
        when = _started_by_the_loop(behaviour, firings)
        for place, entities in steps.items():
            edits.setdefault(behaviour.routine, []).append(
                skip_step(case, place, entities, text("fix_alias_echo"), when)
            )
    guard = Guard(_aimed(guarded), {action.channel for _, action in _links(heard)})
    return Proposal(
        text("fix_echo", routines=listing(edits)), edits, (text("fix_echo_limit"),), cost=3, guard=guard
    )


def _no_run_after_the_loop(case: Case, heard: _Heard, guarded: _Heard) -> Proposal:
    """Skip the whole run, where even a run that does nothing would end or block another."""
    edits = {
        each.routine: [skip_run(case, each, text("fix_alias_no_echo"), _started_by_the_loop(each, firings))]
        for each, firings in guarded.items()
    }
    # A run that an automation starts in itself is a fault as a whole. Any other may do things that matter.
    channels = {action.channel for _, action in _links(heard)} if len(heard) > 1 else None
    title, guard = text("fix_echo", routines=listing(edits)), Guard(_aimed(guarded), channels)
    return Proposal(title, edits, (text("fix_echo_limit"),), cost=3, guard=guard)


def _started_by_the_loop(behaviour: Behaviour, firings: dict[Firing, list[_Link]]) -> list[Test]:
    """A change carries the context of the run that made it, and so does that automation's own state."""
    kinds = {each.channel.kind for each in firings}
    if len(kinds) > 1 or (context := _CONTEXTS.get(kinds.pop())) is None:
        raise UnsayableError
    senders = dict.fromkeys(sender.routine.entity_id for links in firings.values() for sender, _ in links)
    tests = [
        f"{context} == this.context.id"
        if sender == behaviour.routine.entity_id
        else f"has_value('{sender}') and {context} == states['{sender}'].context.id"
        for sender in senders
    ]
    return [started_by(behaviour, firings), f"({' or '.join(tests)})" if tests[1:] else tests[0]]
