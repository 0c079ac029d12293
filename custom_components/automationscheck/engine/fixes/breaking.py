"""A loop ends at a narrower trigger, or at a guard."""

from collections.abc import Iterator
from contextlib import suppress

from ..logic.formulas import STATE, Var, equals
from ..model.arguments import Named, Value, listing, text
from ..model.behaviour import Behaviour, Effect, Firing
from ..model.location import Location
from ..read.triggers import STATE_FILTERS
from .case import Case, by_routine, guard_run, guard_step, keys_of, none, own_step, some, started_by, template
from .edits import Edit, Proposal, Put
from .rendering import UnsayableError, conditions

_STATES = 3
_ALONE = 3
_LINKS = 4
_BY_NOBODY = {
    "state": "trigger.to_state.context.parent_id is none",
    "event": "trigger.event.context.parent_id is none",
}

type _Heard = dict[Behaviour, dict[Firing, list[Effect]]]
"""Each automation's firings that the loop can set off, with the changes that do so."""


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
            yield _not_after_automations(case, guarded)


def _heard(case: Case) -> _Heard:
    heard: _Heard = {}
    for action in (each for behaviour in case.behaviours for each in behaviour.actions):
        for behaviour, passed_on in case.graph.started_by(action):
            if behaviour in case.behaviours:
                firing = next(each for each in behaviour.firings if each.bit == passed_on.bit)
                changes = heard.setdefault(behaviour, {}).setdefault(firing, [])
                changes += [action] if isinstance(action, Effect) else []
    return heard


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
    """Only for a step that does nothing but set one state."""
    edits: dict[Location, Edit] = {}
    for effect in (each for firings in heard.values() for changes in firings.values() for each in changes):
        place = own_step(effect.step)
        behaviour = next(each for each in case.behaviours if each.routine is place.routine)
        alone = [each for each in behaviour.effects if own_step(each.step) == place] == [effect]
        if alone and effect.attribute == STATE and isinstance(effect.value, str) and not effect.relative:
            already = conditions(case.graph, equals(effect.var, effect.value))
            edits[place] = guard_step(place, case.labelled(text("fix_alias_differs"), [none(already)]))
    if not edits:
        raise UnsayableError
    return Proposal(text("fix_differs"), by_routine(edits.items()), cost=1)


def _not_after_automations(case: Case, heard: _Heard) -> Proposal:
    edits = {}
    for behaviour, firings in heard.items():
        kinds = {each.channel.kind for each in firings}
        if len(kinds) > 1 or (test := _BY_NOBODY.get(kinds.pop())) is None:
            raise UnsayableError
        others = [none([each]) for each in started_by(behaviour, firings, behaviour.firings)]
        condition = case.labelled(text("fix_alias_by_hand"), [some([*others, template(test)])])
        edits[behaviour.routine] = [guard_run(behaviour, condition)]
    title = text("fix_by_hand", routines=listing(edits))
    return Proposal(title, edits, (text("fix_by_hand_limit"),), cost=3)
