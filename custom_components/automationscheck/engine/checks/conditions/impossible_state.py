"""Finds a trigger or condition that tests for a state that the entity never has."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from ...analysis.diagrams import route_to
from ...analysis.graph import Graph
from ...config.entity_ids import entity_ids_in_code
from ...config.template_tokens import Code
from ...config.tree_nodes import Node, as_list
from ...config.walk import Keys, last_name
from ...domains.states import ON_OFF, PRESENCE, domain_of, is_presence_label, is_tracked
from ...edits.dead_parts import is_alternative, node_at, remove_nodes
from ...edits.fix_context import FixContext
from ...edits.operations import Edits, Proposal, at
from ...edits.spelling import choices, replacement_title
from ...edits.text_edits import comparisons, replace_compared, replace_texts
from ...logic.formulas import Var
from ...logic.value_sets import MISSING, canonical
from ...model.behaviour import Behaviour, StateMention
from ...model.facts import Harmless, Misspelling
from ...model.findings import CommonCause, Extent, Finding, Severity, counted_branches, paragraph
from ...model.messages import NamedTarget, Value, listing, quoted, text
from ...near_matches import FAIR, LOOSE, is_slip, nearest
from ...read.template_result_types import is_numeric
from ...read.triggers.reader import STATE_FILTERS
from ..check import Check

# What people write for the "off" and the "on" side of a pair of states.
_SYNONYMS = (
    ("off", "closed", "not_home", "away", "locked", "false", "clear", "no", "idle", "below_horizon"),
    ("on", "open", "home", "unlocked", "true", "detected", "yes", "active", "above_horizon", "opened"),
)


def _findings(graph: Graph) -> Iterator[Finding]:
    """Yield one finding for each routine and entity with an impossible state."""
    for behaviour in graph.behaviours:
        found: dict[str, list[tuple[StateMention, Hashable]]] = {}
        for mention in behaviour.mentions:
            for state in _impossible(graph, behaviour, mention):
                found.setdefault(mention.entity, []).append((mention, state))
        for entity_id, wrong in found.items():
            yield _finding(graph, behaviour, entity_id, wrong)


def _states(graph: Graph, entity_id: str) -> tuple[str, ...]:
    """Return the states that an entity can have, or an empty tuple if they cannot be listed."""
    if states := graph.catalog.states(entity_id):
        return states
    if is_tracked(entity_id):
        zones = (graph.catalog[each].name for each in graph.catalog.of_domain("zone") if each != "zone.home")
        return (*PRESENCE, *filter(None, zones))
    definition = graph.definitions.get(entity_id) if domain_of(entity_id) == "sensor" else None
    return tuple(word for word in (definition and definition.words) or () if word not in MISSING)


def _impossible(graph: Graph, behaviour: Behaviour, mention: StateMention) -> list[Hashable]:
    """Return a mention's impossible states. Lists and blueprints may name spare ones for other entities."""
    if states := _states(graph, mention.entity):
        real = {*states, *map(canonical, states)}
        absent = [state for state in mention.states if state not in real and state not in MISSING]
        if is_tracked(mention.entity):
            absent = [state for state in absent if is_presence_label(state)]
    else:
        numeric = graph.catalog[mention.entity].numeric
        absent = [each for each in mention.states if numeric and not is_numeric(each) and each not in MISSING]
    if absent and (len(absent) < len(mention.states) or behaviour.routine.blueprint):
        meant = {state.casefold() for state in states if state not in mention.states}
        return [state for state in absent if str(state).casefold() in meant]
    # Ruling out a state that never comes does no harm, unless another was meant.
    named = (state for state in absent if state not in ("", "none", "None"))
    return [state for state in named if not mention.excluded or _meant(str(state), states)]


def _meant(state: str, states: tuple[str, ...]) -> str | None:
    alike = [each for words in _SYNONYMS if state.lower() in words for each in words if each in states]
    return alike[0] if alike and state.lower() not in states else nearest(state, states, LOOSE)


def _finding(
    graph: Graph, behaviour: Behaviour, entity_id: str, wrong: list[tuple[StateMention, Hashable]]
) -> Finding:
    routine, var, entity = behaviour.routine, Var(entity_id), NamedTarget(entity_id)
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
    is_spare = all(
        _has_working_twin(behaviour, mention, _meant(str(each), states)) for mention, each in wrong
    )
    places = tuple(dict.fromkeys(mention.location for mention, _ in wrong))
    details = {"automation": routine.name, "entity": entity_id, "state": state}
    return Finding(
        "impossible_state",
        Severity.NOTE if open_ended or is_spare else Severity.WARNING,
        (routine,),
        (paragraph(lead, real),),
        (*hint, text("impossible_state_advice" if states else "impossible_state_advice_number")),
        places,
        entity_id,
        {**details, "states": list(states), "suggestion": guess},
        route_to(routine, text("hop_impossible_state", entity=entity, state=quoted(state))),
        frozenset({entity_id}),
        Extent((entity_id,), counted_branches(places)),
        facts=(Harmless() if is_spare else Misspelling("state", state, guess, states),),
        cause=CommonCause(
            ("state", is_spare, open_ended, places, frozenset(each for _, each in wrong), states), entity
        ),
    )


