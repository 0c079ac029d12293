"""What findings say, as data: a key of the catalogue, and arguments whose type tells how to show them.

Beside the types here, an argument can be a `Routine`, a `Firing`, an `Effect`, `Signal` or `Step`, a
`Clause`, a `Location`, a `Var`, a count as an `int`, or as a `str` something that the user wrote.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ..logic.formulas import Formula, Var

type Argument = Any

LISTED = 6


class Text(NamedTuple):
    """A text of the catalogue, with what fills its placeholders."""

    key: str
    arguments: tuple[tuple[str, Argument], ...] = ()


def text(key: str, /, **arguments: Argument) -> Text:
    """The way to make a `Text`."""
    return Text(key, tuple(arguments.items()))


def quoted(written: Argument) -> Text:
    """In quotation marks."""
    return text("quoted", text=written)


@dataclass(frozen=True, slots=True)
class Listing:
    """Such as "a, b and 398 more". Items that read the same are said once."""

    items: tuple[Argument, ...]
    joint: Literal["and", "or", "nor", "comma", "arrow", "space"]
    most: int


def listing(items: Iterable[Argument], joint: Any = "and", most: int = LISTED) -> Listing:
    """The way to make a `Listing`."""
    return Listing(tuple(items), joint, most)


@dataclass(slots=True, unsafe_hash=True)
class NamedTarget:
    """An entity, or with the key of a target an area, device, floor or label."""

    id: str
    key: str = "entity_id"


@dataclass(frozen=True, slots=True)
class Value:
    """A value of a state or attribute, which decides its words and unit."""

    var: Var
    value: Any
    spelt: bool = False
    """Whether to add how it is written in YAML and templates, where that differs."""
    bound: bool = False
    """Whether it is the edge of a range, and so a measurement."""


@dataclass(frozen=True, slots=True)
class AttributeName:
    """The name of a variable's attribute."""

    var: Var


@dataclass(frozen=True, slots=True)
class HaTerm:
    """A type of trigger or condition, which Home Assistant may have a name for."""

    role: Literal["trigger", "condition"]
    kind: str


@dataclass(frozen=True, slots=True)
class Requirement:
    """What a formula asks for, in an automation whose triggers have these ids and firings."""

    formula: Formula
    triggers: tuple[tuple[str, bool, int], ...] = ()


@dataclass(frozen=True, slots=True)
class ValidationMessage:
    """An error message of Home Assistant's, which can quote any part of any value."""

    message: str


@dataclass(frozen=True, slots=True)
class RunError:
    """The error that ended a run: its class, and its text if that is still known."""

    name: str
    message: str


@dataclass(frozen=True, slots=True)
class Timestamp:
    """A timestamp, said with its date unless that is `today`."""

    timestamp: float
    today: bool = False


@dataclass(frozen=True, slots=True)
class TemplateExcerpt:
    """One line of a template, and of a long line the part round a word."""

    template: str
    line: int = 0
    """Zero for the first that has the word."""
    word: str = ""


@dataclass(frozen=True, slots=True)
class TimeOfDay:
    """A time of day, in seconds since midnight."""

    seconds: float


@dataclass(frozen=True, slots=True)
class Duration:
    """A length of time."""

    seconds: float
