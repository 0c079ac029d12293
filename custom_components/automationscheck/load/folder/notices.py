"""The notices that the command line prints, and the error with which it gives up."""

from typing import NamedTuple

from .file_positions import FilePosition


class Notice(NamedTuple):
    """A message about something that was missing or left out, with its file position."""

    place: FilePosition | None
    text: str


class CannotRunError(Exception):
    """Raised when the command cannot check the configuration at all."""

    def __init__(self, place: FilePosition | None, text: str) -> None:
        super().__init__(text)
        self.notice = Notice(place, text)
