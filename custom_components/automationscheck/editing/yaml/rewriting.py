"""Edits made in their files, and proved to have done just what they say."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from ...engine.edits.operations import Edit, Insert, Put, Rename, Wrap, at, edited, in_order
from ...engine.model.messages import text
from .documents import Document, FileChange, RefusedError, YamlNode
from .source_positions import SourceFiles
from .splicing import Splice, Splicer, spliced


class PlacedEdit(NamedTuple):
    """An edit whose keys start at the top of its file."""

    edit: Edit
    part: YamlNode
    """What it changes or, for a new key, the mapping."""
    is_new: bool = False


def rewrite(files: SourceFiles, edits: Iterable[tuple[Any, Edit]]) -> list[FileChange]:
    """Each edit comes with the loaded configuration that its keys start from. Raises `RefusedError`."""
    placed: dict[Document, list[PlacedEdit]] = {}
    for config, edit in edits:
        document, each = _place(files, config, edit)
        own = placed.setdefault(document, [])
        own += [] if each in own else [each]
    return [_rewrite_document(document, own) for document, own in placed.items()]


def _place(files: SourceFiles, config: Any, edit: Edit) -> tuple[Document, PlacedEdit]:
    name, owner = edit.keys[-1], edit.keys[:-1]
    is_new = isinstance(edit, Put) and isinstance(name, str) and name not in at(config, owner)
    if not is_new and not isinstance(edit, Rename):
        document, part = files.spot(config, edit.keys)
        if part.kind == "alias" and not isinstance(edit, Wrap):
            raise RefusedError(text("fix_shared"))
        if not part.keys and not (isinstance(edit, Insert) and part.kind == "list"):
            raise RefusedError(text("fix_not_found"))
        return document, PlacedEdit(replace(edit, keys=part.keys), part)
    document, part = files.spot(config, owner, near=("actions" if "actions" in config else "action",))
    entry = part.entry(name)
    if part.kind != "mapping" or not (is_new or entry):
        raise RefusedError(text("fix_shared"))
    return document, PlacedEdit(replace(edit, keys=(*part.keys, name)), entry[0] if entry else part, is_new)


def _rewrite_document(document: Document, placed: list[PlacedEdit]) -> FileChange:
    try:
        return FileChange(document, _with_edits(document, placed))
    except RefusedError:
        if not placed[1:]:
            raise
    # One edit can move the text that another changes, so then they are made one after another.
    after, by_edit = document, {id(each.edit): each for each in placed}
    for edit in in_order(each.edit for each in placed):
        known = by_edit[id(edit)]
        parts = (
            each for each in after.root.walk() if (each.keys, each.kind) == (known.part.keys, known.part.kind)
        )
        after = _with_edits(after, [known._replace(part=next(parts, known.part))])
    return FileChange(document, after)


def _with_edits(document: Document, placed: list[PlacedEdit]) -> Document:
    """An alias changes with its anchor, so such an edit does more than it says, and is refused."""
    wanted = edited([document.data], [replace(each.edit, keys=(0, *each.edit.keys)) for each in placed])[0]
    # Of two additions at one place, that to the inner mapping or list comes first.
    ordered = sorted(placed, key=lambda each: -len(each.part.keys))
    splicers = (Splicer(document, gently=gently) for gently in (True, False))
    attempts = ([splice for each in ordered for splice in _splices(splicer, each)] for splicer in splicers)
    return first_that_holds(document, attempts, wanted, [each.part for each in placed])


def first_that_holds(
    document: Document, attempts: Iterable[Iterable[Splice]], wanted: Any, parts: list[YamlNode]
) -> Document:
    """The result of the first attempt that parses to just the wanted data. `parts` are those that change."""
    for splices in attempts:
        if (after := document.with_text(spliced(document.text, list(splices)))).holds(wanted):
            return after
    shared = any(each.anchored for part in parts for each in (*_with_owners(part), *part.walk()))
    raise RefusedError(text("fix_shared" if shared else "fix_not_found"))


def _splices(splicer: Splicer, placed: PlacedEdit) -> Iterator[Splice]:
    edit, part, is_new = placed
    if isinstance(edit, Insert):
        return splicer.insert(part, edit)
    if isinstance(edit, Wrap):
        return splicer.wrap(part, edit)
    if isinstance(edit, Rename):
        return splicer.replace(part, edit.name)
    return splicer.add(part, edit) if is_new else splicer.replace(part, edit.value)


def _with_owners(part: YamlNode | None) -> Iterator[YamlNode]:
    while part:
        yield part
        part = part.parent
