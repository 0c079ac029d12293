"""Finds a condition or template that tests a trigger id that no trigger has."""

from collections.abc import Iterator

from ...analysis.diagrams import route_to
from ...analysis.graph import Graph
from ...config.tree import parse
from ...config.walk import Keys, last_name, scalars
from ...domains.states import CLOSED_STATES
from ...edits.fix_context import FixContext
from ...edits.operations import Edit, Edits, Proposal, Put
from ...edits.spelling import choices
from ...edits.text_edits import replace_compared, replace_texts
from ...model.behaviour import Behaviour
from ...model.facts import Misspelling
from ...model.findings import TRIGGER_IDS, Extent, Finding, Severity, counted_branches, paragraph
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
    """Yield one finding for each unknown id. A disabled trigger still defines its id."""
    for behaviour in (each for each in graph.automations if each.tested_ids):
        tested = {test.id for test in behaviour.tested_ids}
        for name in sorted(tested.difference(trigger.id for trigger in behaviour.triggers)):
            yield _finding(behaviour, name, tested) if name else _empty_id_finding(behaviour)


def _empty_id_finding(behaviour: Behaviour) -> Finding:
    """Build the finding for a trigger condition without an id, as the editor leaves after a deletion."""
    routine, ids = behaviour.routine, dict.fromkeys(trigger.id for trigger in behaviour.triggers)
    defined = listing(ids, "comma", len(ids))
    return Finding(
        "unknown_trigger_id",
        Severity.WARNING,
        (routine,),
        (paragraph(text("unknown_trigger_id_none", automation=routine)),),
        (text("unknown_trigger_id_advice_none"),),
        tuple(test.location for test in behaviour.tested_ids if not test.id),
        details={"automation": routine.name, "ids": "", "defined": defined, "suggestion": None},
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
        advice = []
        if guess:
            advice.append(text("unknown_trigger_id_guess", number=ids.index(guess) + 1, id=quoted(guess)))
        alternatives = sorted({"template" if test.in_template else "condition" for test in tests})
        advice += [text(f"unknown_trigger_id_advice_{way}") for way in alternatives]
    lead = text("unknown_trigger_id", automation=routine, id=quoted(name))
    cause = text("unknown_trigger_id_wait") if awaited else None
    triggers = [_described(behaviour, index) for index in range(len(ids))]
    places = tuple(dict.fromkeys(test.location for test in tests))
    trigger_list = paragraph(text("unknown_trigger_id_triggers"), items=triggers, ordered=True)
    all_ids = listing(defined, "comma", len(defined))
    return Finding(
        "unknown_trigger_id",
        Severity.ERROR,
        (routine,),
        (paragraph(lead, cause), trigger_list),
        tuple(advice),
        places,
        name,
        {"automation": routine.name, "ids": name, "defined": all_ids, "suggestion": guess},
        route_to(routine, text("hop_unknown_trigger_id", id=quoted(name))),
        frozenset({TRIGGER_IDS}),
        Extent(branches=counted_branches(places)),
        facts=(Misspelling("trigger_id", name, guess),),
    )


def _described(behaviour: Behaviour, index: int) -> Text:
    """Describe a trigger by its id and what it waits for, since the editor does not show the id."""
    trigger = behaviour.triggers[index]
    firing = next((firing for firing in behaviour.firings if firing.index == index), None)
    return text("trigger_with_id", trigger=firing or text("trigger_idle"), id=quoted(trigger.id))


def respell(context: FixContext) -> Iterator[Proposal]:
    """Propose correcting the id in the test or in the trigger. An untested trigger is the likelier match."""
    old, (behaviour,) = context.finding.subject, context.behaviours
    named = [each.id for each in behaviour.triggers if each.named]
    untested = set(named) - {each.id for each in behaviour.tested_ids}

    def edits(new: str) -> Edits:
        def change(keys: Keys, written: str) -> str:
            return new if written == old and last_name(keys) == "id" else replace_compared(written, old, new)

        return replace_texts(context.finding.locations, change)

    if not (fact := context.finding.fact(Misspelling)) or not (best := fact.meant):
        return
    in_tests = list(choices(context, old, best, untested if best in untested else named, edits))
    if best not in untested or in_tests[1:]:
        # Other tests use the trigger's spelling, it has no id of its own, or several triggers are near.
        yield from in_tests
        return
    triggers = parse(behaviour.routine.config).block("triggers").nodes
    misspelt = (each for each in triggers if str(each.config.get("id")) == best)
    renames: list[Edit] = [Put((*each.keys, "id"), old) for each in misspelt]
    title = text("fix_trigger_id_to", old=quoted(best), new=quoted(old))
    in_trigger = Proposal(title, {behaviour.routine: renames}, certain=in_tests[0].certain)
    right = _evident_spelling(context, best, old) if is_slip(old, best) else None
    yield from in_tests if right != old else ()
    yield from [in_trigger] if right != best else ()


def _evident_spelling(context: FixContext, defined: str, tested: str) -> str | None:
    """Return the right one of two spellings of a trigger id, or None if the home's words do not show it.

    Ids that differ only in case or separators have no wrong spelling, and the trigger's is kept.
    """
    if "".join(words_of(defined)) == "".join(words_of(tested)):
        return defined
    own = context.behaviours[0].routine
    values = (value for _, value in scalars(own.config, skip=lambda keys: keys[-1] == "id"))
    others = (str(value) for value in values if value not in (defined, tested))
    texts = [own.name, *(replace_compared(each, tested, "") for each in others)]
    texts += (str(state) for states in CLOSED_STATES.values() for state in states)
    home = context.home
    texts += (*home.entities, *home.terms.values(), *(each.name for each in home.automations))
    stems = {word for each in texts for word in words_of(each)} | _COMMON_WORDS
    known = {form for stem in stems for form in (stem, f"{stem}s", *_endings(stem))}
    differing = set(words_of(defined)) ^ set(words_of(tested))
    right = [each for each in (defined, tested) if differing & set(words_of(each)) <= known]
    return right[0] if len(right) == 1 else None


def _endings(stem: str) -> tuple[str, str]:
    return f"{stem.removesuffix('e')}ed", f"{stem.removesuffix('e')}ing"


CHECK = Check(("unknown_trigger_id",), _findings, claims_never=True, fixes=(respell,))
