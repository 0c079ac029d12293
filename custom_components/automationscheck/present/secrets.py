"""Hides secret values, each as a whole and before it is put into words."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
import re
from typing import Any

from homeassistant.core import valid_entity_id
from homeassistant.util import dt as dt_util

from ..engine.logic.values import canonical
from ..engine.syntax.jinja import is_template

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
_LITERAL = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w.])\d{3,}""")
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
    """Every text and number."""
    todo = [config]
    while todo:
        if isinstance(item := todo.pop(), dict | list | tuple):
            todo += item.values() if isinstance(item, dict) else item
        elif item is not None and not isinstance(item, bool):
            yield item


def literals(code: str) -> list[str]:
    """The texts and long numbers in a template."""
    return [each.strip("'\"") for each in _LITERAL.findall(code)]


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


def moment(seconds: float) -> Hashable:
    """The form in which to ask about a time of day or a duration."""
    return "seconds", seconds


class Secrets:
    """The secrets of the configuration that one text is about."""

    def __init__(
        self,
        labelled: Sequence[tuple[Any, str]] = (),
        written: Iterable[Any] = (),
        exists: Callable[[str], bool] = lambda _: True,
    ) -> None:
        """No secret went into what stands in `written`, that configuration, or into an id that `exists`."""
        self._exists = exists
        self._labels = {form: label for value, label in reversed(labelled) for form in _forms(value)}
        self._texts = {str(value).strip().casefold(): label for value, label in labelled}
        self._written = set(leaves(list(written))) if labelled else set()

    def __bool__(self) -> bool:
        """Whether there are any."""
        return bool(self._labels)

    def label(self, value: Any) -> str | None:
        """What to show in place of a value that is a secret."""
        if not self._labels or isinstance(value, bool):
            return None
        return self._labels.get(value if isinstance(value, tuple) else canonical(value))

    def text(self, text: str) -> str:
        """A text from the configuration, or one that a template made."""
        if label := self.label(text):
            return label
        if is_template(text):
            return self.code(text, sensitive=is_sensitive(text))
        if not self._texts or text in self._written:
            return without_credentials(text)
        folded = text.casefold()
        if valid_entity_id(text):
            if self._exists(text):
                return text
            folded += " " + folded.replace("_", " ")
        labels = (label for secret, label in self._texts.items() if _contains(folded, secret))
        return next(labels, None) or without_credentials(text)

    def is_in(self, text: str) -> bool:
        """Whether a text has any of them in it."""
        return any(_contains(text.casefold(), secret) for secret in self._texts)

    def code(self, code: str, *, sensitive: bool) -> str:
        """A template, or a text that may quote one. In a `sensitive` one, any constant may be a secret."""

        def shown(literal: re.Match[str]) -> str:
            value = literal[0].strip("'\"")
            return self.label(value) or (HIDDEN if sensitive and not names_something(value) else literal[0])

        return without_credentials(_LITERAL.sub(shown, code))


NO_SECRETS = Secrets()


def _contains(text: str, secret: str) -> bool:
    if secret.isalpha() or len(secret) < DISTINCT:
        return bool(secret) and re.search(rf"(?<!\w){re.escape(secret)}(?!\w)", text) is not None
    return secret in text


def _forms(value: Any) -> Iterator[Hashable]:
    """What reading can make of a value."""
    text = str(value).strip()
    yield canonical(text)
    yield canonical(text.lstrip("0") or "0") if text.isdecimal() else text
    if ":" in text and (time := dt_util.parse_time(text)):
        yield moment(time.hour * 3600 + time.minute * 60 + time.second)
    yield from (entity_id for part in text.split(",") if valid_entity_id(entity_id := part.strip().lower()))