def _has_working_twin(behaviour: Behaviour, mention: StateMention, meant: str | None) -> bool:
    """Whether a trigger has a twin that differs only in the spelling of its state, and that works."""
    settings = [
        (behaviour.location(each).path == mention.location.path, each.states, {**each.settings, "to": None})
        for each in behaviour.firings
        if each.subject == mention.entity
    ]
    own = [rest for is_own, _, rest in settings if is_own]
    return any(meant in states and rest in own for is_own, states, rest in settings if not is_own)


def respell(context: FixContext) -> Iterator[Proposal]:
    """Propose correcting the finding's wrong state, together with any other typos for the same entity."""
    fact, entity_id = context.finding.fact(Misspelling), context.finding.subject
    (behaviour,) = context.behaviours
    if fact is None or not (best := fact.meant):
        return
    old, states = fact.written, fact.known
    mentions = (each for each in behaviour.mentions if each.entity == entity_id)
    wrong = {str(each) for mention in mentions for each in mention.states} - {old, *states}
    others = {each: near for each in wrong if (near := nearest(each, states)) and is_slip(each, near)}

    def edits(new: str) -> Edits:
        return replace_texts(context.finding.locations, _Respelling(context, others | {old: new}).change)

    trial = _Respelling(context, others | {old: best})
    found = replace_texts(context.finding.locations, trial.change)
    if nearest(old, states, FAIR) is None:
        # It is another word for one of two opposite states, such as "Open" for "on".
        certain = tuple(states) == ON_OFF and len(old) > 2 and not trial.guessed
        title = replacement_title(old, Value(Var(entity_id), best, spelt=True))
        yield Proposal(title, found, certain=certain)
    else:
        yield from choices(context, old, best, states, edits, guess=trial.guessed)


def remove(context: FixContext) -> Iterator[Proposal]:
    """Propose removing the triggers, and the members of "Or" blocks, that wait only for impossible states."""
    (behaviour,), places = context.behaviours, context.finding.locations
    for mention in (each for each in behaviour.mentions if each.location in places):
        node, wrong = node_at(mention.location), _impossible(context.graph, behaviour, mention)
        if (
            node is None
            or mention.excluded
            or len(wrong) < len(mention.states)
            or not _tests_one_entity(node)
        ):
            return
        if not (node.path.startswith("triggers/") or is_alternative(mention.location)):
            return
    yield from remove_nodes(context, places, text("fix_never_worked"))


def _tests_one_entity(node: Node) -> bool:
    """Whether a trigger or condition is nothing but one test of one entity's state."""
    if node.kind != "template":
        return node.kind == "state" and len(as_list(node.config.get("entity_id"))) == 1
    code = Code(str(node.config.get("value_template")))
    last = len(code.tokens) - 2
    return code[0].kind == "variable_begin" and code.test_around(1, 1) == (1, last)


@dataclass
class _Respelling:
    context: FixContext
    corrections: dict[str, str]
    guessed: bool = False
    """Whether a template compares the word several times without naming the entity."""

    def change(self, keys: Keys, written: str) -> str:
        if written in self.corrections and last_name(keys) in ("state", *STATE_FILTERS):
            config = self.context.behaviours[0].routine.config
            owner = at(config, keys[: -2 if isinstance(keys[-1], int) else -1])
            tested = self.context.graph.catalog.entity_ids(owner.get("entity_id"))
            return self.corrections[written] if self._harms_none(tested, written) else written
        for wrong in self.corrections:
            written = self._in_template(written, wrong)
        return written

    def _in_template(self, template: str, wrong: str) -> str:
        tests = [entity_ids_in_code(test) for test in comparisons(Code(template), wrong).values()]
        # Where a test names the entity, that is the faulty one.
        named = any(self.context.finding.subject in tested for tested in tests)
        self.guessed |= not named and tests.count([]) > 1

        def wanted(test: str) -> bool:
            return self._harms_none(tested, wrong) if (tested := entity_ids_in_code(test)) else not named

        return replace_compared(template, wrong, self.corrections[wrong], wanted)

    def _harms_none(self, tested: list[str], wrong: str) -> bool:
        """Whether every other tested entity is known to have the corrected state and not the wrong one."""
        catalog = self.context.graph.catalog
        theirs = (catalog.states(each) or () for each in tested if each != self.context.finding.subject)
        return all(self.corrections[wrong] in states and wrong not in states for states in theirs)


CHECK = Check(("impossible_state",), _findings, claims_never=True, fixes=(respell, remove))
