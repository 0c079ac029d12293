"""Carries out `--replace`: puts one entity or device in another's place in all YAML files."""

from argparse import Namespace
import asyncio
import os
from pathlib import Path
from typing import Any

from annotatedyaml.loader import Secrets
from homeassistant import components
from homeassistant.util.yaml import SECRET_YAML

from ..editing.transaction import RollbackError, async_commit
from ..editing.yaml.diffs import diff
from ..editing.yaml.documents import Document, FileChange, RefusedError
from ..editing.yaml.substituting import substituted
from ..engine.model.catalog import Catalog
from ..engine.model.messages import listing, text
from ..engine.references.index import ReferenceIndex
from ..engine.references.substitution import Substitution, substitution
from ..load.folder import configuration
from ..load.folder.file_positions import FilePosition
from ..load.folder.home import async_load
from ..load.folder.notices import CannotRunError
from ..load.folder.yaml_files import YamlReader
from ..redaction.redactor import Redactor
from ..render.renderer import Renderer


def replace(args: Namespace, reader: YamlReader) -> dict[str, Any]:
    """Edit the files, or only work out the edits for `--diff`. Return the response to print."""
    loaded, (old, new) = asyncio.run(async_load(args.path, reader, args.language)), args.replace
    index, words = ReferenceIndex(loaded.home), Renderer(loaded.home, args.language).words((), {})
    _refuse_bad_ids(index, old, new)
    found, changes, left = substitution(index, old, new), [], []
    # A reader of its own keeps every secret, as the files of all integrations are quoted.
    whole, (file, folder) = YamlReader(), configuration.find(args.path)
    for path in (
        (file, *loaded.dashboards) if file.parent == folder and file.name == "configuration.yaml" else (file,)
    ):
        whole.read(path, Secrets(folder))
    # Home Assistant's own blueprints are read from its package.
    own = (
        each
        for each in reader.files | whole.files
        if not each.is_relative_to(Path(components.__path__[0]).resolve())
    )
    try:
        for path in own:
            change, reason = _change(Document.read(path), found)
            changes += [change] if change else []
            left += (
                [text("replace_left_in", file=os.path.relpath(path), reason=text(reason))] if reason else []
            )
        if not args.diff:
            asyncio.run(async_commit(changes, lambda: async_load(args.path, YamlReader(), args.language)))
    except RefusedError as error:
        raise CannotRunError(None, f"nothing was replaced. {words.plain(error.reason)}") from None
    except RollbackError:
        raise CannotRunError(
            FilePosition.at(file), "a write went wrong and could not be taken back"
        ) from None
    stored = (each for each in index.naming(*found.ids) if getattr(each, "storage", "yaml") != "yaml")
    left += [text("replace_left_stored", source=text(f"source_{each.kind}", name=each)) for each in stored]
    left += [text("replace_unpaired", entities=listing(found.unpaired))] if found.unpaired else []
    redactor = Redactor(whole.secrets.labelled, home=loaded.home)
    count = text("replace_files_shown" if args.diff else "replace_files", count=len(changes))
    names = (os.path.relpath(each.before.path) for each in changes)
    return {
        "message": " ".join(map(words.plain, (count, *left))),
        "changes": [
            {"file": name, "diff": diff(each, name, redactor)}
            for name, each in zip(names, changes, strict=True)
        ],
        "unpaired": found.unpaired,
        "complete": not left,
    }


def _refuse_bad_ids(index: ReferenceIndex, old: str, new: str) -> None:
    is_entity = "." in new
    if old == new or ("." in old) != is_entity:
        raise CannotRunError(None, f"{old} and {new} must be two different entities or devices")
    if is_entity and old.partition(".")[0] != new.partition(".")[0]:
        raise CannotRunError(None, f"{new} is of another domain than {old}")
    if Catalog(index.home).is_missing("entity_id" if is_entity else "device_id", new):
        raise CannotRunError(None, f"{new} does not exist")
    if not is_entity and not index.of_device(new) and index.of_device(old):
        raise CannotRunError(None, f"no entity of the device {new} is known here")
    if new in index.followers([old]):
        raise CannotRunError(None, f"{new} gets its state from {old}, and would then follow itself")


def _change(document: Document, found: Substitution) -> tuple[FileChange | None, str | None]:
    """Return a file's change, and the translation key of the reason why it would still name the old id."""
    wanted = found.data(document.data)
    reason = "replace_has_both" if found.has_both(document.data) else None
    if wanted == document.data:
        return None, reason
    if document.path.name == SECRET_YAML:
        return None, "fix_secret"
    if found.lacks_device(document.data):
        return None, "replace_no_device"
    after = substituted(document, [document.root], found)
    return (FileChange(document, after), reason) if after.holds(wanted) else (None, "fix_not_found")
