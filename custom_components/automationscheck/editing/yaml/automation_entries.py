"""Adds or replaces one automation in a file that holds a list of them, and leaves all other text alone."""

from collections.abc import Iterable
from typing import Any

from ...engine.edits.operations import Insert
from .documents import Document, FileChange, RefusedError
from .rewriting import first_that_holds
from .splicing import Splice, Splicer


def with_entry_added(document: Document, entry: dict[str, Any]) -> FileChange:
    """Add an automation at the end of the file, or failing that at its start. Raises `RefusedError`."""
    entries, root, splicer = document.data or [], document.root, Splicer(document, gently=False)
    attempts = [splicer.append(entry)]
    if entries:
        # The list may stand in brackets, or the file may end with a document marker.
        attempts.append(splicer.insert(root, Insert((), len(entries), entry)))
    try:
        return FileChange(document, first_that_holds(document, attempts, [*entries, entry], []))
    except RefusedError:
        if not entries:
            raise
    # A line break after the last line would become part of a block of text that ends the file.
    at_start = splicer.insert(root, Insert((), 0, entry))
    return FileChange(document, first_that_holds(document, [at_start], [entry, *entries], []))


def with_entry_replaced(document: Document, index: int, entry: dict[str, Any]) -> FileChange:
    """Replace the automation at an index, keeping the text of unchanged keys. Raises `RefusedError`."""
    entries, node, splicer = document.data, document.root.items[index], Splicer(document, gently=False)
    if entries[index] == entry:
        return FileChange(document, document)
    attempts: list[Iterable[Splice]] = [splicer.replace(node, entry)]
    if node.kind == "mapping" and not node.style and all(isinstance(key, str) for key in entries[index]):
        attempts.insert(0, splicer.update(node, entries[index], entry))
    wanted = [*entries[:index], entry, *entries[index + 1 :]]
    return FileChange(document, first_that_holds(document, attempts, wanted, [node]))
