"""What the user asked for, as phrases."""

from collections.abc import Iterator, Mapping
import re
from typing import Any, NamedTuple

import probatio

from ..wording import shorten
from .language import is_message

MAX_PHRASES = 10
MAX_PHRASE = 300
MAX_SENTENCE = 1000
_MAX_NAME = 100


def _line(value: object) -> str:
    if not isinstance(value, str):
        raise probatio.Invalid("expected text")
    if not (line := " ".join(value.split())) or len(line) > MAX_PHRASE:
        raise probatio.Invalid(f"expected 1 to {MAX_PHRASE} characters")
    return line


_PHRASES = probatio.All([_line], probatio.Length(min=1, max=MAX_PHRASES))
_SCHEMA = probatio.Schema(
    {
        probatio.Optional("name"): probatio.Any(None, "", _line),
        probatio.Required("conditions"): _PHRASES,
        probatio.Required("actions"): _PHRASES,
    }
)

_VERBS = (
    "activate|alert|arm|brighten|cancel|change|close|deactivate|dim|disable|disarm|dock|enable|let|lock|"
    "lower|make|message|mute|notify|open|pause|play|press|put|raise|reset|resume|run|send|set|show|shut|"
    "skip|start|stop|switch|tell|toggle|turn|unlock|unmute|wait"
)
_COMMAND = re.compile(rf"(?:please )?((?:{_VERBS})\b(?: on\b| off\b)?)", re.IGNORECASE)
# "when the door opens turn on the light" has no comma, but "when I open the door" is one clause.
_UNMARKED_COMMAND = re.compile(
    rf"(?<!\bI)(?<!\bwe)(?<!\byou)(?<!\bthey)(?<!\bis) "
    rf"(?=(?:{_VERBS})(?: on| off)? (?:the|all|my|me|a)\b|(?:notify|tell) "
    r"|(?:turn|switch) (?:on|off) (?!(?:at|after|before|between|during|for|in|on|or)\b))",
    re.IGNORECASE,
)
_JOINT = re.compile(
    r"""(?P<kept>["“][^"”]*["”]|(?<!\w)'[^']*'(?!\w)|\bbetween .{1,20}? and\b|\d,\d"""
    r"|days?(?:,? and|,)(?= (?:on )?[a-z]+days?\b))"
    r"|\b(?:but )?(?:only )?"
    r"(?P<opens>whenever|when|every time|each time|as soon as|once|if|while|as long as)\b"
    r"|[,;]|\b(?:and|then)\b",
    re.IGNORECASE,
)
_CLOCK = r"(?:\d\d?:\d\d|\d\d? ?[ap]\.?m\b|\d\d? in the|noon|midnight|sunset|sunrise|dusk|dawn|night|dark)"
_TIME = re.compile(
    rf"\b(?:(?:(?:half an|[\w.]+) (?:minutes?|hours?) )?(?:at|after|before|between) {_CLOCK}"
    r"|every \w+|on (?:week|\w+day))",
    re.IGNORECASE,
)
_STATES = ("if", "while", "as long as")


class Request(NamedTuple):
    """The public `raw_config`."""

    name: str
    conditions: list[str]
    actions: list[str]


def from_phrases(raw_config: Mapping[str, Any]) -> Request:
    """Raises `probatio.Invalid`."""
    valid = _SCHEMA(dict(raw_config))
    name = valid.get("name") or shorten(f"{valid['conditions'][0]}: {valid['actions'][0]}", _MAX_NAME)
    return Request(name, valid["conditions"], valid["actions"])


def from_sentence(sentence: str) -> Request:
    """Split "when …, do … and …" or "do … when … if …". No word is dropped but those that join the parts."""
    if len(sentence) > MAX_SENTENCE:
        raise probatio.Invalid(f"the request is longer than {MAX_SENTENCE:,} characters")
    sentence = " ".join(sentence.split()).rstrip(".!")
    events: list[str] = []
    times: list[str] = []
    states: list[str] = []
    actions: list[str] = []
    current = events
    for joint, opens, clause in _clauses(sentence):
        if opens:
            current = states if opens in _STATES else events
        elif _COMMAND.match(clause):
            current = actions
        elif current is actions and is_message(actions[-1]):
            actions[-1] += f"{joint if joint in ',;' else f' {joint}'} {clause}"
            continue
        elif current is actions and not _TIME.match(clause):
            # "turn on the lamp and the fan"
            clause = f"{verb[1]} {clause}" if (verb := _COMMAND.match(actions[-1])) else clause
        if current is not actions and len(parts := _UNMARKED_COMMAND.split(clause, maxsplit=1)) == 2:
            _add(parts[0], current, times)
            current, clause = actions, parts[1]
        _add(clause, current, times)
    conditions = events + states + times if events or not times else times + states
    if not conditions or not actions:
        raise probatio.Invalid(
            "the request must say when and what, as in “when the door opens, turn on the light”"
        )
    name = shorten(sentence[0].upper() + sentence[1:], _MAX_NAME)
    return from_phrases({"name": name, "conditions": conditions, "actions": actions})


def _clauses(sentence: str) -> Iterator[tuple[str, str, str]]:
    """Each clause with what joins it to the last and the word, if any, that opens a condition."""
    start, joint, opens = 0, "", ""
    for found in (*_JOINT.finditer(sentence), None):
        if found and found["kept"]:
            continue
        if clause := sentence[start : found.start() if found else None].strip():
            yield joint, opens, clause
            opens = ""
        if found:
            start, joint, opens = found.end(), found[0], (found["opens"] or opens).lower()


def _add(clause: str, phrases: list[str], times: list[str]) -> None:
    """A time at the end of a clause is a condition of its own, unless it is part of a message."""
    in_message = is_message(clause) and re.search(r"""["“':]\D|\b(that|saying)\b""", clause)
    time = None if in_message else _TIME.search(clause)
    if time is None or (
        time[0].lower().startswith("every") and re.search(r"\b(on|off) $", clause[: time.start()])
    ):
        phrases.append(clause)
    elif re.fullmatch(r"(it is|it's|the time is|)", rest := clause[: time.start()].strip(), re.IGNORECASE):
        times.append(clause)
    else:
        phrases.append(rest)
        times.append(clause[time.start() :])
