"""A condition or template tests a trigger id that no trigger has."""

from collections.abc import Iterator

from ...analysis.graph import Graph
from ...analysis.routes import route_to
from ...model.arguments import Text, listing, quoted, text
from ...model.behaviour import Behaviour
from ...model.findings import TRIGGER_IDS, Extent, Finding, Severity, counted, paragraph
from ...near_matches import LOOSE, nearest
from ..declaration import Check


def _findings(graph: Graph) -> Iterator[Finding]:
    """One for each id. A disabled trigger still defines its id."""
    for behaviour in (each for each in graph.automations if each.tested_ids):
        tested = {test.id for test in behaviour.tested_ids}
        for name in sorted(tested.difference(trigger.id for trigger in behaviour.triggers)):
            yield _finding(behaviour, name, tested) if name else _unticked(behaviour)


def _unticked(behaviour: Behaviour) -> Finding:
    """The editor leaves the condition behind when its trigger is deleted, which may be all that was meant."""
    routine, ids = behaviour.routine, dict.fromkeys(trigger.id for trigger in behaviour.triggers)
    return Finding(
        "unknown_trigger_id",
        Severity.WARNING,
        (routine,),
        (paragraph(text("unknown_trigger_id_none", automation=routine)),),
        (text("unknown_trigger_id_advice_none"),),
        tuple(test.location for test in behaviour.tested_ids if not test.id),
        details={
            "automation": routine.name,
            "ids": "",
            "defined": listing(ids, "comma", len(ids)),
            "suggestion": None,
        },
        routes=route_to(routine, text("hop_impossible_condition")),
        topics=frozenset({TRIGGER_IDS}),
    )


def _finding(behaviour: Behaviour, name: str, tested: set[str]) -> Finding:
    routine = behaviour.routine
    tests = [test for test in behaviour.tested_ids if test.id == name]
    ids = [trigger.id for trigger in behaviour.triggers]
    defined, awaited = list(dict.fromkeys(ids)), name in behaviour.wait_ids
    untested = [each for each in defined if each not in tested]
    guess = nearest(name, untested, LOOSE) or nearest(name, defined, LOOSE)
    if awaited:
        guess, advice = None, [text("unknown_trigger_id_advice_wait", id=name)]
    else:
        advice = (
            [text("unknown_trigger_id_guess", number=ids.index(guess) + 1, id=quoted(guess))] if guess else []
        )
        ways = sorted({"template" if test.in_template else "condition" for test in tests})
        advice += [text(f"unknown_trigger_id_advice_{way}") for way in ways]
    lead = text("unknown_trigger_id", automation=routine, id=quoted(name))
    cause = text("unknown_trigger_id_wait") if awaited else None
    triggers = [_described(behaviour, index) for index in range(len(ids))]
    places = tuple(dict.fromkeys(test.location for test in tests))
    return Finding(
        "unknown_trigger_id",
        Severity.ERROR,
        (routine,),
        (
            paragraph(lead, cause),
            paragraph(text("unknown_trigger_id_triggers"), items=triggers, ordered=True),
        ),
        tuple(advice),
        places,
        name,
        {
            "automation": routine.name,
            "ids": name,
            "defined": listing(defined, "comma", len(defined)),
            "suggestion": guess,
        },
        route_to(routine, text("hop_unknown_trigger_id", id=quoted(name))),
        frozenset({TRIGGER_IDS}),
        Extent(branches=counted(places)),
    )


def _described(behaviour: Behaviour, index: int) -> Text:
    """The editor shows a trigger by its number and what it waits for, and not by its id."""
    trigger = behaviour.triggers[index]
    firing = next((firing for firing in behaviour.firings if firing.index == index), None)
    return text("trigger_with_id", trigger=firing or text("trigger_idle"), id=quoted(trigger.id))


CHECK = Check(("unknown_trigger_id",), _findings, claims_never=True)
