"""Defines the messages of findings as data: a translation key, and typed arguments to render.

Beside the types here, an argument can be a `Routine`, a `Firing`, an `Effect`, `Signal` or `Step`,
`WrittenConditions`, a `Location`, a `Var`, a count as an `int`, or as a `str` something that the user wrote.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ..logic.formulas import Formula, Var

type Argument = Any

LISTED = 6


class Text(NamedTuple):
    """A translatable message: its translation key, and the arguments for its placeholders."""

    key: str
    arguments: tuple[tuple[str, Argument], ...] = ()


def text(key: str, /, **arguments: Argument) -> Text:
    """Build a `Text` from a translation key and the values of its placeholders."""
    return Text(key, tuple(arguments.items()))


def quoted(written: Argument) -> Text:
    """Return a text that shows the argument in quotation marks."""
    return text("quoted", text=written)


@dataclass(frozen=True, slots=True)
class Listing:
    """A list that is rendered like "a, b and 398 more". Items that read the same are shown once."""

    items: tuple[Argument, ...]
    joint: Literal["and", "or", "nor", "comma", "arrow", "space"]
    most: int


def listing(items: Iterable[Argument], joint: Any = "and", most: int = LISTED) -> Listing:
    """Build a `Listing` that joins items with `joint` and shows at most `most` of them."""
    return Listing(tuple(items), joint, most)


@dataclass(slots=True, unsafe_hash=True)
class NamedTarget:
    """An entity, area, device, floor or label, to be shown by its name. `key` says which kind it is."""

    id: str
    key: str = "entity_id"


@dataclass(frozen=True, slots=True)
class Value:
    """A value to show in a message, with the variable that decides its translation and unit."""

    var: Var
    value: Any
    spelt: bool = False
    """Whether to add how the value is written in YAML and templates, where that differs."""
    bound: bool = False
    """Whether the value is the bound of a range, and therefore a measurement."""


@dataclass(frozen=True, slots=True)
class AttributeName:
    """A message argument that shows the name of a variable's attribute."""

    var: Var


@dataclass(frozen=True, slots=True)
class HaTerm:
    """A trigger or condition type, to be shown by Home Assistant's name for it if there is one."""

    role: Literal["trigger", "condition"]
    kind: str


@dataclass(frozen=True, slots=True)
class Requirement:
    """A formula to be described in words. `triggers` lets it name the triggers that it tests for."""

    formula: Formula
    triggers: tuple[tuple[str, bool, int], ...] = ()


@dataclass(frozen=True, slots=True)
class ValidationMessage:
    """An error message from Home Assistant, which can quote any part of any value."""

    message: str


@dataclass(frozen=True, slots=True)
class RunError:
    """The error that ended a run: its class, and its text if that is still known."""

    name: str
    message: str


@dataclass(frozen=True, slots=True)
class Timestamp:
    """A point in time, shown with its date unless `today` is set."""

    timestamp: float
    today: bool = False


@dataclass(frozen=True, slots=True)
class TemplateExcerpt:
    """One line of a template to quote. A long line is cut to the part around `word`."""

    template: str
    line: int = 0
    """The line number, or 0 for the first line that contains `word`."""
    word: str = ""


@dataclass(frozen=True, slots=True)
class TimeOfDay:
    """A time of day, in seconds since midnight."""

    seconds: float


@dataclass(frozen=True, slots=True)
class Duration:
    """A length of time to show in a message, in seconds."""

    seconds: float
