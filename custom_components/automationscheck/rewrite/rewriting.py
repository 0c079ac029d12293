"""Edits made in their files, and proved to have done just what they say."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import unified_diff
from typing import Any, NamedTuple

import yaml

from ..engine.fixes.edits import Edit, Insert, Put, Rename, Wrap, at, edited
from ..engine.model.arguments import text
from ..engine.syntax.jinja import is_template
from ..present.secrets import HIDDEN, NO_SECRETS, is_sensitive
from .documents import Document, Part, RefusedError
from .splicing import Splice, Splicer, spliced
from .spots import Files

_CONTEXT = 3


class Rewritten(NamedTuple):
    """One file."""

    before: Document
    after: Document

    def diff(self, name: str) -> str:
        """For showing: values under keys such as `code` are hidden."""
        old, new = (_hidden(each).splitlines() for each in self)
        return "".join(f"{line}\n" for line in unified_diff(old, new, name, name, n=_CONTEXT, lineterm=""))


class Placed(NamedTuple):
    """An edit whose keys start at the top of its file."""

    edit: Edit
    part: Part
    """What it changes or, for a new key, the mapping."""
    is_new: bool = False


def rewrite(files: Files, edits: Iterable[tuple[Any, Edit]]) -> list[Rewritten]:
    """Each edit comes with the loaded configuration that its keys start from. Raises `RefusedError`."""
    placed: dict[Document, list[Placed]] = {}
    for config, edit in edits:
        document, each = _place(files, config, edit)
        own = placed.setdefault(document, [])
        own += [] if each in own else [each]
    return [rewrite_document(document, own) for document, own in placed.items()]


def _place(files: Files, config: Any, edit: Edit) -> tuple[Document, Placed]:
    name, owner = edit.keys[-1], edit.keys[:-1]
    is_new = isinstance(edit, Put) and isinstance(name, str) and name not in at(config, owner)
    if not is_new and not isinstance(edit, Rename):
        document, part = files.spot(config, edit.keys)
        if part.kind == "alias" and not isinstance(edit, Wrap):
            raise RefusedError(text("fix_shared"))
        if not part.keys and not (isinstance(edit, Insert) and part.kind == "list"):
            raise RefusedError(text("fix_not_found"))
        return document, Placed(replace(edit, keys=part.keys), part)
    document, part = files.spot(config, owner, near=("actions" if "actions" in config else "action",))
    entry = part.entry(name)
    if part.kind != "mapping" or not (is_new or entry):
        raise RefusedError(text("fix_shared"))
    return document, Placed(replace(edit, keys=(*part.keys, name)), entry[0] if entry else part, is_new)


def rewrite_document(document: Document, placed: list[Placed]) -> Rewritten:
    """An alias changes with its anchor, so such an edit does more than it says, and is refused."""
    wanted = edited([document.data], [replace(each.edit, keys=(0, *each.edit.keys)) for each in placed])[0]
    # Of two additions at one place, that to the inner mapping or list comes first.
    ordered = sorted(placed, key=lambda each: -len(each.part.keys))
    for gently in (True, False):
        splicer = Splicer(document, gently=gently)
        after = document.with_text(
            spliced(document.text, [s for each in ordered for s in _splices(splicer, each)])
        )
        if holds(after, wanted):
            return Rewritten(document, after)
    shared = any(each.anchored for _, part, _ in placed for each in _with_owners(part))
    raise RefusedError(text("fix_shared" if shared else "fix_not_found"))


def holds(document: Document, data: Any) -> bool:
    """Whether it is valid, and means just this."""
    try:
        return bool(document.data == data)
    except yaml.YAMLError:
        return False


def _splices(splicer: Splicer, placed: Placed) -> Iterator[Splice]:
    edit, part, is_new = placed
    if isinstance(edit, Insert):
        return splicer.insert(part, edit)
    if isinstance(edit, Wrap):
        return splicer.wrap(part, edit)
    if isinstance(edit, Rename):
        return splicer.replace(part, edit.name)
    return splicer.add(part, edit) if is_new else splicer.replace(part, edit.value)


def _with_owners(part: Part | None) -> Iterator[Part]:
    while part:
        yield part
        part = part.parent


def _hidden(document: Document) -> str:
    entries = (entry for part in document.root.walk() for entry in part.entries)
    keyed = {each for key, value in entries if is_sensitive(key.value) for each in value.walk()}
    scalars = (each for each in document.root.walk() if each.kind == "scalar" and each.value and not each.tag)
    splices = (_screened(document, each, keyed=each in keyed) for each in scalars)
    return spliced(document.text, list(filter(None, splices)))


def _screened(document: Document, part: Part, *, keyed: bool) -> Splice | None:
    """`keyed` is under a key such as `code`. A template can spell one out, and an address hold a login."""
    if keyed and not is_template(part.value):
        return Splice(part.start, part.end, HIDDEN)
    sensitive = is_template(part.value) and (keyed or is_sensitive(part.value))
    if not sensitive and "://" not in part.value:
        return None
    quoted = part.style in ("'", '"')
    start, end = part.start + quoted, part.end - quoted
    return Splice(start, end, NO_SECRETS.code(document.text[start:end], sensitive=sensitive))
