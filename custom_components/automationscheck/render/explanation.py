"""Renders the explanation of an entity: what changes it, what it triggers and what reads it."""

from typing import Any

from ..engine.config.walk import mapped
from ..engine.domains.states import domain_of
from ..engine.model.home import Routine
from ..engine.model.location import Location
from ..engine.model.messages import Argument, NamedTarget, Text, listing, quoted, text
from ..engine.references.model import Explanation, Usage
from .message_arguments import ArgumentRenderer
from .renderer import Renderer
from .rich_text import shorten

MAX_PHRASES = 5
"""The most triggers or actions that one entry lists."""
_MAX_CONDITION = 480
_MAX_UNRESOLVED = 20


class RenderedExplanation:
    """Renders an entity's explanation for the `explain` action, the command line and the card."""

    def __init__(self, renderer: Renderer, entity_id: str, found: Explanation) -> None:
        self._renderer, self._entity_id, self._found = renderer, entity_id, found
        self._words_by_id: dict[str, ArgumentRenderer] = {}

    @property
    def is_unknown(self) -> bool:
        """Whether the entity neither exists nor is used, and so is most likely mistyped."""
        found, catalog = self._found, self._renderer.names.catalog
        devices = self._renderer.names.home.inventory.things.get("device_id", ())
        there = (
            catalog.knows(self._entity_id) or catalog.routine(self._entity_id) or self._entity_id in devices
        )
        return not (there or found.changed_by or found.triggers or found.read_by or found.shown_on)

    def as_dict(self) -> dict[str, Any]:
        """Return the response of the `explain` action."""
        found = self._found
        changed_by = list(found.changed_by)
        if found.follows:
            follows = text("use_follows", sources=listing(map(NamedTarget, found.follows)))
            changed_by.insert(0, Usage(self._entity_id, "", (follows,)))
        parts = {"changed_by": changed_by, "triggers": found.triggers, "read_by": found.read_by}
        rendered = {key: _unique(list(map(self._as_message, entries))) for key, entries in parts.items()}
        asked = {"entity_id" if "." in self._entity_id else "device_id": self._entity_id}
        return {**asked, **rendered, "shown_on": self._shown_on(), "not_included": self._not_included()}

    def _shown_on(self) -> list[dict[str, Any]]:
        pages = []
        for source, count in self._found.shown_on.items():
            words, where = self._renderer.words([source], {}), text(f"source_{source.role}", name=source)
            message = words.plain(text("use_shows", source=where, count=count))
            pages.append({"name": words.plain(source), "url": source.url, "message": message})
        return pages

    def for_card(self, *, with_disabled: bool = True) -> dict[str, Any]:
        """Return the explanation in separate parts for the card. No list is cut here, so each `more` is 0."""
        found, names = self._found, self._renderer.names
        off = {each.entity_id for each in names.home.automations if not (with_disabled or each.enabled)}
        found = found.without(off)
        mentioned = {self._entity_id, *found.follows}
        for entry in (*found.changed_by, *found.triggers, *found.read_by):
            mentioned |= {entry.entity_id, *entry.via}
        lists: dict[str, list[Any]] = {
            "changed_by": list(map(self._parts, found.changed_by)),
            "follows": found.follows,
            "starts": list(map(self._parts, found.triggers)),
            "tested_by": [each.entity_id for each in found.read_by if each.does == (text("use_tests"),)],
            "read_by": list(map(self._parts, found.read_by)),
        }
        reply = {key: {"items": _unique(items), "more": 0} for key, items in lists.items()} | {
            "unknown": self.is_unknown,
            "shown_on": self._shown_on(),
            "unresolved": len(found.unresolved),
            "skipped": found.skipped,
            "disabled": len(off),
            "not_included": self._not_included(),
            "names": {each: self._words(each).plain(NamedTarget(each)) for each in sorted(mentioned)},
            "links": {each: link for each in mentioned if (link := names.link(NamedTarget(each)))},
        }
        # The entity id of an automation follows its alias, which can be a secret.
        shown = {each: self._words(each).redactor.name(each) for each in mentioned}
        return dict(mapped(reply, lambda each: shown.get(each, each)))

    def _routine(self, entity_id: str) -> Routine | None:
        return self._renderer.names.catalog.routine(entity_id) or self._found.unloaded.get(entity_id)

    def _words(self, entity_id: str) -> ArgumentRenderer:
        if entity_id not in self._words_by_id:
            routines = filter(None, [self._routine(entity_id) or self._found.sources.get(entity_id)])
            self._words_by_id[entity_id] = self._renderer.words(routines, self._found.called)
        return self._words_by_id[entity_id]

    def _remark(self, entry: Usage) -> Text | None:
        if entry.entity_id in self._found.unloaded:
            return text("use_not_loaded")
        routine = self._routine(entry.entity_id)
        return text("use_switched_off") if routine and not routine.enabled else None

    def _place(self, entry: Usage) -> Argument:
        routine = self._routine(entry.entity_id)
        return Location(routine, entry.path) if routine and entry.path else None

    def _as_message(self, entry: Usage) -> dict[str, Any]:
        who: Argument = quoted(NamedTarget(entry.entity_id))
        if place := self._place(entry):
            who = text("flaw_place", whole=who, place=place)
        does = listing(entry.does, most=MAX_PHRASES) if entry.does else text("use_nothing")
        when = listing(entry.when, "or")
        if not entry.when:
            lead = text("use_plain", who=who, does=does)
        elif entry.conditions:
            lead = text("use_when_if", when=when, conditions=_conditions(entry), who=who, does=does)
        else:
            lead = text("use_when", when=when, who=who, does=does)
        through = text("use_through", via=listing((quoted(NamedTarget(each)) for each in entry.via), "arrow"))
        sentences = (lead, through if entry.via else None, self._remark(entry))
        words = self._words(entry.entity_id)
        message = words.plain(listing(sentences, "space"))
        return {"entity_id": words.redactor.name(entry.entity_id), "path": entry.path, "message": message}

    def _parts(self, entry: Usage) -> dict[str, Any]:
        words, domain = self._words(entry.entity_id), domain_of(entry.entity_id)

        def some(phrases: tuple[Argument, ...]) -> dict[str, Any]:
            said = _unique(list(map(words.plain, phrases)))
            return {"items": said[:MAX_PHRASES], "more": max(len(said) - MAX_PHRASES, 0)}

        return {
            "entity_id": entry.entity_id,
            "kind": domain if domain in ("automation", "scene", "script") else "entity",
            "place": words.plain(self._place(entry)),
            "when": some(entry.when),
            "condition": shorten(words.plain(_conditions(entry)), _MAX_CONDITION),
            "does": some(entry.does),
            "via": entry.via,
            "remark": words.plain(self._remark(entry)),
        }

    def _not_included(self) -> list[str]:
        found = self._found
        steps = [
            self._renderer.words([place.source], {}).plain(
                text("unseen_step", step=text("flaw_place", whole=place.source, place=place))
            )
            for place in found.unresolved[:_MAX_UNRESOLVED]
        ]
        more = len(found.unresolved) - len(steps)
        omissions = (
            text("unseen_unresolved", count=more) if more else None,
            text("unseen_skipped", count=found.skipped) if found.skipped else None,
            text("unseen_elsewhere"),
        )
        return steps + [self._renderer.words((), {}).plain(each) for each in omissions if each]


def _conditions(entry: Usage) -> Argument:
    """List an entry's conditions, in brackets where an "or" could run into the next condition."""
    parts = entry.conditions
    return listing(p if len(parts) == 1 or isinstance(p, Text) else text("bracketed", text=p) for p in parts)


def _unique[T](items: list[T]) -> list[T]:
    """Drop the items that read the same as another, such as the two outcomes of a toggle."""
    return list({repr(item): item for item in items}.values())
