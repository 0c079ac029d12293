"""Tells the values that a template may have calculated from a secret from those that the user wrote.

No list of calculations can be complete. So where a template can read a secret, a value counts as
calculated unless the configuration spells it out.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
import re
from typing import Any

from ..engine.config.jinja import has_template
from ..engine.config.keys import DATA_KEYS, LABEL_KEYS
from ..engine.config.walk import walk

_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
# Closing, opening and switching give these without any being written.
_IMPLIED = (0.0, 1.0, 100.0)
_NEVER_READ = (*LABEL_KEYS, "id", "webhook_id")


class WrittenValues:
    """The words and numbers that stand in some automations and scripts, apart from their secrets."""

    def __init__(self, configs: Sequence[Any], is_secret: Callable[[Any], object]) -> None:
        self._configs, self._is_secret = configs, is_secret

    @cached_property
    def _readable_secrets(self) -> list[Any]:
        """Those that a template could read. An action's data reaches one only in a script that it calls."""
        if not has_template(list(self._configs)):
            return []
        return [
            part
            for config in self._configs
            for path, value in walk(config)
            if path and (len(self._configs) > 1 or "variables" in path or set(DATA_KEYS).isdisjoint(path))
            for part in (value, *(value if isinstance(value, dict) else ()))
            if not isinstance(part, dict | list)
            and self._is_secret(part)
            and (path[-1] not in _NEVER_READ or "variables" in path)
        ]

    @cached_property
    def _text(self) -> str:
        parts = (part for path, value in walk(list(self._configs)) for part in (*path[-1:], value))
        return " ".join(
            str(each) for each in parts if not isinstance(each, dict | list) and not self._is_secret(each)
        )

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(self._text.casefold()))

    @cached_property
    def _numbers(self) -> set[float]:
        return {*_IMPLIED, *map(float, _NUMBER.findall(self._text))}

    def lacks_text(self, text: str) -> bool:
        """Whether a text may be calculated from a secret."""
        return bool(self._readable_secrets) and not self._words.issuperset(_WORD.findall(text.casefold()))

    def lacks_number(self, *spellings: float) -> bool:
        """Whether a number may be. A brightness has two spellings, since it can be written in percent."""
        return bool(self._readable_secrets) and self._numbers.isdisjoint(map(abs, spellings))

    def lacks_seconds(self, seconds: float) -> bool:
        """Whether a time of day or a duration may be. Only a secret with a digit is taken to give one."""
        if not any(_NUMBER.search(str(each)) for each in self._readable_secrets):
            return False
        parts = (seconds // 3600, seconds // 60 % 60, seconds % 60)
        return self.lacks_number(seconds, seconds / 60, seconds / 3600) and not self._numbers.issuperset(
            parts
        )
