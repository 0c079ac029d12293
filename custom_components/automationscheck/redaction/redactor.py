"""Hides secrets in everything that is shown. Each value is redacted whole, before it is rendered."""

from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from functools import cached_property
import re
from typing import Any

from homeassistant.core import valid_entity_id
from homeassistant.util import dt as dt_util

from ..engine.config.jinja import is_template
from ..engine.logic.value_sets import DOWN, canonical, is_number
from ..engine.model.catalog import Catalog
from ..engine.model.home import Home
from ..engine.model.messages import Value
from .calculated_values import WrittenValues
from .codes import codes_in, holds_a_code
from .patterns import (
    HIDDEN,
    LITERAL,
    contains,
    is_sensitive,
    leaves,
    literals,
    names_something,
    without_credentials,
    without_tokens,
)
from .safe_values import NAMES, SafeValues

PUBLIC_PLACEHOLDER = "name"
"""The name of the placeholder for a text that any user may read, unless the text is a secret."""
# A template can calculate these names. All others are written, or are Home Assistant's own.
_CALCULABLE_NAMES = frozenset({"action", "entity", "event", "id", "reference"})
# A guard that a fix adds can use these, though the user wrote none of them.
_GUARD_WORDS = frozenset({*DOWN, "current", "last_triggered", "off", "on"})
_NO_HOME = Home()


