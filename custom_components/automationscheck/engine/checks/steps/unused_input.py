"""A value is given for a script's field or a blueprint's input, and is never read."""

from collections.abc import Iterator

from ...analysis.blame import Party
from ...analysis.flaw_findings import flaw_findings
from ...analysis.graph import Graph
from ...analysis.occurrences import Occurrence, occurrences
from ...logic.formulas import TRUE
from ...model.arguments import quoted, text
from ...model.behaviour import Behaviour, Sighting
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.inventory import Inputs
from ...model.location import Location
from ...near_matches import nearest
from ...syntax.jinja import words_in
from ..declaration import Check

_VARIABLES = ("variables", "trigger_variables")


def _unused(graph: Graph) -> list[Occurrence]:
    instances = (each for each in graph.behaviours if each.routine.inputs)
    return occurrences(graph, "unused_input") + graph.each(instances, _of_blueprint)


def _of_blueprint(graph: Graph, behaviour: Behaviour) -> Iterator[Occurrence]:
    """The editor keeps the values of inputs that a blueprint has dropped, so those need a near miss."""
    routine, inputs = behaviour.routine, behaviour.routine.inputs
    assert inputs
    words = inputs.words | words_in(dict(inputs.given))
    for name in inputs.given:
        meant, party = None, Party.AUTHOR if inputs.foreign else Party.BLUEPRINT
        if name not in inputs.declared:
            meant, party = nearest(name, inputs.declared - inputs.given.keys()), Party.USER
        if meant or (name in inputs.declared and not _is_read(inputs, name, words)):
            reason = text("input_unknown" if meant else "input_unread", name=quoted(name))
            advice = (
                text("did_you_mean", name=quoted(meant)) if meant else text("input_unread_advice", name=name)
            )
            flaw = Flaw(
                "unused_input", name, reason, Severity.WARNING, advice, {"name": name, "suggestion": meant}
            )
            severity = Severity.NOTE if party is Party.AUTHOR else Severity.WARNING
            sighting = Sighting(flaw, Location(routine, ""), TRUE, None, None)
            yield Occurrence(behaviour, sighting, severity, party, (), (), doubtful=False)


def _is_read(inputs: Inputs, name: str, words: frozenset[str]) -> bool:
    """Putting it into a variable is not yet reading it."""
    return any(
        len(keys) < 2 or keys[0] not in _VARIABLES or keys[1] in words for keys in inputs.uses.get(name, ())
    )


CHECK = Check(("unused_input",), _unused, flaw_findings, claims_never=True)
