"""A trigger or condition waits for a state that the entity never has."""

from collections.abc import Hashable, Iterator

from ...analysis.graph import Graph
from ...analysis.routes import route_to
from ...domains.states import domain_of
from ...logic.formulas import Var
from ...logic.values import MISSING, canonical
from ...model.arguments import Named, Value, listing, quoted, text
from ...model.behaviour import Behaviour, Mention
from ...model.findings import Extent, Finding, Severity, counted, paragraph
from ...near_matches import LOOSE, nearest
from ...read.needs import is_numeric
from ..declaration import Check

# What people write for the "off" and the "on" side of a pair of states.
_SYNONYMS = (
    ("off", "closed", "not_home", "away", "locked", "false", "clear", "no", "idle", "below_horizon"),
    ("on", "open", "home", "unlocked", "true", "detected", "yes", "active", "above_horizon", "opened"),
)


def _findings(graph: Graph) -> Iterator[Finding]:
    """One finding for each automation or script and entity."""
    for behaviour in graph.behaviours:
        found: dict[str, list[tuple[Mention, Hashable]]] = {}
        for mention in behaviour.mentions:
            for state in _impossible(graph, behaviour, mention):
                found.setdefault(mention.entity, []).append((mention, state))
        for entity_id, wrong in found.items():
            yield _finding(graph, behaviour, entity_id, wrong)


def _states(graph: Graph, entity_id: str) -> tuple[str, ...]:
    """Empty if they cannot be listed."""
    if states := graph.catalog.states(entity_id):
        return states
    definition = graph.definitions.get(entity_id) if domain_of(entity_id) == "sensor" else None
    return tuple(word for word in (definition and definition.words) or () if word not in MISSING)


def _impossible(graph: Graph, behaviour: Behaviour, mention: Mention) -> list[Hashable]:
    """Lists, and blueprints, name spare states so as to suit several kinds of entity."""
    if states := _states(graph, mention.entity):
        real = {*states, *map(canonical, states)}
        absent = [state for state in mention.states if state not in real and state not in MISSING]
    else:
        numeric = graph.catalog[mention.entity].numeric
        absent = [
            state for state in mention.states if numeric and not is_numeric(state) and state not in MISSING
        ]
    if absent and (len(absent) < len(mention.states) or behaviour.routine.blueprint):
        meant = {state.casefold() for state in states if state not in mention.states}
        return [state for state in absent if str(state).casefold() in meant]
    # Ruling out a state that never comes does no harm, unless another was meant.
    return [
        state
        for state in absent
        if state not in ("", "none", "None") and (not mention.excluded or _meant(str(state), states))
    ]


def _meant(state: str, states: tuple[str, ...]) -> str | None:
    alike = [each for side in _SYNONYMS if state.lower() in side for each in side if each in states]
    return alike[0] if alike and state.lower() not in states else nearest(state, states, LOOSE)


def _finding(
    graph: Graph, behaviour: Behaviour, entity_id: str, wrong: list[tuple[Mention, Hashable]]
) -> Finding:
    routine, var, entity = behaviour.routine, Var(entity_id), Named(entity_id)
    states, state = _states(graph, entity_id), str(wrong[0][1])
    guess = _meant(state, states)
    named = listing((quoted(str(each)) for _, each in wrong), "or")
    lead = text("impossible_state", automation=routine, entity=entity, states=named)
    real = text("impossible_state_states", states=listing(Value(var, each, spelt=True) for each in states))
    if not states:
        real = text("impossible_state_number")
    hint = [text("impossible_state_guess", state=Value(var, guess, spelt=True))] if guess else []
    # A device's select, or a sensor's list of values, can change with the device's mode.
    open_ended = domain_of(entity_id) in ("select", "sensor") and len(states) == 1
    places = tuple(dict.fromkeys(mention.location for mention, _ in wrong))
    return Finding(
        "impossible_state",
        Severity.NOTE if open_ended else Severity.WARNING,
        (routine,),
        (paragraph(lead, real),),
        (*hint, text("impossible_state_advice" if states else "impossible_state_advice_number")),
        places,
        entity_id,
        {
            "automation": routine.name,
            "entity": entity_id,
            "state": state,
            "states": list(states),
            "suggestion": guess,
        },
        route_to(routine, text("hop_impossible_state", entity=entity, state=quoted(state))),
        frozenset({entity_id}),
        Extent((entity_id,), counted(places)),
    )


CHECK = Check(("impossible_state",), _findings, claims_never=True)