class Redactor:
    """Decides what to show in place of each value, for an administrator or, with `for_anyone`, any user."""

    def __init__(
        self,
        secrets: Sequence[tuple[Any, str]] = (),
        configs: Sequence[Any] = (),
        home: Home = _NO_HOME,
        *,
        others: Redactor | None = None,
    ) -> None:
        """`configs` are the automations and scripts that the texts are about, and `secrets` are theirs.

        `others` has the secrets of the rest of the home, which the error of a run could quote.
        """
        self._secrets, self._configs, self._home, self._others = secrets, configs, home, others
        self._labels = {form: label for value, label in reversed(secrets) for form in _forms(value)}
        self._texts = {str(value).strip().casefold(): label for value, label in secrets}
        self._written = WrittenValues(configs, self.label) if secrets else None
        self._safe: SafeValues | None = None

    def for_anyone(self, safe: SafeValues) -> Redactor:
        """Return a redactor for output that any user can read. It also hides what `safe` does not list."""
        public = copy(self)
        public._safe = safe
        return public

    def for_file(self, data: Any) -> Redactor:
        """Return a redactor for quoting a whole file, which also hides the codes of its other automations."""
        redactor = Redactor([*self._secrets, *codes_in(data, self._home)], [data], self._home)
        redactor._written = None  # A file holds nothing calculated.
        return redactor

    def label(self, value: Any) -> str | None:
        """Return the text to show in place of a secret value, or None if the value is not a secret."""
        if not self._labels or isinstance(value, bool):
            return None
        return self._labels.get(value if isinstance(value, tuple) else canonical(value))

    def name(self, name: str) -> str:
        """Return a routine's name or entity id, or its label if that is a secret."""
        return self.label(name) or name

    def entity(self, entity_id: str) -> str | None:
        """Return the text to show in place of an entity or area id, or None if the id can be shown."""
        shown = self._without_secrets(entity_id, "entity") if self._labels else entity_id
        return None if shown == entity_id else shown

    def text(self, text: str, placeholder: str = "") -> str:
        """Redact a text from the configuration or a template, which fills this placeholder of a message."""
        if self._safe is None or self.label(text):
            return self._without_secrets(text, placeholder)
        if is_template(text):
            return self._safe.template(text, lambda part: self.code(part, sensitive=is_sensitive(text)))
        shown = self._without_secrets(text, placeholder)
        is_label = shown in self._texts.values()
        return shown if is_label or self._safe.has_text(text, placeholder) else HIDDEN

    def _without_secrets(self, text: str, placeholder: str) -> str:
        if label := self.label(text):
            return label
        if is_template(text):
            return self.code(text, sensitive=is_sensitive(text))
        if self._texts and text not in self._written_texts and not self._exists(text):
            folded = text.casefold()
            folded += " " + folded.replace("_", " ") if valid_entity_id(text) else ""
            if label := next((label for each, label in self._texts.items() if contains(folded, each)), None):
                return label
            calculable = placeholder not in NAMES or placeholder in _CALCULABLE_NAMES
            if calculable and self._written and self._written.lacks_text(text):
                return HIDDEN
        return without_credentials(text)

    @cached_property
    def _written_texts(self) -> set[Any]:
        return set(leaves(list(self._configs)))

    def _exists(self, name: str) -> bool:
        home = self._home
        return name in home.entities or name in home.inventory.actions or name in self._other_names

    @cached_property
    def _other_names(self) -> set[str]:
        routines = (*self._home.automations, *self._home.scripts)
        names = {item for _, item in self._home.names}
        return names | {each for routine in routines for each in (routine.name, routine.entity_id)}

    def value(self, given: Value, *spellings: float, is_known: bool = False) -> str | None:
        """Return the text to show in place of a state or attribute value, or None if it can be shown.

        `spellings` are the number in other units, and `is_known` says that Home Assistant has a word for it.
        """
        var, value = given.var, given.value
        if label := next(filter(None, map(self.label, (value, *spellings))), None):
            return label
        if is_sensitive(var.attribute) if var.attribute else holds_a_code(self._home, var.entity):
            return HIDDEN
        if is_known or value is None or value in DOWN:
            return None
        if is_number(number := canonical(value)):
            if self._written and self._written.lacks_number(number, *spellings):
                return HIDDEN
        elif value not in (Catalog(self._home).states(var.entity) or ()):
            shown = self._without_secrets(str(value), "") if isinstance(value, str) else value
            if shown != value:
                return str(shown) if self._safe is None or shown in self._texts.values() else HIDDEN
        return HIDDEN if self._safe and not self._safe.has_value(given) else None

    def seconds(self, seconds: float, *, time_of_day: bool = False) -> str | None:
        """Return the text to show in place of a duration or a time of day, or None if it can be shown."""
        if label := self.label(("seconds", seconds)) or (None if time_of_day else self.label(seconds)):
            return label
        return HIDDEN if self._written and self._written.lacks_seconds(seconds) else None

    def code(self, code: str, *, sensitive: bool) -> str:
        """Redact a template, or a text that quotes one. If `sensitive`, any constant may be a secret."""

        def shown(literal: re.Match[str]) -> str:
            value = literal[0].strip("'\"")
            return self.label(value) or (HIDDEN if sensitive and not names_something(value) else literal[0])

        return without_credentials(LITERAL.sub(shown, code))

    def holds_a_code(self, entity_id: str) -> bool:
        """Whether every state of this entity is hidden."""
        return holds_a_code(self._home, entity_id)

    def complaint(self, message: str) -> str | None:
        """Redact a validation error, which can quote any part of any value. Return None to withhold it."""
        if self._labels or self._safe:
            return None
        return self.code(message, sensitive=is_template(message) and is_sensitive(message))

    def run_error(self, message: str) -> str | None:
        """Redact a run's error, which can quote values from outside the configuration. None withholds it."""
        shown, others = without_tokens(message), self._others._texts if self._others else ()
        quotes_one = any(contains(message.casefold(), each) for each in others)
        return None if self._labels or self._safe or is_sensitive(shown) or quotes_one else shown or None

    def run_data(self, value: Any, key: Hashable = "") -> Any:
        """Redact the data that a run has produced, which can hold a secret from anywhere in the home."""
        if isinstance(value, dict):
            is_inside = is_sensitive(key)
            return {
                self.run_data(name): self.run_data(each, key if is_inside else name)
                for name, each in value.items()
            }
        if isinstance(value, list):
            return [self.run_data(each, key) for each in value]
        if value is None or isinstance(value, bool):
            return value
        if label := self.label(value) or (HIDDEN if is_sensitive(key) else None):
            return label
        if self._others and value not in self._written_texts and not self._exists(value):
            folded, texts = str(value).casefold(), self._others._texts
            if label := next((label for each, label in texts.items() if contains(folded, each)), None):
                return label
        if isinstance(value, str):
            return self._without_secrets(value, "")
        return HIDDEN if self._written and self._written.lacks_number(value) else value

    def notice(self, notice: str) -> str:
        """Replace the secrets in a command line notice, which quotes YAML and Home Assistant errors."""
        for secret, label in sorted(self._texts.items(), key=lambda each: -len(each[0])):
            if secret:
                pattern = rf"(?<!\w){re.escape(secret)}(?!\w)"
                notice = re.sub(pattern, label.replace("\\", ""), notice, flags=re.IGNORECASE)
        return notice

    def would_reveal(self, constant: Any) -> bool:
        """Whether writing this constant into a file would spell out a secret, or what follows from one."""
        if is_template(constant):
            return bool(self.label(constant)) or any(map(self.would_reveal, literals(constant)))
        if is_number(number := canonical(constant)):
            return bool(self.label(number) or (self._written and self._written.lacks_number(number)))
        if (time := dt_util.parse_time(str(constant))) and ":" in str(constant):
            return bool(self.seconds(time.hour * 3600 + time.minute * 60 + time.second, time_of_day=True))
        text = str(constant)
        if text in _GUARD_WORDS:
            return bool(self.label(text))
        return self._without_secrets(text, "") != without_credentials(text)


def _forms(value: Any) -> Iterator[Hashable]:
    """Yield the forms that a secret can take once parsed: a number, a time of day or entity ids."""
    text = str(value).strip()
    yield canonical(text)
    yield canonical(text.lstrip("0") or "0") if text.isdecimal() else text
    if ":" in text and (time := dt_util.parse_time(text)):
        yield "seconds", time.hour * 3600 + time.minute * 60 + time.second
    yield from (entity_id for part in text.split(",") if valid_entity_id(entity_id := part.strip().lower()))
