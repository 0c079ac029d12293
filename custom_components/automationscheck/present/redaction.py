"""Keeps the values of secrets out of everything that is printed or shown."""

from collections.abc import Iterator
import json
import re
from typing import Any

from homeassistant.util import slugify

# A shorter value is only hidden as a whole word, or `1` would garble every number.
_DISTINCT = 6
_ELLIPSIS = "…"


class Redactor:
    """Replaces a secret's value with the way it was written, such as `!secret alarm_code`."""

    def __init__(self) -> None:
        self._secrets: list[tuple[Any, str]] = []
        self._names: dict[str, str] = {}
        self._pattern: re.Pattern[str] | None = None

    def __bool__(self) -> bool:
        """Whether there is anything to hide."""
        return bool(self._secrets)

    def add(self, written: str, value: Any) -> None:
        """Remember a value that was looked up."""
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                self.add(written, item)
        elif value is not None and not isinstance(value, bool):
            self._secrets.append((value, written))
        self._pattern = None

    def narrow_to(self, config: Any) -> None:
        """Forget secrets that only other integrations use: a user name `home` must not hide that word."""
        used = {str(leaf) for leaf in leaves(config)}
        self._secrets = [(value, written) for value, written in self._secrets if str(value) in used]
        self._pattern = None

    def __call__(self, text: str) -> str:
        """The text with no secret in it."""
        if self._pattern is None:
            self._names = {
                form.lower(): written for value, written in self._secrets for form in _forms(value) if form
            }
            forms = sorted(self._names, key=len, reverse=True)
            self._pattern = re.compile("|".join(map(_expression, forms)) or "(?!)", re.IGNORECASE)
        *cut_off, rest = text.split(_ELLIPSIS)
        text = _ELLIPSIS.join([*map(self._without_beginning, cut_off), rest])
        return self._pattern.sub(lambda match: self._names.get(match[0].lower(), "!secret"), text)

    def _without_beginning(self, text: str) -> str:
        """Messages cut long values short, which leaves the beginning of a secret at the end of this text."""
        for length in range(min(len(text), max(map(len, self._names), default=0)), 2, -1):
            for form, written in self._names.items():
                if text[-length:].lower() == form[:length]:
                    return text[:-length] + written
        return text

    def within(self, value: Any) -> Any:
        """A copy of JSON data with no secret in its texts and numbers."""
        if isinstance(value, dict):
            return {key: self.within(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.within(item) for item in value]
        if value is None or isinstance(value, bool):
            return value
        hidden = self(str(value))
        return value if hidden == str(value) else hidden


def leaves(value: Any, *, outside: tuple[str, ...] = ()) -> Iterator[Any]:
    """Every scalar and mapping key, except what is under the keys in `outside`."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            pending += [pair for pair in item.items() if pair[0] not in outside]
        elif isinstance(item, list | tuple):
            pending += item
        else:
            yield item


def _forms(value: Any) -> set[str]:
    """The spellings that a value can take on its way into a message."""
    text = str(value).strip()
    forms = {text, repr(text)[1:-1], json.dumps(text)[1:-1], " ".join(text.split())}
    forms.update(line.strip() for line in text.splitlines() if len(line.strip()) >= _DISTINCT)
    if any(character.isalpha() for character in text):
        forms.add(slugify(text))
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        forms |= {f"{float(text):g}", str(float(text))}
    if time := re.fullmatch(r"(\d?\d):(\d\d)(:\d\d)?", text):
        forms |= {f"{time[1]:0>2}:{time[2]}{seconds}" for seconds in ("", time[3] or ":00")}
    return forms


def _expression(form: str) -> str:
    escaped = re.escape(form)
    return escaped if len(form) >= _DISTINCT else rf"(?<![^\W_]){escaped}(?![^\W_])"
