"""Puts the verified choices together."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from .candidates import Choice, Config
from .rows import Row
from .verify import Match


class Assembly(NamedTuple):
    """An automation, or else why each phrase in the way has no part in one."""

    automation: Config | None
    unmatched: list[tuple[str, str]]


def assemble(name: str, rows: Sequence[Row], match: Match) -> Assembly:
    """One condition phrase becomes the trigger, and the others must all hold at that moment.

    The trigger is the phrase that can be nothing else, such as "at 7:00", or else the first that can be one.
    """
    if open_rows := [row for row in rows if not match[row.serial]]:
        return Assembly(None, [(row.query, "No single candidate clearly fits.") for row in open_rows])
    asked = [row for row in rows if row.kind == "condition"]
    moments = [row for row in asked if not _build(match[row.serial], "condition")]
    if len(moments) > 1:
        reason = f"It cannot be tested as a condition, and “{moments[0].query}” is already the trigger."
        return Assembly(None, [(row.query, reason) for row in moments[1:]])
    first = next((row for row in moments or asked if _build(match[row.serial], "trigger")), None)
    if first is None:
        return Assembly(None, [(asked[0].query, "It can be a condition, but no phrase says when to start.")])
    conditions = []
    for row in asked:
        if row is not first:
            either = _build(match[row.serial], "condition")
            conditions.append(either[0] if len(either) == 1 else {"condition": "or", "conditions": either})
    automation = {
        "alias": name,
        "description": "",
        "triggers": _build(match[first.serial], "trigger"),
        "conditions": conditions,
        "actions": [
            step for row in rows if row.kind == "action" for step in _build(match[row.serial], "action")
        ],
        "mode": "single",
    }
    return Assembly(automation, [])


def _build(choices: Sequence[Choice], form: Literal["trigger", "condition", "action"]) -> list[Config]:
    """Empty unless every choice can take the form."""
    built = [config for choice in choices if (config := choice.build(form))]
    return built if len(built) == len(choices) else []
