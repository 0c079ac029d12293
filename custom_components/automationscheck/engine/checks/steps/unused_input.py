"""Finds a value that is given for a script field or a blueprint input and is never read."""

from collections.abc import Iterator

from ...analysis.flaws.blueprint_blame import Responsible
from ...analysis.flaws.findings import flaw_findings
from ...analysis.flaws.reachability import ReachableFlaw, reachable_flaws
from ...analysis.graph import Graph
from ...config.jinja import words_in
from ...config.key_spellings import DATA_KEYS, VARIABLE_KEYS
from ...config.walk import walk
from ...edits.dead_parts import removal
from ...edits.fix_context import FixContext, keys_of
from ...edits.operations import Proposal, at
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
    return reachable_flaws(graph, "unused_input") + graph.each(instances, _of_blueprint)


def _of_blueprint(graph: Graph, behaviour: Behaviour) -> Iterator[ReachableFlaw]:
    """Yield unused blueprint inputs. An undeclared one needs a near match, as the editor keeps old values."""
    routine, inputs = behaviour.routine, behaviour.routine.inputs
    assert inputs
    words = inputs.words | words_in(dict(inputs.given))
    for name in inputs.given:
        meant, responsible = None, Responsible.AUTHOR if inputs.foreign else Responsible.BLUEPRINT
        if name not in inputs.declared:
            meant, responsible = nearest(name, inputs.declared - inputs.given.keys()), Responsible.USER
        if is_hidden := name in inputs.hidden:
            responsible = Responsible.USER
        if meant or is_hidden or (name in inputs.declared and not _is_read(inputs, name, words)):
            reason = text(
                "input_unknown" if meant else "input_hidden" if is_hidden else "input_unread",
                name=quoted(name),
            )
            advice = text("input_hidden_advice" if is_hidden else "input_unread_advice", name=name)
            if meant:
                advice = text("did_you_mean", name=quoted(meant))
            details = {"name": name, "suggestion": meant}
            flaw = Flaw("unused_input", name, reason, Severity.WARNING, advice, details)
            flaw.fact = Misspelling("field", name, meant)
            severity = Severity.NOTE if responsible is Responsible.AUTHOR else Severity.WARNING
            flaw_site = FlawSite(flaw, Location(routine, ""), TRUE, None, None)
            yield ReachableFlaw(behaviour, flaw_site, severity, responsible, (), (), doubtful=False)


def _is_read(inputs: UsedInputs, name: str, words: frozenset[str]) -> bool:
    """Whether a blueprint reads an input. Only storing it in a variable that nothing reads does not count."""
    return any(
        len(keys) < 2 or keys[0] not in VARIABLE_KEYS or keys[1] in words
        for keys in inputs.uses.get(name, ())
    )


def remove(context: FixContext) -> Iterator[Proposal]:
    """Propose no longer passing the value to the script."""
    if (fact := context.finding.fact(Misspelling)) is None:
        return
    parts = []
    for place in (each for each in context.finding.locations if each.path):
        keys = keys_of(place)
        for inner, _ in walk(at(place.routine.config, keys), keys):
            if inner[-1] == fact.written and inner[-2] in (*DATA_KEYS, "variables"):
                # A mapping that would be left empty goes too.
                while len(at(place.routine.config, inner[:-1])) == 1:
                    inner = inner[:-1]
                parts.append((place, inner))
    yield from removal(
        context, parts, text("fix_remove_listed", names=quoted(fact.written)), text("fix_nothing_changes")
    )


CHECK = Check(("unused_input",), _unused, flaw_findings, claims_never=True, fixes=(respell_in_call, remove))
