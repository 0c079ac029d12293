"""A finding in the words of a repair. Titles are plain text; descriptions are Markdown."""

from __future__ import annotations

from collections.abc import Sequence
import re
from typing import TYPE_CHECKING
from urllib.parse import quote

if TYPE_CHECKING:
    from ..engine.model.findings import Finding
    from ..engine.model.home import Routine

_MAX_NAME = 80
_MAX_TEXT = 2000
_MAX_LINKS = 8
_MAX_PLACES = 3
_MAX_DEPTH = 8

_MARKUP = re.compile(
    r"""
      [\\`*\[\]<>&|~@#]
    | (?<![^\W_])_ | _(?![^\W_])      # inside a word it is no emphasis, so entity ids stay as they are
    | :(?=//) | (?<=www)\.            # bare addresses would become links
    | ^[-+=:]                         # lists, headings and tables
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERED = re.compile(r"^(\d+)([.)])")
_PARTS = {
    "actions": "action",
    "and": "condition",
    "choose": "option",
    "conditions": "condition",
    "default": "default step",
    "else": "else step",
    "if": "if condition",
    "not": "condition",
    "or": "condition",
    "parallel": "parallel branch",
    "sequence": "step",
    "then": "then step",
    "triggers": "trigger",
    "until": "until condition",
    "wait_for_trigger": "awaited trigger",
    "while": "while condition",
}


def escape(text: str) -> str:
    """Markdown that shows this text as it is, line for line."""
    lines = (_MARKUP.sub(r"\\\g<0>", line.strip()) for line in text.splitlines())
    return "  \n".join(_NUMBERED.sub(r"\1\\\2", line) for line in lines)


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters."""
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def place(path: str) -> str:
    """`actions/0/choose/1/sequence/0` is "action 1, option 2, step 1"."""
    if path == "conditions":
        return path
    words: list[str] = []
    for part in path.split("/"):
        if part.isdecimal() and words:
            words[-1] += f" {int(part) + 1}"
        else:
            words.append(_PARTS.get(part, part.replace("_", " ")))
    if len(words) > _MAX_DEPTH:
        words[_MAX_DEPTH // 2 : -_MAX_DEPTH // 2] = ["…"]
    return ", ".join(words)


def editor_url(routine: Routine) -> str:
    """An automation without an id can be shown but not edited."""
    domain = routine.entity_id.partition(".")[0]
    if routine.config_id is None:
        return f"/config/{domain}/show/{routine.entity_id}"
    return f"/config/{domain}/edit/{quote(routine.config_id, safe='')}"


def placeholders(finding: Finding) -> dict[str, str]:
    """What every repair's title and description are filled with."""
    return {
        "prefix": "Note: " if finding.severity == "note" else "",
        "names": _names(finding.routines),
        "message": escape(shorten(finding.message, _MAX_TEXT)),
        "fix": escape(shorten(finding.fix, _MAX_TEXT)),
        "where": _where(finding),
    }


def _name(routine: Routine) -> str:
    return shorten(" ".join(routine.name.split()), _MAX_NAME) or routine.entity_id


def _names(routines: Sequence[Routine]) -> str:
    names = [f"“{_name(routine)}”" for routine in routines[:2]]
    if len(routines) > 2:
        return f"{', '.join(names)} and {len(routines) - 2:,} more"
    return " and ".join(names)


def paths_by_routine(finding: Finding) -> dict[Routine, list[str]]:
    """Each automation and script that takes part, with its triggers, conditions and steps that do."""
    paths: dict[Routine, dict[str, None]] = {routine: {} for routine in finding.routines}
    for routine, path in finding.locations:
        paths.setdefault(routine, {})[path] = None
    return {routine: [path for path in own if path] for routine, own in paths.items()}


def _where(finding: Finding) -> str:
    paths = paths_by_routine(finding)
    lines = [_line(routine, paths[routine]) for routine in list(paths)[:_MAX_LINKS]]
    if len(paths) > _MAX_LINKS:
        lines.append(f"- and {len(paths) - _MAX_LINKS:,} more")
    return "\n".join(lines)


def _line(routine: Routine, paths: list[str]) -> str:
    line = f"- [{escape(_name(routine))}]({editor_url(routine)})"
    if routine.entity_id.startswith("script."):
        line += " (script)"
    if routine.blueprint:
        line += f", in its blueprint {escape(shorten(routine.blueprint, _MAX_NAME))}"
    places = [escape(place(path)) for path in paths[:_MAX_PLACES]]
    if len(paths) > _MAX_PLACES:
        places.append(f"and {len(paths) - _MAX_PLACES:,} more")
    return f"{line}: {'; '.join(places)}" if places else line
