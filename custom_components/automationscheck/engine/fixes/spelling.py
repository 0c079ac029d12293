"""Names that are nearly right. Where several are near, each is a choice."""

from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
import re

from ..domains.states import CLOSED_STATES
from ..edits.operations import Edit, Proposal, Put
from ..model.arguments import Argument, Excerpt, Text, quoted, text
from ..model.home import Routine
from ..model.location import Location
from ..near_matches import is_slip, near_matches, nearest, words_of
from ..syntax.jinja import Keys
from ..syntax.tree import parse
from .aims import aims
from .case import Case
from .rewording import compared, in_code, last_name, renamed, reworded, scalars

type _Edits = dict[Routine, list[Edit]]

NEAR = 0.7
_SURE = 0.75
_CHOICES = 3
_DATA = ("data", "data_template", "variables")
# Words that people often use for trigger ids, and that no name in the home may show.
_COMMON_WORDS = frozenset(
    {
        "arrive", "away", "clear", "close", "detect", "double", "enter", "evening", "finish", "hold", "home",
        "leave", "left", "morning", "motion", "night", "press", "release", "single", "start", "stop",
        "sunrise", "sunset", "timeout", "timer",
    }
)  # fmt: skip


def choices(
    case: Case,
    old: str,
    best: str | None,
    known: Iterable[str],
    edits: Callable[[str], _Edits],
    *,
    guess: bool = False,
) -> Iterator[Proposal]:
    """A `guess` would have a step drive something else, so it is never certain."""
    if not best:
        return
    others = near_matches(old, [each for each in known if each not in (best, old)], _CHOICES - 1, NEAR)
    if old.casefold() == best.casefold():
        others = []
    for cost, new in enumerate((best, *others)):
        found = edits(new)
        guessed = guess or any(aims(case, routine, edit) for routine, own in found.items() for edit in own)
        certain = is_slip(old, new) and not (others or guessed)
        yield Proposal(title(old, quoted(new)), found, certain=certain, cost=cost)


def title(old: str, new: Argument) -> Text:
    """Of one choice."""
    return text("fix_replace", old=quoted(old), new=new)


def _whole(case: Case) -> list[Location]:
    return [
        Location(routine, "") for routine in dict.fromkeys(each.routine for each in case.finding.locations)
    ]


def _here_or_anywhere(case: Case, change: Callable[[Keys, str], str]) -> _Edits:
    """A value may come to its place through a variable."""
    return reworded(case.finding.locations, change) or reworded(_whole(case), change)


def trigger_id(case: Case) -> Iterator[Proposal]:
    """Correct the test or the trigger. A trigger that has no test yet is the likelier partner."""
    old, (behaviour,) = case.finding.subject, case.behaviours
    untested = {each.id for each in behaviour.triggers if each.named} - {
        each.id for each in behaviour.tested_ids
    }

    def edits(new: str) -> _Edits:
        def change(keys: Keys, written: str) -> str:
            return new if written == old and last_name(keys) == "id" else compared(written, old, new)

        return reworded(case.finding.locations, change)

    best = case.finding.details["suggestion"]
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


def _evident_spelling(case: Case, defined: str, tested: str) -> str | None:
    """Which of two spellings of a trigger id is right, if the home's own words show it.

    Ids that differ only in case or separators have no wrong side, and the trigger's is kept.
    """
    if "".join(words_of(defined)) == "".join(words_of(tested)):
        return defined
    own = case.behaviours[0].routine
    others = (str(value) for _, value in scalars(own.config) if value not in (defined, tested))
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


def name_in_template(case: Case) -> Iterator[Proposal]:
    """A variable, a function, or a key such as `to_state`."""
    finding = case.finding
    excerpts = (
        item for paragraph in finding.message for item in paragraph.items if isinstance(item, Excerpt)
    )
    member = "name" not in finding.details
    old = next((each.word for each in excerpts), "") if member else finding.details["name"]
    pattern = rf"(?<=\.){re.escape(old)}(?!\w)" if member else rf"(?<![\w.]){re.escape(old)}(?!\w|\s*=[^=])"
    nodes = [node for place in _whole(case) for node in parse(place.routine.config).walk()]
    defined = {
        str(name) for node in nodes for key in ("variables", "fields") for name in node.config.get(key) or ()
    }

    def edits(new: str) -> _Edits:
        return reworded(finding.locations, lambda _, written: in_code(written, pattern, lambda _: new))

    yield from choices(case, old, finding.details.get("suggestion"), () if member else defined, edits)


