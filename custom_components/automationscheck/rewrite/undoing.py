"""Takes a fix back in a file that may have changed since."""

from typing import Any

from ..engine.fixes.edits import Put, edited
from ..engine.model.arguments import text
from .documents import Document, Part, RefusedError
from .rewriting import Placed, Rewritten, holds, rewrite_document
from .splicing import Splice, spliced


def undone(fixed: Rewritten, now: Document) -> Rewritten:
    """Byte for byte if nothing else has changed, and otherwise just the fix's own automations or scripts."""
    before, after = fixed
    if now.content == after.content:
        return Rewritten(now, before)
    result = now
    for key in _keys(after.data):
        if before.data[key] != after.data[key]:
            result = _put_back(result, fixed, key)
    return Rewritten(now, result)


def _keys(data: Any) -> list[Any]:
    return list(data) if isinstance(data, dict) else list(range(len(data))) if isinstance(data, list) else []


def _part(document: Document, key: Any) -> Part:
    entry = document.root.entry(key)
    return entry[1] if entry else document.root.items[key]


def _source(document: Document, key: Any) -> str:
    part = _part(document, key)
    return document.text[part.start : part.end]


def _comments(document: Document, part: Part) -> set[str]:
    scalars = [Splice(each.start, each.end, "") for each in part.walk() if each.kind == "scalar"]
    bare = spliced(document.text[: part.end], scalars)[part.start :]
    return {line.partition("#")[2].strip() for line in bare.splitlines()}


def _put_back(now: Document, fixed: Rewritten, key: Any) -> Document:
    before, after = fixed
    places = [
        each
        for each in _keys(now.data)
        if now.data[each] == after.data[key] and (isinstance(key, int) or each == key)
    ]
    if len(places) != 1:
        raise RefusedError(text("fix_changed_since"))
    part = _part(now, places[0])
    # The editor rewrites the whole file and drops its comments. One that was added must not be lost.
    if not _comments(now, part) <= _comments(after, _part(after, key)):
        raise RefusedError(text("fix_changed_since"))
    edit = Put((places[0],), before.data[key])
    as_it_was = now.with_text(spliced(now.text, [Splice(part.start, part.end, _source(before, key))]))
    if holds(as_it_was, edited(now.data, [edit])):
        return as_it_was
    return rewrite_document(now, [Placed(edit, part)]).after
