"""Names that are nearly right. Where several are near, each is a choice."""

from collections.abc import Callable, Iterable, Iterator

from homeassistant.core import valid_entity_id

from ..config.jinja import templates_in
from ..config.keys import ACTION_KEYS, DATA_KEYS, TARGET_KEYS, VARIABLE_KEYS
from ..config.tokens import Code
from ..config.tree import parse
from ..config.walk import Keys, last_name
from ..model.facts import Misspelling
from ..model.home import Routine
from ..model.location import Location
from ..model.messages import Argument, Text, quoted, text
from ..near_matches import FAIR, is_slip, near_matches
from .context import FixContext
from .operations import Edit, Proposal, Rename, at
from .text_edits import renamed, reworded

type _Edits = dict[Routine, list[Edit]]

MAX_CHOICES = 3


def choices(
    case: FixContext,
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
    others = near_matches(old, [each for each in known if each not in (best, old)], MAX_CHOICES - 1, FAIR)
    if old.casefold() == best.casefold():
        others = []
    for cost, new in enumerate((best, *others)):
        found = edits(new)
        guessed = guess or any(
            changes_target(case, routine, edit) for routine, own in found.items() for edit in own
        )
        certain = is_slip(old, new) and not (others or guessed)
        yield Proposal(replacing(old, quoted(new)), found, certain=certain, cost=cost)


def replacing(old: str, new: Argument) -> Text:
    """Of one choice."""
    return text("fix_replace", old=quoted(old), new=new)


def _whole(case: FixContext) -> list[Location]:
    return [
        Location(routine, "") for routine in dict.fromkeys(each.routine for each in case.finding.locations)
    ]


def here_or_anywhere(case: FixContext, change: Callable[[Keys, str], str]) -> _Edits:
    """A value may come to its place through a variable."""
    return reworded(case.finding.locations, change) or reworded(_whole(case), change)


def respell_in_template(case: FixContext) -> Iterator[Proposal]:
    """Propose the nearest names for a variable, a function, or a key such as `to_state`."""
    if (fact := case.finding.fact(Misspelling)) is None:
        return
    is_key = fact.kind == "key"
    nodes = [] if is_key else [node for place in _whole(case) for node in parse(place.routine.config).walk()]
    defined = {
        str(name) for node in nodes for key in ("variables", "fields") for name in node.config.get(key) or ()
    }

    def respelt(template: str, new: str) -> str:
        code = Code(template)
        return code.with_changes(
            (token.start, token.end, new)
            for index, token in code
            if token[:2] == ("name", fact.written)
            and (code[index - 1].text == ".") == is_key
            and code[index + 1].text != "="
        )

    yield from choices(
        case,
        fact.written,
        fact.meant,
        defined,
        lambda new: reworded(case.finding.locations, lambda _, written: respelt(written, new)),
    )


def respell_in_call(case: FixContext) -> Iterator[Proposal]:
    """Propose the nearest names for a call's field, its option, or the domain of its action."""
    if (fact := case.finding.fact(Misspelling)) is None:
        return
    old, places = fact.written, case.finding.locations

    def edits(new: str) -> _Edits:
        def change(_: Keys, written: str) -> str:
            return new if written == old else written

        if fact.kind == "field":
            return renamed(places, old, new, (*DATA_KEYS, "variables"))
        return here_or_anywhere(case, change) if fact.kind == "option" else reworded(places, change)

    yield from choices(case, old, fact.meant, fact.known, edits, guess=fact.kind == "action")


_AIMING = (*ACTION_KEYS, "entities", "scene", "target", *TARGET_KEYS)
_VARIABLES = frozenset({"for_each", *VARIABLE_KEYS})
_DATA = frozenset(DATA_KEYS)
_EVENT_DATA = frozenset({"event_data", "event_data_template"})


def changes_target(case: FixContext, routine: Routine, edit: Edit) -> bool:
    """Directly, or through a value that a template in a target could read."""
    if last_name(edit.keys) in _AIMING or not _EVENT_DATA.isdisjoint(edit.keys):
        return True
    if isinstance(edit, Rename) and valid_entity_id(str(at(routine.config, edit.keys))):
        return True
    runs = [each for each in case.graph.behaviours if routine is each.routine or routine in each.called]
    readers = (
        {script for each in runs for script in each.called} if not _DATA.isdisjoint(edit.keys) else set()
    )
    if not _VARIABLES.isdisjoint(edit.keys):
        readers = {reader for each in runs for reader in (each.routine, *each.called)}
    return any(last_name(site.keys) in _AIMING for each in readers for site in templates_in(each.config))
