"""What a code, a token or a login looks like, and what the keys that hold one are called."""

from collections.abc import Hashable, Iterator
from datetime import date
from functools import lru_cache
import re
from typing import Any

from homeassistant.core import valid_entity_id

from ..engine.config.walk import walk

HIDDEN = "•••"
"""Stands for a value that has no `!secret` name."""

_SENSITIVE = re.compile(
    r"""(?<![a-z])(
      (access|alarm|api|auth|door|key|lock|pass|pin|refresh|user)?(code|token)
    | pin | password | passwd | pwd | passphrase | secret | api[-_]?key | webhook_id
    | authorization | bearer | credential
    )s?(?![a-z])""",
    re.VERBOSE,
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
LITERAL = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w.])\d{3,}""")
_TOKEN = re.compile(
    r"""
      \w+://[^\s'"]+ | (?<![\w/])/[^\s'"]+            # addresses and paths
    | (?<==)[^\s'"]+ | (?<=Bearer\s)\S+ | (?<=Basic\s)\S+
    | (?=[\w-]*\d)(?=[\w-]*[A-Z])[\w-]{16,} | [0-9a-f]{16,}
    """,
    re.VERBOSE,
)
_CREDENTIALS = re.compile(r"(?<=://)[^\s/@]+(?=@)|(?<=[?&])(?P<name>\w+=)[^\s&'\"{]+")
# A shorter secret turns up in other text by chance.
DISTINCT = 4

type Labelled = list[tuple[Any, str]]
"""Secret values, each with what to show in its place, such as `!secret alarm_code`."""


@lru_cache(maxsize=512)
def is_sensitive(name: Hashable) -> bool:
    """Whether a key, attribute or template speaks of a code, a password or the like."""
    return bool(_SENSITIVE.search(_HUMP.sub("_", str(name)).lower()))


def leaves(config: Any) -> Iterator[Any]:
    """Every text and number in a piece of configuration, without the keys."""
    values = (value for _, value in walk(config))
    return (
        each for each in values if isinstance(each, str | int | float | date) and not isinstance(each, bool)
    )


def literals(code: str) -> list[str]:
    """The texts and long numbers in a template."""
    return [each.strip("'\"") for each in LITERAL.findall(code)]


def names_something(literal: str) -> bool:
    """An entity or a key, and so no code."""
    return bool(valid_entity_id(literal) or _SENSITIVE.fullmatch(literal))


def without_tokens(message: str) -> str:
    """An error's text, less all that could be one."""
    return _TOKEN.sub(HIDDEN, message)


def without_credentials(written: str) -> str:
    """A piece of configuration, less the login and the query of any address in it."""
    if "://" not in written:
        return written
    return _CREDENTIALS.sub(lambda match: f"{match['name'] or ''}{HIDDEN}", written)


def contains(text: str, secret: str) -> bool:
    """Whether a secret stands in a text. A word or a short secret counts only as a whole word."""
    if secret.isalpha() or len(secret) < DISTINCT:
        return bool(secret) and re.search(rf"(?<!\w){re.escape(secret)}(?!\w)", text) is not None
    return secret in text
