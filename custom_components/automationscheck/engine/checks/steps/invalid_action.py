"""Finds an action call that Home Assistant rejects or that reaches no entity."""

from collections.abc import Iterator
from dataclasses import replace

from ...analysis.flaws.findings import flaw_findings
from ...analysis.flaws.reachability import ReachableFlaw, reachable_flaw, reachable_flaws
from ...analysis.graph import Graph
from ...analysis.refused_calls import calls_of
from ...config.key_spellings import DATA_KEYS, TARGET_KEYS
from ...edits.dead_parts import node_at, target_ids
from ...edits.fix_context import FixContext
from ...edits.operations import Proposal
from ...edits.removed_fields import replace_removed_field, successor_of, use_other_field
from ...edits.spelling import MAX_CHOICES, replacement_title, respell_in_call
from ...edits.text_edits import replace_texts
from ...model.behaviour import Behaviour, CallData, FlawSite
from ...model.facts import Misspelling
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.inventory import SchemaError, decode_value
from ...model.messages import ValidationMessage, quoted, text
from ...near_matches import FAIR, LOOSE, nearest
from ...observations.confirmation import BY_AN_ERROR
from ...read.calls.flaws import invalid
from ..check import Check

type _Refused = tuple[tuple[CallData, SchemaError], ...]


def _invalid(graph: Graph) -> Iterator[ReachableFlaw]:
    yield from reachable_flaws(graph, "invalid_action")
    if not (refusals := graph.refusals):
        return
    for behaviour in graph.behaviours:
        if own := {call: refusals[call] for call in calls_of(behaviour) if call in refusals}:
            yield from graph.search((behaviour,), _refused_steps, behaviour, tuple(own.items()))


def _refused_steps(graph: Graph, behaviour: Behaviour, refused: _Refused) -> Iterator[ReachableFlaw]:
    refusals = dict(refused)
    for step in behaviour.steps:
        # What is refused whatever its alternatives are is one flaw.
        own = [call for call in step.asked if call in refusals]
        for call in own[:1] if own[:1] == [*step.asked[:1]] else own:
            flaw = _flaw(graph, call, refusals[call])
            site = FlawSite(flaw, step.location, step.guard, step.way, step.caller)
            if found := reachable_flaw(graph, behaviour, site):
                yield found


def _flaw(graph: Graph, call: CallData, refusal: SchemaError) -> Flaw:
    (action, data), (cause, key, message, expected) = call.request, refusal
    written = dict(data).get(key or "")
    value = decode_value(written) if written else None
    suggestion = fact = None
    if cause == "extra" and (known := graph.catalog.action(action)):
        suggestion = nearest(str(key), set(known.fields) - dict(data).keys(), LOOSE)
        typos = tuple(each for each in known.fields if _is_typo(str(key), each))
        fact = Misspelling("field", str(key), suggestion if suggestion in typos else None, typos)
    reason = text(
        "refused_words" if call.example_field else f"refused_{cause}",
        field=quoted(key),
        value=quoted(str(value)),
        complaint=expected or ValidationMessage(message),
    )
    if expected and cause == "whole":
        reason = expected
    advice = text("did_you_mean", name=quoted(suggestion)) if suggestion else None
    if cause == "extra" and (successor := successor_of(action, str(key))):
        suggestion = successor.field
        advice = text(
            "removed_field_mireds" if successor.convert else "removed_field", name=quoted(suggestion)
        )
    flaw = invalid(action, f"{cause} {key}", reason, advice, *([value] if cause == "value" else ()))
    severity = Severity.NOTE if call.excused and cause == "value" else Severity.ERROR
    details = {**flaw.details, "suggestion": suggestion}
    return replace(flaw, severity=severity, fact=fact, when=call.when, details=details)


def _is_typo(written: str, field: str) -> bool:
    """Whether a key is a typo of a field. An extra word, as in `color_temp_kelvin`, means another unit."""
    return len(written.split("_")) == len(field.split("_")) and nearest(written, [field], FAIR) is not None


def use_generic_action(context: FixContext) -> Iterator[Proposal]:
    """Propose the action that works on any domain, for a step whose targets are of several."""
    fact, action = context.finding.fact(Misspelling), str(context.finding.details.get("action"))
    nodes = [node for place in context.finding.locations if (node := node_at(place))]
    # Data such as a brightness would be passed on to entities that refuse it.
    has_data = any(
        key not in TARGET_KEYS for node in nodes for name in DATA_KEYS for key in node.config.get(name) or ()
    )
    is_mixed = any(node.templates or target_ids(node)[1:] for node in nodes)
    switches = action.endswith((".turn_on", ".turn_off", ".toggle"))
    if fact and fact.kind == "action" and is_mixed and switches and not has_data:
        new = f"homeassistant.{action.partition('.')[2]}"
        edits = replace_texts(
            context.finding.locations, lambda _, written: new if written == action else written
        )
        yield Proposal(replacement_title(action, quoted(new)), edits, cost=MAX_CHOICES)


CHECK = Check(
    ("invalid_action",),
    _invalid,
    flaw_findings,
    claims_never=True,
    fixes=(replace_removed_field, respell_in_call, use_other_field, use_generic_action),
    confirmed_by=BY_AN_ERROR,
)
