"""Says why a file could not be read. The faulty line itself is never shown: it may hold a password."""

from pathlib import Path

from annotatedyaml import SECRET_YAML
import yaml

from .file_positions import FilePosition
from .notices import CannotRunError

# YAML's own messages do not name these, and editors do not show them.
_INVISIBLE = {"\u00a0": "a no-break space", "\u3000": "a wide space", "\t": "a tab"}


def unreadable(path: Path, error: Exception) -> CannotRunError:
    """Turn an error from reading a YAML file into a `CannotRunError` with the file, line and cause."""
    cause = error.__cause__ or error
    if isinstance(cause, OSError):
        return CannotRunError(FilePosition.at(path), f"cannot be read: {cause.strerror}")
    text = path.read_text(encoding="utf-8", errors="replace")
    if isinstance(cause, UnicodeDecodeError):
        place = FilePosition.at(path, _line_at(text, text.find("\ufffd")))
        return CannotRunError(place, "the file is not UTF-8; save it as UTF-8, as Home Assistant needs")

    line, problem = None, str(cause)
    if isinstance(cause, yaml.reader.ReaderError):
        line, problem = _line_at(text, text.find(chr(cause.character))), "a control character is not allowed"
    elif isinstance(cause, yaml.MarkedYAMLError) and (mark := cause.problem_mark or cause.context_mark):
        line = mark.line + 1
        problem = ", ".join(filter(None, (cause.context, cause.problem)))
        if cause.context_mark and cause.context_mark.line != mark.line:
            problem += f" (it starts on line {cause.context_mark.line + 1})"
        problem += _invisible_cause(text, line)
    if path.name == SECRET_YAML:
        problem = "the cause is not shown, as it could quote a secret"
    return CannotRunError(FilePosition.at(path, line), f"invalid YAML: {problem}")


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _invisible_cause(text: str, line: int) -> str:
    """Name an invisible character on this line or the one before, as the parser often fails a line late."""
    for number, content in list(enumerate(text.split("\n"), 1))[max(line - 2, 0) : line]:
        for character, name in _INVISIBLE.items():
            if character in content:
                return f"; line {number} has {name}, where YAML needs ordinary spaces"
    return ""
