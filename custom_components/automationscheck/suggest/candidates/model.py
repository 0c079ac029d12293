"""Defines candidates, their params and their keywords."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import inf, isfinite
import re
from typing import Any, Literal, NamedTuple

from homeassistant.helpers.template import is_template_string

from ..parse import vocabulary
from ..parse.phrases import FILLER, Words, words
from .targets import Target

MAX_TEXT = 255

type Config = dict[str, Any]
type ParamValues = Mapping[str, Any]
"""The values of the params that have one, converted to what a configuration holds."""
type FormName = Literal["trigger", "condition", "action", "undo"]
"""What a candidate can be built as. `undo` ends an action that was requested only for a time."""
type Form = Callable[[ParamValues], Config | None]


@dataclass(frozen=True)
class Param:
    """A parameter of a candidate, such as a brightness or a time. An empty value leaves it out."""

    id: str
    name: str
    kind: Literal["number", "minutes", "clock", "enum", "text"]
    unit: str = ""
    default: str = ""
    required: bool = False
    low: float = -inf
    high: float = inf
    options: Mapping[str, str] | None = None

    def as_dict(self, value: str | None = None) -> Config:
        """Return the param as public JSON. That has no key for a range, so the name states it."""
        notes = ["HH:MM"] if self.kind == "clock" else []
        if isfinite(self.low) and isfinite(self.high):
            notes.append(f"{self.low:g} to {self.high:g}")
        if self.required and not self.default:
            notes.append("required")
        return {
            "paramId": self.id,
            "paramName": f"{self.name} ({', '.join(notes)})" if notes else self.name,
            "paramUnit": self.unit,
            "value": self.default if value is None else value,
            "paramEnum": None if self.options is None else dict(self.options),
        }

    def convert(self, value: str) -> Any:
        """Convert a text to a configuration value, or raise a ValueError that says what is allowed."""
        if not value:
            if self.required:
                raise ValueError("needs a value")
            return None
        if is_template_string(value):
            raise ValueError("must not hold {{, {% or {#, which Home Assistant would run as a template")
        if self.options is not None:
            if value not in self.options:
                raise ValueError("must be a key of its paramEnum")
            return value
        if self.kind == "clock":
            if not (clock := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:[0-5][0-9])?", value)):
                raise ValueError("must be a time of day as HH:MM")
            return f"{clock[1]:0>2}:{clock[2]}{clock[3] or ':00'}"
        if self.kind == "text":
            if len(value) > MAX_TEXT or not value.isprintable():
                raise ValueError(f"must be one line of at most {MAX_TEXT} characters")
            return value
        if not re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,20})?", value):
            raise ValueError("must be a plain number")
        if not self.low <= (number := float(value)) <= self.high:
            raise ValueError(f"must be from {self.low:g} to {self.high:g}")
        return int(number) if number.is_integer() else number


class Keywords(NamedTuple):
    """The sets of words that select a candidate. A phrase must hold one set; `loose` ones are a fallback."""

    plain: tuple[Words, ...] = ()
    loose: tuple[Words, ...] = ()

    @classmethod
    def of(cls, text: str) -> Keywords:
        """Parse keywords in the notation of `vocabulary.KEYWORDS`, such as "raise | up ~ on"."""
        plain, _, loose = text.removeprefix("=").partition("~")
        return cls(*(tuple(words(way) for way in part.split("|") if way.strip()) for part in (plain, loose)))

    @classmethod
    def for_key(cls, target: Target, key: str) -> Keywords:
        """Return the keywords for a key like `open_cover`: its words less the target's, plus synonyms."""
        keys = (f"{target.device_class}.{key}", f"{target.domain}.{key}", key)
        entry = next((vocabulary.KEYWORDS[name] for name in keys if name in vocabulary.KEYWORDS), "")
        more = cls.of(entry)
        if entry.startswith("="):
            return more
        own = words(key) - words(target.domain)
        own = own - FILLER - target.kinds or own - FILLER or own or words(key)
        return cls((own, *more.plain), more.loose)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A trigger, condition or action that a phrase can mean."""

    id: str
    name: str
    keywords: Keywords
    target: Target | None = None
    params: tuple[Param, ...] = ()
    allows: Words = frozenset()
    """Further words that a phrase for this candidate may contain."""
    by_value: Words | None = None
    """If set, a value alone selects the candidate too, and the phrase may then contain these words."""
    forms: Mapping[FormName, Form] = field(default_factory=dict)

    def as_dict(self, key: str, values: Mapping[str, str] | None = None) -> Config:
        """Return the candidate as public JSON. `key` is `trigger` or `action`."""
        params = [param.as_dict((values or {}).get(param.id)) for param in self.params]
        return {f"{key}Id": self.id, f"{key}Name": self.name, "params": params}


class ChosenCandidate(NamedTuple):
    """A candidate with a value for each param, as text."""

    candidate: Candidate
    values: Mapping[str, str]

    def build(self, form: FormName) -> Config | None:
        """Build the configuration in this form, or return None if the candidate cannot take it."""
        converted = {param.id: param.convert(self.values[param.id]) for param in self.candidate.params}
        make = self.candidate.forms.get(form)
        return make({key: value for key, value in converted.items() if value is not None}) if make else None


def duration(minutes: float) -> dict[str, int]:
    """Convert minutes to the hours, minutes and seconds that the editor writes."""
    whole, seconds = divmod(round(minutes * 60), 60)
    return {"hours": whole // 60, "minutes": whole % 60, "seconds": seconds}


def enum(options: object) -> dict[str, str]:
    """Build a `paramEnum` from an entity's list of options, leaving out any that looks like a template."""
    listed = options if isinstance(options, list | tuple) else ()
    return {option: option.replace("_", " ") for option in map(str, listed) if not is_template_string(option)}