def missing_thing(case: Case) -> Iterator[Proposal]:
    """An entity, an action, an area or the like."""
    finding, old = case.finding, case.finding.subject
    if finding.type == "unknown_target":
        old, known = finding.details["reference"], []
    else:
        kind = "entity_id" if finding.type == "unknown_entity" else "action"
        known = list(case.graph.catalog.alternatives(kind, old.partition(".")[0]))
    word = re.compile(rf"(?:(?<![\w.])|(?<=\bstates\.)){re.escape(old)}(?!\w)", re.IGNORECASE)

    def edits(new: str) -> _Edits:
        def change(keys: Keys, written: str) -> str:
            if finding.type != "unknown_target":
                return word.sub(new, written)
            if written == old and str(last_name(keys)).endswith("_id"):
                return new
            return _in_listings(written, old, new)

        keyed = renamed(finding.locations, old, new, ("entities",))
        return keyed or _here_or_anywhere(case, change)

    # The domain is the same for all, and would make any two look alike.
    near = get_close_matches(
        old.partition(".")[2], [each.partition(".")[2] for each in known], _CHOICES, _SURE
    )
    rivals = [each for each in known if each.partition(".")[2] in near]
    best = finding.details["suggestion"]
    if not best and finding.type == "unknown_action":
        # Another verb for the same, as "switch_on" for "turn_on".
        best = next((each for each in known if "_" in old and each.endswith(old[old.rindex("_") :])), None)
    yield from choices(case, old, best, rivals, edits, guess=True)


def _in_listings(template: str, old: str, new: str) -> str:
    """As in `area_entities('hall')` and `'hall' | area_entities`."""
    literal = f"""['"]{re.escape(old)}['"]"""
    pattern = rf"(?<=_entities\(){literal}|{literal}(?=\s*\|\s*\w+_entities\b)"
    return in_code(template, pattern, lambda match: f"{match[0][0]}{new}{match[0][0]}")


def unread_field(case: Case) -> Iterator[Proposal]:
    """A script is given a value under a near miss of the name that it reads."""
    old, places = case.finding.details["name"], case.finding.locations
    yield from choices(
        case, old, case.finding.details["suggestion"], (), lambda new: renamed(places, old, new, _DATA)
    )


def call(case: Case) -> Iterator[Proposal]:
    """Its field, its option, or the domain of its action."""
    finding, places = case.finding, case.finding.locations
    if not isinstance(reason := finding.details.get("reason"), Text):
        return
    best = finding.details["suggestion"]
    if given := case.argument("given", *finding.advice):
        meant = case.argument("name", *finding.advice)
        yield from choices(case, given, meant, (), lambda new: renamed(places, given, new, _DATA))
    elif field := case.argument("field", reason):
        action = case.graph.catalog.action(finding.details["action"])
        typos = [each for each in (action.fields if action else ()) if _is_typo(field, each)]
        best = best if best in typos else None
        yield from choices(case, field, best, typos, lambda new: renamed(places, field, new, _DATA))
    elif options := case.argument("options", reason):
        old, known = case.argument("value", reason), [case.argument("text", each) for each in options.items]
        yield from choices(case, old, best, known, lambda new: _here_or_anywhere(case, _exactly(old, new)))
    elif other := case.argument("action", *finding.advice):
        old = finding.details["action"]
        yield from choices(case, old, other, (), lambda new: reworded(places, _exactly(old, new)), guess=True)


def _is_typo(written: str, field: str) -> bool:
    """A word more or less is another unit, as in `color_temp_kelvin`, and the value would be wrong."""
    return len(written.split("_")) == len(field.split("_")) and nearest(written, [field], _SURE) is not None


def _exactly(old: str, new: str) -> Callable[[Keys, str], str]:
    return lambda _, written: new if written == old else written
