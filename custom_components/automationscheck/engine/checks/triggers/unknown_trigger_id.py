"""A condition or template tests a trigger id that no trigger has."""

from collections.abc import Iterator

from ...analysis.diagrams import route_to
from ...analysis.graph import Graph
from ...config.tree import parse
from ...config.walk import Keys, last_name, scalars
from ...domains.states import CLOSED_STATES
from ...edits.context import FixContext
from ...edits.operations import Edit, Proposal, Put
from ...edits.spelling import choices
from ...edits.text_edits import compared, reworded
from ...model.behaviour import Behaviour
from ...model.facts import Misspelling
from ...model.findings import TRIGGER_IDS, Extent, Finding, Severity, counted, paragraph
from ...model.home import Routine
from ...model.messages import Text, listing, quoted, text
from ...near_matches import LOOSE, is_slip, nearest, words_of
from ..check import Check

# Words that people often use for trigger ids, and that no name in the home may show.
_COMMON_WORDS = frozenset(
    {
        "arrive", "away", "clear", "close", "detect", "double", "enter", "evening", "finish", "hold", "home",
        "leave", "left", "morning", "motion", "night", "press", "release", "single", "start", "stop",
        "sunrise", "sunset", "timeout", "timer",
    }
)  # fmt: skip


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
        facts=(Misspelling("trigger_id", name, guess),),
    )


def _described(behaviour: Behaviour, index: int) -> Text:
    """The editor shows a trigger by its number and what it waits for, and not by its id."""
    trigger = behaviour.triggers[index]
    firing = next((firing for firing in behaviour.firings if firing.index == index), None)
    return text("trigger_with_id", trigger=firing or text("trigger_idle"), id=quoted(trigger.id))


def respell(case: FixContext) -> Iterator[Proposal]:
    """Correct the test or the trigger. A trigger that has no test yet is the likelier partner."""
    old, (behaviour,) = case.finding.subject, case.behaviours
    untested = {each.id for each in behaviour.triggers if each.named} - {
        each.id for each in behaviour.tested_ids
    }

    def edits(new: str) -> dict[Routine, list[Edit]]:
        def change(keys: Keys, written: str) -> str:
            return new if written == old and last_name(keys) == "id" else compared(written, old, new)

        return reworded(case.finding.locations, change)

    if not (fact := case.finding.fact(Misspelling)) or not (best := fact.meant):
        return
    named = [each.id for each in behaviour.triggers if each.named]
    in_tests = list(choices(case, old, best, untested if best in untested else named, edits))
    if best not in untested or in_tests[1:]:
        # Other tests use the trigger's spelling, it has no id of its own, or several triggers are near.
        yield from in_tests
        return
    triggers = parse(behaviour.routine.config).block("triggers").nodes
    renames: list[Edit] = [
        Put((*each.keys, "id"), old) for each in triggers if str(each.config.get("id")) == best
    ]
    title = text("fix_trigger_id_to", old=quoted(best), new=quoted(old))
    in_trigger = Proposal(title, {behaviour.routine: renames}, certain=in_tests[0].certain)
    right = _evident_spelling(case, best, old) if is_slip(old, best) else None
    yield from in_tests if right != old else ()
    yield from [in_trigger] if right != best else ()


def _evident_spelling(case: FixContext, defined: str, tested: str) -> str | None:
    """Which of two spellings of a trigger id is right, if the home's own words show it.

    Ids that differ only in case or separators have no wrong side, and the trigger's is kept.
    """
    if "".join(words_of(defined)) == "".join(words_of(tested)):
        return defined
    own = case.behaviours[0].routine
    others = (
        str(value)
        for _, value in scalars(own.config, skip=lambda keys: keys[-1] == "id")
        if value not in (defined, tested)
    )
    texts = [own.name, *(compared(each, tested, "") for each in others)]
    texts += (str(state) for states in CLOSED_STATES.values() for state in states)
    texts += (*case.home.entities, *case.home.terms.values(), *(each.name for each in case.home.automations))
    stems = {word for each in texts for word in words_of(each)} | _COMMON_WORDS
    known = {form for stem in stems for form in (stem, f"{stem}s", *_endings(stem))}
    differing = set(words_of(defined)) ^ set(words_of(tested))
    right = [each for each in (defined, tested) if differing & set(words_of(each)) <= known]
    return right[0] if len(right) == 1 else None


def _endings(stem: str) -> tuple[str, str]:
    return f"{stem.removesuffix('e')}ed", f"{stem.removesuffix('e')}ing"


CHECK = Check(("unknown_trigger_id",), _findings, claims_never=True, fixes=(respell,))
