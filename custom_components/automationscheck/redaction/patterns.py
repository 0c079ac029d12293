"""Recognises codes, tokens and logins in text, and the names of the keys that hold them."""

from collections.abc import Hashable, Iterator
from datetime import date
from functools import lru_cache
import re
from typing import Any

from homeassistant.core import valid_entity_id

from ..engine.config.walk import walk

HIDDEN = "•••"
"""The text shown in place of a hidden value that has no `!secret` name."""

_SENSITIVE = re.compile(
    r"""(?<![a-z])(
      (access|alarm|api|auth|door|key|lock|pass|pin|refresh|user)?(code|token)
    | pin | password | passwd | pwd | passphrase | secret | api[-_]?key | webhook_id
    | authorization | bearer | credential
    )s?(?![a-z])""",
    re.VERBOSE,
)
_LEAF_TYPES = (str, int, float, date)
_CAMEL_CASE_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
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

type LabelledSecrets = list[tuple[Any, str]]
"""Secret values, each with what to show in its place, such as `!secret alarm_code`."""


@lru_cache(maxsize=512)
def is_sensitive(name: Hashable) -> bool:
    """Whether a key, attribute or template speaks of a code, a password or the like."""
    return bool(_SENSITIVE.search(_CAMEL_CASE_BREAK.sub("_", str(name)).lower()))


def leaves(config: Any) -> Iterator[Any]:
    """Yield every string, number and date in a piece of configuration, without the keys."""
    values = (value for _, value in walk(config))
    return (each for each in values if isinstance(each, _LEAF_TYPES) and not isinstance(each, bool))


def literals(code: str) -> list[str]:
    """Return the string constants and the numbers of three or more digits in a template."""
    return [each.strip("'\"") for each in LITERAL.findall(code)]


def names_something(literal: str) -> bool:
    """Whether a constant is an entity id or a key name such as "code", and so not itself a code."""
    return bool(valid_entity_id(literal) or _SENSITIVE.fullmatch(literal))


def without_tokens(message: str) -> str:
    """Return an error message with everything hidden that could be a token, an address or a path."""
    return _TOKEN.sub(HIDDEN, message)


def without_credentials(written: str) -> str:
    """Return a text with the login and the query values of any URL in it hidden."""
    if "://" not in written:
        return written
    return _CREDENTIALS.sub(lambda match: f"{match['name'] or ''}{HIDDEN}", written)


def contains(text: str, secret: str) -> bool:
    """Whether a secret stands in a text. A word or a short secret counts only as a whole word."""
    if secret.isalpha() or len(secret) < DISTINCT:
        return bool(secret) and re.search(rf"(?<!\w){re.escape(secret)}(?!\w)", text) is not None
    return secret in text
