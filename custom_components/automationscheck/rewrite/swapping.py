"""Replaces a file's content, and keeps all else about it."""

from contextlib import suppress
import os
from pathlib import Path
from stat import S_IMODE

from atomicwrites import atomic_write  # type: ignore[import-untyped]

from ..engine.model.arguments import text
from .documents import RefusedError
from .rewriting import Rewritten

_NEW_FILE_MODE = 0o644


def swap(path: Path, content: bytes | None) -> bytes | None:
    """Put this in the file and return what it held. None stands for no file."""
    # Writing renames a new file into place, which would replace a link.
    target = path.resolve()
    try:
        before, status = target.read_bytes(), target.stat()
    except FileNotFoundError:
        before, status = None, None
    if content is None:
        target.unlink(missing_ok=True)
        return before
    # Home Assistant's own writer would make a private file readable to all.
    with atomic_write(target, mode="wb", overwrite=True) as file:
        if status:
            # Only root may give a file away.
            with suppress(OSError):
                os.fchown(file.fileno(), status.st_uid, status.st_gid)
        os.fchmod(file.fileno(), S_IMODE(status.st_mode) if status else _NEW_FILE_MODE)
        file.write(content)
    return before


def write_all(files: list[Rewritten]) -> None:
    """All or none. Raises `RefusedError`."""
    done = []
    try:
        if any(before.path.read_bytes() != before.content for before, _ in files):
            raise RefusedError(text("fix_file_changed"))
        for before, after in files:
            swap(before.path, after.content)
            done.append(before)
    except OSError as error:
        for before in done:
            swap(before.path, before.content)
        raise RefusedError(text("fix_unwritable", cause=error.strerror)) from error


def reverse(files: list[Rewritten]) -> list[Rewritten]:
    """What takes them back."""
    return [Rewritten(after, before) for before, after in files]
