"""An explanation in words."""

from typing import Any

from ..engine.domains.states import domain_of
from ..engine.model.home import Routine
from ..engine.model.location import Location
from ..engine.model.messages import Argument, NamedTarget, Text, listing, quoted, text
from ..engine.references.usage import Explanation, Usage
from .arguments import ArgumentRenderer
from .renderer import Renderer
from .rich_text import shorten

PHRASES = 5
"""Triggers or actions in one entry."""
_MAX_CONDITION = 480


class RenderedExplanation:
    """For the action and the command line, and in more parts for the card."""

    def __init__(self, renderer: Renderer, entity_id: str, found: Explanation) -> None:
        self._renderer, self._entity_id, self._found = renderer, entity_id, found
        self._plain = renderer.words((), {})
        self._words_by_id: dict[str, ArgumentRenderer] = {}

    @property
    def is_unknown(self) -> bool:
        """Whether it neither exists nor is used, and so is most likely mistyped."""
        found, catalog = self._found, self._renderer.names.catalog
        there = catalog.knows(self._entity_id) or catalog.routine(self._entity_id)
        return not (there or found.changed_by or found.triggers or found.read_by)

    def as_dict(self) -> dict[str, Any]:
        """The public shape."""
        found = self._found
        follows = [Usage(self._entity_id, "", (self._follows(),))] if found.follows else []
        parts = {
            "changed_by": [*follows, *found.changed_by],
            "triggers": found.triggers,
            "read_by": found.read_by,
        }
        told = {key: _once([self._whole(entry) for entry in entries]) for key, entries in parts.items()}
        return {"entity_id": self._entity_id, **told, "not_included": self._not_included()}

    def for_card(self, *, with_disabled: bool = True) -> dict[str, Any]:
        """Each list says how much `more` is left out of it, which is nothing."""
        found, names = self._found, self._renderer.names
        off = (
            set()
            if with_disabled
            else {each.entity_id for each in names.home.automations if not each.enabled}
        )
        found = found.without(off)
        entries = (*found.changed_by, *found.triggers, *found.read_by)
        mentioned = {
            self._entity_id,
            *found.follows,
            *(name for each in entries for name in (each.entity_id, *each.via)),
        }
        tested_by = [each.entity_id for each in found.read_by if each.does == (text("use_tests"),)]
        lists: dict[str, list[Any]] = {
            "changed_by": list(map(self._parts, found.changed_by)),
            "follows": found.follows,
            "starts": list(map(self._parts, found.triggers)),
            "tested_by": tested_by,
            "read_by": list(map(self._parts, found.read_by)),
        }
        return {key: {"items": _once(items), "more": 0} for key, items in lists.items()} | {
            "unknown": self.is_unknown,
            "unresolved": found.unresolved,
            "skipped": found.skipped,
            "disabled": len(off),
            "not_included": self._not_included(),
            "names": {each: self._name(each) for each in sorted(mentioned)},
            "links": {each: link for each in mentioned if (link := names.link(NamedTarget(each)))},
        }

    def _routine(self, entity_id: str) -> Routine | None:
        return self._renderer.names.catalog.routine(entity_id) or self._found.unloaded.get(entity_id)

    def _words(self, entity_id: str) -> ArgumentRenderer:
        if entity_id not in self._words_by_id:
            routines = filter(None, [self._routine(entity_id)])
            self._words_by_id[entity_id] = self._renderer.words(routines, self._found.called)
        return self._words_by_id[entity_id]

    def _name(self, entity_id: str) -> str:
        return self._words(entity_id).plain(NamedTarget(entity_id))

    def _follows(self) -> Text:
        return text("use_follows", sources=listing(map(NamedTarget, self._found.follows)))

    def _remark(self, entry: Usage) -> Text | None:
        if entry.entity_id in self._found.unloaded:
            return text("use_not_loaded")
        routine = self._routine(entry.entity_id)
        return text("use_switched_off") if routine and not routine.enabled else None

    def _place(self, entry: Usage) -> Argument:
        routine = self._routine(entry.entity_id)
        return Location(routine, entry.path) if routine and entry.path else None

    def _whole(self, entry: Usage) -> dict[str, Any]:
        who: Argument = quoted(NamedTarget(entry.entity_id))
        if place := self._place(entry):
            who = text("flaw_place", whole=who, place=place)
        deed = {"who": who, "does": listing(entry.does, most=PHRASES) if entry.does else text("use_nothing")}
        if not entry.when:
            lead = text("use_plain", **deed)
        elif entry.conditions:
            lead = text("use_when_if", when=listing(entry.when, "or"), conditions=_conditions(entry), **deed)
        else:
            lead = text("use_when", when=listing(entry.when, "or"), **deed)
        through = text("use_through", via=listing((quoted(NamedTarget(each)) for each in entry.via), "arrow"))
        sentences = (lead, through if entry.via else None, self._remark(entry))
        message = self._words(entry.entity_id).plain(listing(sentences, "space"))
        entity_id = self._words(entry.entity_id).redactor.name(entry.entity_id)
        return {"entity_id": entity_id, "path": entry.path, "message": message}

    def _parts(self, entry: Usage) -> dict[str, Any]:
        words = self._words(entry.entity_id)

        def some(phrases: tuple[Argument, ...]) -> dict[str, Any]:
            said = _once(list(map(words.plain, phrases)))
            return {"items": said[:PHRASES], "more": max(len(said) - PHRASES, 0)}

        return {
            "entity_id": entry.entity_id,
            "kind": domain
            if (domain := domain_of(entry.entity_id)) in ("automation", "scene", "script")
            else "entity",
            "place": words.plain(self._place(entry)),
            "when": some(entry.when),
            "condition": shorten(words.plain(_conditions(entry)), _MAX_CONDITION),
            "does": some(entry.does),
            "via": entry.via,
            "remark": words.plain(self._remark(entry)),
        }

    def _not_included(self) -> list[str]:
        found = self._found
        gaps = (
            text("unseen_unresolved", count=found.unresolved) if found.unresolved else None,
            text("unseen_skipped", count=found.skipped) if found.skipped else None,
            text("unseen_elsewhere"),
        )
        return [self._plain.plain(each) for each in gaps if each]


def _conditions(entry: Usage) -> Argument:
    """An "or" must not run into the next condition."""
    alone = len(entry.conditions) == 1
    return listing(
        each if alone or isinstance(each, Text) else text("bracketed", text=each) for each in entry.conditions
    )


def _once[T](items: list[T]) -> list[T]:
    """What reads the same, such as the two outcomes of a toggle, is said once."""
    return list({repr(item): item for item in items}.values())
