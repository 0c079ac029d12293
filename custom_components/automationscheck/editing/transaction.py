"""Writes configuration files as a transaction: change them, load them, and restore them on failure."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
import os
from stat import S_IMODE

from atomicwrites import atomic_write  # type: ignore[import-untyped]

from ..engine.model.messages import text
from .yaml.documents import Document, FileChange, RefusedError, content_of

_NEW_FILE_MODE = 0o644


class RollbackError(Exception):
    """Raised when a change did not load and its files could not be restored. The cause is the load error."""


async def async_commit[T](changes: list[FileChange], load: Callable[[], Awaitable[T]]) -> T:
    """Write all the files or none, and return the result of `load`.

    If `load` raises, the files are put back before its error is passed on.
    A file that cannot be written, or that has changed since it was read, raises `RefusedError`.
    """
    await asyncio.to_thread(_write_all, changes)
    try:
        return await load()
    except BaseException as error:
        try:
            await asyncio.to_thread(_write_all, [FileChange(after, before) for before, after in changes])
        except RefusedError:
            raise RollbackError from error
        raise


def _write_all(changes: list[FileChange]) -> None:
    done = []
    try:
        if any(content_of(before.path) != before.content for before, _ in changes):
            raise RefusedError(text("fix_file_changed"))
        for before, after in changes:
            if after.content != before.content:
                _write(after)
                done.append(before)
    except OSError as error:
        try:
            for before in done:
                _write(before)
        except OSError:
            raise RollbackError from error
        raise RefusedError(text("fix_unwritable", cause=error.strerror)) from error


def _write(document: Document) -> None:
    """Replace a file's content, and keep its link, mode and owner."""
    # Writing renames a new file into place, which would replace a link.
    target = document.path.resolve()
    if document.content is None:
        target.unlink(missing_ok=True)
        return
    status = target.stat() if target.exists() else None
    # Home Assistant's own writer would make a private file readable to all.
    with atomic_write(target, mode="wb", overwrite=True) as file:
        if status:
            # Only root may give a file away.
            with suppress(OSError):
                os.fchown(file.fileno(), status.st_uid, status.st_gid)
        os.fchmod(file.fileno(), S_IMODE(status.st_mode) if status else _NEW_FILE_MODE)
        file.write(document.content)
