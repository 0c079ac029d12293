"""Puts the verified choices together."""

from collections.abc import Sequence
import re
from typing import NamedTuple

from ..render.rich_text import shorten
from .candidates.listing import CandidateList
from .candidates.model import MAX_TEXT, ChosenCandidate, Config, FormName, duration
from .match.verify import Match
from .parse.phrases import tokens


class AssembledDraft(NamedTuple):
    """An automation, or else why each phrase in the way has no part in one."""

    automation: Config | None
    unmatched: list[tuple[str, str]]


def assemble(name: str, rows: Sequence[CandidateList], match: Match, *, built_in: bool) -> AssembledDraft:
    """One condition phrase becomes the trigger, and the others must all hold at that moment.

    The trigger is the phrase that can be nothing else, such as "at 7:00", or else the first that can be one.
    """
    if open_rows := [row for row in rows if not match[row.serial]]:
        return AssembledDraft(
            None,
            [
                (row.query, row.miss if built_in else "The answer chose no candidate for it.")
                for row in open_rows
            ],
        )
    asked = [row for row in rows if row.kind == "condition"]
    moments = [row for row in asked if not _build(match[row.serial], "condition")]
    if len(moments) > 1:
        reason = f"It cannot be tested as a condition, and “{moments[0].query}” is already the trigger."
        return AssembledDraft(None, [(row.query, reason) for row in moments[1:]])
    first = next((row for row in moments or asked if _build(match[row.serial], "trigger")), None)
    if first is None:
        return AssembledDraft(
            None, [(asked[0].query, "It can be a condition, but no phrase says when to start.")]
        )
    conditions = []
    for row in asked:
        if row is not first:
            either = _build(match[row.serial], "condition")
            conditions.append(either[0] if len(either) == 1 else {"condition": "or", "conditions": either})
    actions = [(row.query, match[row.serial][0]) for row in rows if row.kind == "action"]
    # "At 11 pm" alone does not tell that the door is unlocked.
    told = [row for row in asked if row is not first and match[row.serial][0].candidate.thing]
    if match[first.serial][0].candidate.thing or not told:
        told.insert(0, first)
    news = shorten(" ".join(_news(row.query, match[row.serial][0]) for row in told), MAX_TEXT)
    automation = {
        "alias": name,
        "description": "",
        "triggers": _build(match[first.serial], "trigger"),
        "conditions": conditions,
        "actions": _steps(actions, news),
        # A second trigger starts the time afresh, so that the light does not go out on whoever caused it.
        "mode": "restart" if any(choice.values.get("lasting") for _, choice in actions) else "single",
    }
    return AssembledDraft(automation, [])


def _news(query: str, choice: ChosenCandidate) -> str:
    """What happened or holds, in the words of the request, and to what if those leave it open."""
    text = re.sub(r"(?i)^(when(ever)?|if) ", "", query).rstrip(".")
    text = re.sub(r"(?i)^at |^(?=(after|\S+ \w+ (before|after)) )", "it is ", text)
    if (thing := choice.candidate.thing) and not set(tokens(thing.names[0])) <= set(tokens(text)):
        text += f" ({thing.names[0]})"
    # Every template begins with a brace.
    text = "".join(char for char in text.replace("{", "(").replace("}", ")") if char.isprintable())
    return f"{text[:1].upper()}{text[1:]}."


def _steps(actions: Sequence[tuple[str, ChosenCandidate]], news: str) -> list[Config]:
    """An action that lasts a time does not hold up the next, unless that is a wait or begins with "then"."""
    steps: list[Config] = []
    lasting: list[ChosenCandidate] = []
    for query, (candidate, values) in actions:
        if candidate.id == "delay" or query.lower().startswith("then "):
            steps += _endings(lasting)
            lasting = []
        choice = ChosenCandidate(candidate, {**values, "message": values.get("message") or news})
        steps += _build([choice], "action")
        if values.get("lasting"):
            lasting.append(choice)
    return steps + _endings(lasting)


def _endings(lasting: Sequence[ChosenCandidate]) -> list[Config]:
    steps: list[Config] = []
    passed = 0.0
    for choice in sorted(lasting, key=lambda choice: float(choice.values["lasting"])):
        if (minutes := float(choice.values["lasting"])) > passed:
            steps.append({"delay": duration(minutes - passed)})
        steps += _build([choice], "undo")
        passed = minutes
    return steps


def _build(choices: Sequence[ChosenCandidate], form: FormName) -> list[Config]:
    """Empty unless every choice can take the form."""
    built = [config for choice in choices if (config := choice.build(form))]
    return built if len(built) == len(choices) else []
