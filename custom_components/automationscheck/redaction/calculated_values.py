"""Tells the values that a template may have calculated from a secret from those that the user wrote.

No list of calculations can be complete. So where a template can read a secret, a value counts as
calculated unless the configuration spells it out.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
import re
from typing import Any

from ..engine.config.jinja import has_template
from ..engine.config.key_spellings import DATA_KEYS, LABEL_KEYS
from ..engine.config.walk import walk

_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
# Closing, opening and switching give these without any being written.
_IMPLIED = (0.0, 1.0, 100.0)
_NEVER_READ = (*LABEL_KEYS, "id", "webhook_id")


class WrittenValues:
    """Detects values that may be calculated from a secret, because no configuration spells them out."""

    def __init__(self, configs: Sequence[Any], is_secret: Callable[[Any], object]) -> None:
        self._configs, self._is_secret = configs, is_secret

    @cached_property
    def _readable_secrets(self) -> list[Any]:
        """The secrets that a template could read. An action's data reaches one only in a called script."""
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
        single = (each for each in parts if not isinstance(each, dict | list))
        return " ".join(str(each) for each in single if not self._is_secret(each))

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(self._text.casefold()))

    @cached_property
    def _numbers(self) -> set[float]:
        return {*_IMPLIED, *map(float, _NUMBER.findall(self._text))}

    def lacks_text(self, text: str) -> bool:
        """Whether a text has a word that is written nowhere, and so may be calculated from a secret."""
        return bool(self._readable_secrets) and not self._words.issuperset(_WORD.findall(text.casefold()))

    def lacks_number(self, *spellings: float) -> bool:
        """Whether a number may be calculated from a secret. `spellings` has it in each possible unit."""
        return bool(self._readable_secrets) and self._numbers.isdisjoint(map(abs, spellings))

    def lacks_seconds(self, seconds: float) -> bool:
        """Whether a time or duration may be calculated from a secret. Only secrets with a digit count."""
        if not any(_NUMBER.search(str(each)) for each in self._readable_secrets):
            return False
        parts = (seconds // 3600, seconds // 60 % 60, seconds % 60)
        spellings = (seconds, seconds / 60, seconds / 3600)
        return self.lacks_number(*spellings) and not self._numbers.issuperset(parts)
