"""An explanation in words."""

from collections.abc import Callable
from typing import Any

from ..engine.analysis.explanation import Entry, Explanation, Some
from ..engine.model.arguments import Named
from .presenter import Presenter
from .spans import shorten

_MAX_CONDITION = 480


def explained(presenter: Presenter, entity_id: str, found: Explanation) -> dict[str, Any]:
    """What changes an entity and what reacts to it, as the card is sent it."""
    names = presenter.names

    def entry(given: Entry) -> dict[str, Any]:
        routine = names.catalog.routine(given.entity_id)
        words = presenter.words([routine] if routine else [], found.called)
        return {
            "entity_id": given.entity_id,
            "when": _whole(given.when, words.plain),
            "condition": shorten(words.plain(given.condition), _MAX_CONDITION),
            "does": _whole(given.does, words.plain),
            "via": given.via,
        }

    mentioned = {entity_id, *found.follows.items, *found.tested_by.items}
    for each in (*found.changed_by.items, *found.starts.items):
        mentioned.update((each.entity_id, *each.via))
    words = presenter.words(filter(None, map(names.catalog.routine, mentioned)), {})
    return {
        "changed_by": _whole(found.changed_by, entry),
        "follows": _whole(found.follows, str),
        "starts": _whole(found.starts, entry),
        "tested_by": _whole(found.tested_by, str),
        "unresolved": found.unresolved,
        "skipped": found.skipped,
        "names": {each: words.plain(Named(each)) for each in sorted(mentioned)},
        "links": {each: link for each in mentioned if (link := names.link(Named(each)))},
    }


def _whole[T](some: Some[T], shape: Callable[[T], object]) -> dict[str, Any]:
    """What reads the same, such as the two outcomes of a toggle, is said once."""
    items: list[object] = []
    for item in map(shape, some.items):
        items += [] if item in items else [item]
    return {"items": items, "more": some.more}
