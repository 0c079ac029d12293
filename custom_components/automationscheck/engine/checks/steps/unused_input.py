"""A value is given for a script's field or a blueprint's input, and is never read."""

from collections.abc import Iterator

from ...analysis.flaws.blueprint_blame import Responsible
from ...analysis.flaws.findings import flaw_findings
from ...analysis.flaws.reachability import ReachableFlaw, occurrences
from ...analysis.graph import Graph
from ...config.jinja import words_in
from ...config.keys import VARIABLE_KEYS
from ...edits.spelling import respell_in_call
from ...logic.formulas import TRUE
from ...model.behaviour import Behaviour, FlawSite
from ...model.facts import Misspelling
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.inventory import UsedInputs
from ...model.location import Location
from ...model.messages import quoted, text
from ...near_matches import nearest
from ..check import Check


def _unused(graph: Graph) -> list[ReachableFlaw]:
    instances = (each for each in graph.behaviours if each.routine.inputs)
    return occurrences(graph, "unused_input") + graph.each(instances, _of_blueprint)


def _of_blueprint(graph: Graph, behaviour: Behaviour) -> Iterator[ReachableFlaw]:
    """The editor keeps the values of inputs that a blueprint has dropped, so those need a near miss."""
    routine, inputs = behaviour.routine, behaviour.routine.inputs
    assert inputs
    words = inputs.words | words_in(dict(inputs.given))
    for name in inputs.given:
        meant, party = None, Responsible.AUTHOR if inputs.foreign else Responsible.BLUEPRINT
        if name not in inputs.declared:
            meant, party = nearest(name, inputs.declared - inputs.given.keys()), Responsible.USER
        if meant or (name in inputs.declared and not _is_read(inputs, name, words)):
            reason = text("input_unknown" if meant else "input_unread", name=quoted(name))
            advice = (
                text("did_you_mean", name=quoted(meant)) if meant else text("input_unread_advice", name=name)
            )
            flaw = Flaw(
                "unused_input", name, reason, Severity.WARNING, advice, {"name": name, "suggestion": meant}
            )
            flaw.fact = Misspelling("field", name, meant)
            severity = Severity.NOTE if party is Responsible.AUTHOR else Severity.WARNING
            flaw_site = FlawSite(flaw, Location(routine, ""), TRUE, None, None)
            yield ReachableFlaw(behaviour, flaw_site, severity, party, (), (), doubtful=False)


def _is_read(inputs: UsedInputs, name: str, words: frozenset[str]) -> bool:
    """Putting it into a variable is not yet reading it."""
    return any(
        len(keys) < 2 or keys[0] not in VARIABLE_KEYS or keys[1] in words
        for keys in inputs.uses.get(name, ())
    )


CHECK = Check(("unused_input",), _unused, flaw_findings, claims_never=True, fixes=(respell_in_call,))
