"""Validates a `suggest` request, and turns it into condition and action phrases."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import probatio

from ...render.rich_text import shorten
from .sentence import split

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


class SuggestRequest(NamedTuple):
    """A request as a name, condition phrases and action phrases. This is the public `raw_config`."""

    name: str
    conditions: list[str]
    actions: list[str]


def from_phrases(raw_config: Mapping[str, Any]) -> SuggestRequest:
    """Build a request from a `raw_config`, or raise `probatio.Invalid`."""
    valid = _SCHEMA(dict(raw_config))
    name = valid.get("name") or shorten(f"{valid['conditions'][0]}: {valid['actions'][0]}", _MAX_NAME)
    return SuggestRequest(name, valid["conditions"], valid["actions"])


def from_sentence(sentence: str) -> SuggestRequest:
    """Build a request by splitting one sentence into phrases, or raise `probatio.Invalid`."""
    if len(sentence) > MAX_SENTENCE:
        raise probatio.Invalid(f"the request is longer than {MAX_SENTENCE:,} characters")
    sentence = " ".join(sentence.split()).rstrip(".!")
    conditions, actions = split(sentence)
    name = shorten(sentence[0].upper() + sentence[1:], _MAX_NAME)
    return from_phrases({"name": name, "conditions": conditions, "actions": actions})
