"""Applies edits to the text of YAML files, and verifies that the result parses to the intended data."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from ...engine.edits.operations import Edit, Insert, Put, Remove, Rename, Wrap, at, edited, in_order
from ...engine.model.messages import text
from .documents import Document, FileChange, RefusedError, YamlNode
from .source_positions import SourceFiles
from .splicing import Splice, Splicer, spliced


class PlacedEdit(NamedTuple):
    """An edit located in its file: its keys start at the root of the file."""

    edit: Edit
    node: YamlNode
    """The node that the edit changes or, for a new key, the mapping that gets it."""
    is_new: bool = False


def rewrite(files: SourceFiles, edits: Iterable[tuple[Any, Edit]]) -> list[FileChange]:
    """Return the file changes for edits, each given with its loaded configuration. Raises `RefusedError`."""
    placed: dict[Document, list[PlacedEdit]] = {}
    for config, edit in edits:
        document, each = _place(files, config, edit)
        own = placed.setdefault(document, [])
        own += [] if each in own else [each]
    return [_rewrite_document(document, own) for document, own in placed.items()]


def _place(files: SourceFiles, config: Any, edit: Edit) -> tuple[Document, PlacedEdit]:
    name, owner = edit.keys[-1], edit.keys[:-1]
    is_new = isinstance(edit, Put) and isinstance(name, str) and name not in at(config, owner)
    if not is_new and not isinstance(edit, Rename | Remove):
        document, node = files.locate(config, edit.keys)
        if node.kind == "alias" and not isinstance(edit, Wrap):
            raise RefusedError(text("fix_shared"))
        if not node.keys and not (isinstance(edit, Insert) and node.kind == "list"):
            raise RefusedError(text("fix_not_found"))
        return document, PlacedEdit(replace(edit, keys=node.keys), node)
    document, node = files.locate(config, owner, near=("actions" if "actions" in config else "action",))
    if isinstance(edit, Remove) and isinstance(name, int) and node.kind == "list":
        return document, PlacedEdit(replace(edit, keys=(*node.keys, name)), node.items[name])
    entry = node.entry(name)
    if node.kind != "mapping" or not (is_new or entry):
        raise RefusedError(text("fix_shared"))
    return document, PlacedEdit(replace(edit, keys=(*node.keys, name)), entry[0] if entry else node, is_new)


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
        wanted = (known.node.keys, known.node.kind)
        nodes = (each for each in after.root.walk() if (each.keys, each.kind) == wanted)
        after = _with_edits(after, [known._replace(node=next(nodes, known.node))])
    return FileChange(document, after)


def _with_edits(document: Document, placed: list[PlacedEdit]) -> Document:
    """Return the edited document. An edit that would also change an alias through its anchor is refused."""
    wanted = edited([document.data], [replace(each.edit, keys=(0, *each.edit.keys)) for each in placed])[0]
    # Of two additions at one place, that to the inner mapping or list comes first.
    ordered = sorted(placed, key=lambda each: -len(each.node.keys))
    splicers = (Splicer(document, gently=gently) for gently in (True, False))
    attempts = ([splice for each in ordered for splice in _splices(splicer, each)] for splicer in splicers)
    return first_that_holds(document, attempts, wanted, [each.node for each in placed])


def first_that_holds(
    document: Document, attempts: Iterable[Iterable[Splice]], wanted: Any, nodes: list[YamlNode]
) -> Document:
    """Return the result of the first attempt that parses to `wanted`. `nodes` are the ones being changed."""
    for splices in attempts:
        if (after := document.with_text(spliced(document.text, list(splices)))).holds(wanted):
            return after
    shared = any(each.anchored for node in nodes for each in (*_with_owners(node), *node.walk()))
    raise RefusedError(text("fix_shared" if shared else "fix_not_found"))


def _splices(splicer: Splicer, placed: PlacedEdit) -> Iterator[Splice]:
    edit, node, is_new = placed
    if isinstance(edit, Insert):
        return splicer.insert(node, edit)
    if isinstance(edit, Wrap):
        return splicer.wrap(node, edit)
    if isinstance(edit, Rename):
        return splicer.replace(node, edit.name)
    if isinstance(edit, Remove):
        return splicer.remove(node) if isinstance(edit.keys[-1], int) else splicer.remove_key(node)
    return splicer.add(node, edit) if is_new else splicer.replace(node, edit.value)


def _with_owners(node: YamlNode | None) -> Iterator[YamlNode]:
    while node:
        yield node
        node = node.parent
