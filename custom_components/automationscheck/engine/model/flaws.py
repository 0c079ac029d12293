"""Defines a flaw: a mistake that reading finds in one place. The checks decide whether runs reach it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..logic.formulas import TRUE, Formula
from .facts import Fact
from .findings import CommonCause, Severity
from .messages import Argument, Text


@dataclass(slots=True, eq=False)
class Flaw:
    """A mistake in one step, condition or template. It is never changed once it is recorded."""

    type: str
    """The type of finding that the flaw becomes."""
    subject: str
    """The template, name or id that distinguishes the flaw from others of its type."""
    reason: Text
    severity: Severity = Severity.ERROR
    """The severity if the flaw happens every time that a run reaches it."""
    advice: Text | None = None
    details: Mapping[str, Argument] = field(default_factory=dict)
    excerpt: Argument = None
    """The part of a template that contains the flaw."""
    values: tuple[Any, ...] = ()
    """The constants that cause the flaw. They show whether a blueprint's input is to blame."""
    inside: Formula = TRUE
    """The condition under which the template evaluates its faulty part."""
    when: Formula = TRUE
    """The condition under which the faulty part goes wrong."""
    only_if_certain: bool = False
    """Whether the flaw is only a note unless some trigger always causes it."""
    fragile: bool = False
    """Whether the flaw can come from just one of several uses of a blueprint or script."""
    cause: CommonCause | None = None
    """What the flaw has in common with others, in any routine, that are to be reported with it."""
    fact: Fact | None = None
    """The fact that a fix needs to know about the flaw."""
