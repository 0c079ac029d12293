"""A call is refused, or reaches nothing."""

from collections.abc import Iterator
from dataclasses import replace

from ...analysis.flaws.findings import flaw_findings
from ...analysis.flaws.reachability import ReachableFlaw, occurrences, occurs
from ...analysis.graph import Graph
from ...edits.spelling import respell_in_call
from ...model.behaviour import Behaviour, CallData, FlawSite
from ...model.facts import Misspelling
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.inventory import SchemaError, SchemaRequest, decode_value
from ...model.messages import ValidationMessage, quoted, text
from ...near_matches import FAIR, LOOSE, nearest
from ...observations.confirmation import BY_AN_ERROR
from ...read.calls.flaws import invalid
from ..check import Check

type _Refused = tuple[tuple[CallData, SchemaError], ...]


def _invalid(graph: Graph) -> Iterator[ReachableFlaw]:
    yield from occurrences(graph, "invalid_action")
    shapes = {step.asked for behaviour in graph.behaviours for step in behaviour.steps}
    if not (refusals := _refusals(graph, {asked for each in shapes for asked in each})):
        return
    for behaviour in graph.behaviours:
        own = {
            asked: refusals[asked] for step in behaviour.steps for asked in step.asked if asked in refusals
        }
        if own:
            yield from graph.search((behaviour,), _refused_steps, behaviour, tuple(own.items()))


def _refusals(graph: Graph, shapes: set[CallData]) -> dict[CallData, SchemaError]:
    """An example of words counts only where a number would have been taken."""
    inventory = graph.catalog.inventory
    known = [asked for asked in shapes if asked.request.action in inventory.actions]
    if not inventory.judge or not known:
        return {}
    requests = sorted({request for asked in known for request in (asked.request, _with_number(asked))})
    answers = dict(zip(requests, inventory.judge(requests, lambda: graph.budget.spend(0)), strict=True))
    return {
        asked: refusal
        for asked in known
        if (refusal := answers[asked.request])
        and (not asked.wordy or (refusal.key == asked.wordy and not answers[_with_number(asked)]))
    }


def _with_number(asked: CallData) -> SchemaRequest:
    action, data = asked.request
    return SchemaRequest(action, tuple((key, "1" if key == asked.wordy else value) for key, value in data))


def _refused_steps(graph: Graph, behaviour: Behaviour, refused: _Refused) -> Iterator[ReachableFlaw]:
    refusals = dict(refused)
    for step in behaviour.steps:
        # What is refused whatever its alternatives are is one flaw.
        own = [asked for asked in step.asked if asked in refusals]
        for asked in own[:1] if own[:1] == [*step.asked[:1]] else own:
            flaw = _flaw(graph, asked, refusals[asked])
            if found := occurs(
                graph, behaviour, FlawSite(flaw, step.location, step.guard, step.way, step.caller)
            ):
                yield found


def _flaw(graph: Graph, asked: CallData, refusal: SchemaError) -> Flaw:
    (action, data), (cause, key, complaint) = asked.request, refusal
    written = dict(data).get(key or "")
    value = decode_value(written) if written else None
    suggestion = fact = None
    if cause == "extra" and (known := graph.catalog.action(action)):
        suggestion = nearest(str(key), set(known.fields) - dict(data).keys(), LOOSE)
        typos = tuple(each for each in known.fields if _is_typo(str(key), each))
        fact = Misspelling("field", str(key), suggestion if suggestion in typos else None, typos)
    reason = text(
        "refused_words" if asked.wordy else f"refused_{cause}",
        field=quoted(key),
        value=quoted(str(value)),
        complaint=ValidationMessage(complaint),
    )
    advice = text("did_you_mean", name=quoted(suggestion)) if suggestion else None
    flaw = invalid(action, f"{cause} {key}", reason, advice, *([value] if cause == "value" else ()))
    severity = Severity.NOTE if asked.excused and cause == "value" else Severity.ERROR
    return replace(
        flaw,
        severity=severity,
        fact=fact,
        when=asked.when,
        details={**flaw.details, "suggestion": suggestion},
    )


def _is_typo(written: str, field: str) -> bool:
    """A word more or less is another unit, as in `color_temp_kelvin`, and the value would be wrong."""
    return len(written.split("_")) == len(field.split("_")) and nearest(written, [field], FAIR) is not None


CHECK = Check(
    ("invalid_action",),
    _invalid,
    flaw_findings,
    claims_never=True,
    fixes=(respell_in_call,),
    confirmed_by=BY_AN_ERROR,
)
