"""Records how to take a change to a file back, and does so, also if the file has changed elsewhere since.

A record holds the old text from the first change to the last. All else in it is a position or a hash.
"""

from collections import Counter
from hashlib import sha256
from itertools import zip_longest
from pprint import pformat
import re
import sys
from typing import Any

from ...engine.model.messages import text
from ..undo_store import EntryRecord, FileRecord
from .documents import Document, FileChange, RefusedError, YamlNode
from .splicing import Splice, Splicer, spliced

type _Entries = list[tuple[str, YamlNode]]


def record(change: FileChange) -> FileRecord:
    """Return the record that `undone` needs to revert a change to one of the editor's files."""
    before, after = change
    start = _common_length(before.text, after.text)
    common_end = _common_length(before.text[start:][::-1], after.text[start:][::-1])
    old, new = _entries(before), _entries(after)
    return FileRecord(
        name=after.path.name,
        text_hash=hashed(after.text),
        start=start,
        end=len(after.text) - common_end,
        old_text=before.text[start : len(before.text) - common_end],
        entries=[
            EntryRecord(
                data_hash=new_hash,
                comment_hashes=sorted(_comment_hashes(after, new_node)),
                old_data_hash=was and was[0],
                old_text=was and _source(before, was[1]),
            )
            for (new_hash, new_node), was in zip_longest(_only_in(new, old), _only_in(old, new))
        ],
    )


def _common_length(first: str, second: str) -> int:
    """Return the length of the common prefix of two texts."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))


def undone(recorded: FileRecord, now: Document) -> FileChange:
    """Return the change that reverts a write: exactly if the file is unchanged since, else entry by entry."""
    if hashed(now.text) == recorded["text_hash"]:
        patch = Splice(recorded["start"], recorded["end"], recorded["old_text"])
        return FileChange(now, now.with_text(spliced(now.text, [patch])))
    result = now
    for entry in recorded["entries"]:
        result = _put_back(result, entry)
    return FileChange(now, result)


def _put_back(now: Document, entry: EntryRecord) -> Document:
    entries = _entries(now)
    nodes = [node for data_hash, node in entries if data_hash == entry["data_hash"]]
    # The editor rewrites the whole file and drops its comments. One that was added since must not be lost.
    if len(nodes) != 1 or not _comment_hashes(now, nodes[0]) <= set(entry["comment_hashes"]):
        raise RefusedError(text("fix_changed_since"))
    node = nodes[0]
    if entry["old_text"] is None:
        splices = list(Splicer(now, gently=False).remove(node))
    else:
        indented = re.sub(r"\n(?!\n)", "\n" + " " * node.column, entry["old_text"]).replace("\n", now.newline)
        splices = [Splice(node.start, _end(now, node), indented)]
    result = now.with_text(spliced(now.text, splices))
    wanted = [entry["old_data_hash"] if each is node else data_hash for data_hash, each in entries]
    if not result.is_valid or [each for each, _ in _entries(result)] != list(filter(None, wanted)):
        raise RefusedError(text("fix_changed_since"))
    return result


def _entries(document: Document) -> _Entries:
    """Return the data hash and the node of each automation or script in a file."""
    data, root = document.data, document.root
    if isinstance(data, dict):
        return [(hashed({key.value: data.get(key.value)}), value) for key, value in root.entries]
    return list(zip(map(hashed, data), root.items, strict=True)) if isinstance(data, list) else []


def _only_in(entries: _Entries, others: _Entries) -> _Entries:
    left, found = Counter(data_hash for data_hash, _ in others), []
    for data_hash, node in entries:
        left[data_hash] -= 1
        found += [(data_hash, node)] if left[data_hash] < 0 else []
    return found


def _end(document: Document, node: YamlNode) -> int:
    """Return where a node ends, including a comment on the last line of a block."""
    return node.end if node.style else document.line_end(node.end)


def _source(document: Document, node: YamlNode) -> str:
    """Return an entry's text without its indentation, so that it fits wherever the entry is later."""
    source = document.text[node.start : _end(document, node)].replace(document.newline, "\n")
    return re.sub(rf"\n {{0,{node.column}}}", "\n", source)


def _comment_hashes(document: Document, node: YamlNode) -> set[str]:
    inside = range(node.start, _end(document, node))
    return {hashed(document.text[start:end].strip()) for start, end in document.comments() if start in inside}


def hashed(data: Any) -> str:
    """Return a hash that is equal for equal data, whatever the order of its keys."""
    written = data if isinstance(data, str) else pformat(data, width=sys.maxsize)
    return sha256(written.encode()).hexdigest()
