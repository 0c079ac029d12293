"""Builds an automation from the candidates that were chosen for a request's phrases."""

from collections.abc import Sequence
import re
from typing import NamedTuple

from ..render.rich_text import shorten
from .candidates.model import MAX_TEXT, ChosenCandidate, Config, FormName, duration
from .candidates.ranking import CandidateList
from .match.verify import Match
from .parse.phrases import tokens


class AssembledDraft(NamedTuple):
    """The assembled automation, or else the phrases that prevent one, each with the reason."""

    automation: Config | None
    unmatched: list[tuple[str, str]]


def assemble(name: str, rows: Sequence[CandidateList], match: Match, *, built_in: bool) -> AssembledDraft:
    """Build the automation. One condition phrase becomes the trigger, and the others its conditions.

    The trigger is the phrase that can be nothing else, such as "at 7:00", or else the first that can be one.
    """
    if open_rows := [row for row in rows if not match[row.serial]]:
        reason = "The answer chose no candidate for it."
        return AssembledDraft(None, [(row.query, row.no_match if built_in else reason) for row in open_rows])
    condition_rows = [row for row in rows if row.kind == "condition"]
    trigger_only = [row for row in condition_rows if not _build(match[row.serial], "condition")]
    if len(trigger_only) > 1:
        reason = f"It cannot be tested as a condition, and “{trigger_only[0].query}” is already the trigger."
        return AssembledDraft(None, [(row.query, reason) for row in trigger_only[1:]])
    can_trigger = (row for row in trigger_only or condition_rows if _build(match[row.serial], "trigger"))
    if (first := next(can_trigger, None)) is None:
        reason = "It can be a condition, but no phrase says when to start."
        return AssembledDraft(None, [(condition_rows[0].query, reason)])
    conditions = []
    for row in condition_rows:
        if row is not first:
            either = _build(match[row.serial], "condition")
            conditions.append(either[0] if len(either) == 1 else {"condition": "or", "conditions": either})
    actions = [(row.query, match[row.serial][0]) for row in rows if row.kind == "action"]
    # "At 11 pm" alone does not say that the door is unlocked.
    mentioned = [row for row in condition_rows if row is not first and match[row.serial][0].candidate.target]
    if match[first.serial][0].candidate.target or not mentioned:
        mentioned.insert(0, first)
    message = shorten(" ".join(_as_sentence(row.query, match[row.serial][0]) for row in mentioned), MAX_TEXT)
    automation = {
        "alias": name,
        "description": "",
        "triggers": _build(match[first.serial], "trigger"),
        "conditions": conditions,
        "actions": _steps(actions, message),
        # A second trigger starts the time afresh, so that the light does not go out on whoever caused it.
        "mode": "restart" if any(choice.values.get("lasting") for _, choice in actions) else "single",
    }
    return AssembledDraft(automation, [])


def _as_sentence(query: str, choice: ChosenCandidate) -> str:
    """Turn a condition phrase into a sentence for a notification, adding the target's name if missing."""
    text = re.sub(r"(?i)^(when(ever)?|if) ", "", query).rstrip(".")
    text = re.sub(r"(?i)^at |^(?=(after|\S+ \w+ (before|after)) )", "it is ", text)
    if (target := choice.candidate.target) and not set(tokens(target.names[0])) <= set(tokens(text)):
        text += f" ({target.names[0]})"
    # Every template begins with a brace.
    text = "".join(char for char in text.replace("{", "(").replace("}", ")") if char.isprintable())
    return f"{text[:1].upper()}{text[1:]}."


def _steps(actions: Sequence[tuple[str, ChosenCandidate]], message: str) -> list[Config]:
    """Build the action steps. A timed action delays the next only if that is a wait or begins with "then"."""
    steps: list[Config] = []
    lasting: list[ChosenCandidate] = []
    for query, (candidate, values) in actions:
        if candidate.id == "delay" or query.lower().startswith("then "):
            steps += _undo_steps(lasting)
            lasting = []
        choice = ChosenCandidate(candidate, {**values, "message": values.get("message") or message})
        steps += _build([choice], "action")
        if values.get("lasting"):
            lasting.append(choice)
    return steps + _undo_steps(lasting)


def _undo_steps(lasting: Sequence[ChosenCandidate]) -> list[Config]:
    steps: list[Config] = []
    passed = 0.0
    for choice in sorted(lasting, key=lambda choice: float(choice.values["lasting"])):
        if (minutes := float(choice.values["lasting"])) > passed:
            steps.append({"delay": duration(minutes - passed)})
        steps += _build([choice], "undo")
        passed = minutes
    return steps


def _build(choices: Sequence[ChosenCandidate], form: FormName) -> list[Config]:
    """Build the configuration of each choice in this form, or return nothing if any cannot take it."""
    built = [config for choice in choices if (config := choice.build(form))]
    return built if len(built) == len(choices) else []
