"""A trigger or condition waits for a state that the entity never has."""

from collections.abc import Hashable, Iterator, Sequence

from ...analysis.graph import Graph
from ...logic.values import MISSING, canonical
from ...model.behaviour import Behaviour, Mention
from ...model.catalog import domain_of
from ...model.findings import Finding, Severity
from ...wording import Words, listing, nearest, plain, quoted, route_to

# What people write for the "off" and the "on" side of a pair of states.
_SYNONYMS = (
    ("off", "closed", "not_home", "away", "locked", "false", "clear", "no", "idle", "below_horizon"),
    ("on", "open", "home", "unlocked", "true", "detected", "yes", "active", "above_horizon", "opened"),
)


def check(graph: Graph, _: Sequence[Finding]) -> Iterator[Finding]:
    """One finding for each automation or script and entity."""
    words = Words(graph.catalog)
    for behaviour in (*graph.automations, *graph.scripts):
        found: dict[str, list[tuple[Mention, Hashable]]] = {}
        for mention in behaviour.mentions:
            if states := graph.catalog.states(mention.entity):
                for state in _impossible(behaviour, mention, states):
                    found.setdefault(mention.entity, []).append((mention, state))
        for entity_id, wrong in found.items():
            yield _finding(words, behaviour, entity_id, wrong)


def _impossible(behaviour: Behaviour, mention: Mention, states: tuple[str, ...]) -> list[Hashable]:
    """Lists, and blueprints, name spare states so as to suit several kinds of entity."""
    absent = [
        s for s in mention.states if s not in states and s not in MISSING and s not in map(canonical, states)
    ]
    if absent and (len(absent) < len(mention.states) or behaviour.routine.blueprint):
        meant = {state.casefold() for state in states if state not in mention.states}
        return [state for state in absent if str(state).casefold() in meant]
    # Ruling out a state that never comes does no harm, unless another was meant.
    return [
        state
        for state in absent
        if state not in ("", "none", "None") and (not mention.excluded or _meant(plain(state), states))
    ]


def _meant(state: str, states: tuple[str, ...]) -> str | None:
    alike = [each for side in _SYNONYMS if state.lower() in side for each in side if each in states]
    return alike[0] if alike and state.lower() not in states else nearest(state, states)


def _finding(
    words: Words, behaviour: Behaviour, entity_id: str, wrong: list[tuple[Mention, Hashable]]
) -> Finding:
    states, state = words.catalog.states(entity_id) or (), plain(wrong[0][1])
    guess = _meant(state, states)
    named = listing([f"“{plain(each)}”" for each in dict.fromkeys(each for _, each in wrong)], "or")
    message = (
        f"{quoted(behaviour.routine)} looks for {words.entity(entity_id)} to be {named}, which it never is. "
        f"Its states are {listing([f'“{plain(each)}”' for each in states])}."
    )
    # A device's select, or a sensor's list of values, can change with the device's mode.
    open_ended = domain_of(entity_id) in ("select", "sensor") and len(states) < 2
    return Finding(
        "impossible_state",
        Severity.NOTE if open_ended else Severity.WARNING,
        (behaviour.routine,),
        message,
        (f"Did you mean “{plain(guess)}”? " if guess else "")
        + "Use the state as Developer tools show it, not as a dashboard words it.",
        tuple(dict.fromkeys(mention.location for mention, _ in wrong)),
        entity_id,
        {
            "automation": behaviour.routine.name,
            "entity": entity_id,
            "state": state,
            "states": list(states),
            "suggestion": guess,
        },
        route_to(behaviour.routine, f"{words.catalog[entity_id].name or entity_id} is never “{state}”"),
    )
