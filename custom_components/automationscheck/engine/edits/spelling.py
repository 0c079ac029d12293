"""Proposes corrections for misspelt names, with one proposal for each near match."""

from collections.abc import Callable, Iterable, Iterator

from homeassistant.core import valid_entity_id

from ..config.jinja import templates_in
from ..config.key_spellings import ACTION_KEYS, DATA_KEYS, TARGET_KEYS, VARIABLE_KEYS
from ..config.template_tokens import Code
from ..config.tree import parse
from ..config.walk import Keys, last_name
from ..model.facts import Misspelling
from ..model.home import Routine
from ..model.location import Location
from ..model.messages import Argument, Text, quoted, text
from ..near_matches import FAIR, is_slip, near_matches
from .fix_context import FixContext
from .operations import Edit, Edits, Proposal, Rename, at
from .text_edits import renamed, replace_texts

MAX_CHOICES = 3


def choices(
    context: FixContext,
    old: str,
    best: str | None,
    known: Iterable[str],
    edits: Callable[[str], Edits],
    *,
    guess: bool = False,
) -> Iterator[Proposal]:
    """Yield a proposal for the best match and for each other near one. A `guess` is never certain."""
    if not best:
        return
    others = near_matches(old, [each for each in known if each not in (best, old)], MAX_CHOICES - 1, FAIR)
    if old.casefold() == best.casefold():
        others = []
    for cost, new in enumerate((best, *others)):
        found = edits(new)
        retargets = (changes_target(context, routine, edit) for routine, own in found.items() for edit in own)
        guessed = guess or any(retargets)
        certain = is_slip(old, new) and not (others or guessed)
        yield Proposal(replacement_title(old, quoted(new)), found, certain=certain, cost=cost)


def replacement_title(old: str, new: Argument) -> Text:
    """Return the title of a fix that replaces one name with another."""
    return text("fix_replace", old=quoted(old), new=new)


def _whole_routines(context: FixContext) -> list[Location]:
    routines = dict.fromkeys(each.routine for each in context.finding.locations)
    return [Location(routine, "") for routine in routines]


def replace_here_or_anywhere(context: FixContext, change: Callable[[Keys, str], str]) -> Edits:
    """Return text edits at the finding's locations or, as a variable may hold the value, in its routines."""
    return replace_texts(context.finding.locations, change) or replace_texts(_whole_routines(context), change)


def respell_in_template(context: FixContext) -> Iterator[Proposal]:
    """Propose the nearest names for a variable, a function, or a key such as `to_state`."""
    if (fact := context.finding.fact(Misspelling)) is None:
        return
    is_key = fact.kind == "key"
    routines = [] if is_key else _whole_routines(context)
    nodes = [node for place in routines for node in parse(place.routine.config).walk()]
    definitions = (node.config.get(key) or () for node in nodes for key in ("variables", "fields"))
    defined = {str(name) for names in definitions for name in names}

    def respelt(template: str, new: str) -> str:
        code = Code(template)
        return code.with_changes(
            (token.start, token.end, new)
            for index, token in code
            if token[:2] == ("name", fact.written)
            and (code[index - 1].text == ".") == is_key
            and code[index + 1].text != "="
        )

    def edits(new: str) -> Edits:
        return replace_texts(context.finding.locations, lambda _, written: respelt(written, new))

    yield from choices(context, fact.written, fact.meant, defined, edits)


def respell_in_call(context: FixContext) -> Iterator[Proposal]:
    """Propose the nearest names for a call's field, its option, or the domain of its action."""
    if (fact := context.finding.fact(Misspelling)) is None:
        return
    old, places = fact.written, context.finding.locations

    def edits(new: str) -> Edits:
        def change(_: Keys, written: str) -> str:
            return new if written == old else written

        if fact.kind == "field":
            return renamed(places, old, new, (*DATA_KEYS, "variables"))
        if fact.kind == "option":
            return replace_here_or_anywhere(context, change)
        return replace_texts(places, change)

    yield from choices(context, old, fact.meant, fact.known, edits, guess=fact.kind == "action")


_TARGETING_KEYS = (*ACTION_KEYS, "entities", "scene", "target", *TARGET_KEYS)
_VARIABLES = frozenset({"for_each", *VARIABLE_KEYS})
_DATA = frozenset(DATA_KEYS)
_EVENT_DATA = frozenset({"event_data", "event_data_template"})


def changes_target(context: FixContext, routine: Routine, edit: Edit) -> bool:
    """Whether an edit can change what a step acts on, directly or through a value that a template reads."""
    if last_name(edit.keys) in _TARGETING_KEYS or not _EVENT_DATA.isdisjoint(edit.keys):
        return True
    if isinstance(edit, Rename) and valid_entity_id(str(at(routine.config, edit.keys))):
        return True
    runs = [each for each in context.graph.behaviours if routine is each.routine or routine in each.called]
    is_data = not _DATA.isdisjoint(edit.keys)
    readers = {script for each in runs for script in each.called} if is_data else set()
    if not _VARIABLES.isdisjoint(edit.keys):
        readers = {reader for each in runs for reader in (each.routine, *each.called)}
    return any(
        last_name(site.keys) in _TARGETING_KEYS for each in readers for site in templates_in(each.config)
    )
