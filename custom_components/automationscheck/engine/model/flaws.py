"""What reading notices to be wrong in a single place. The checks decide whether a run can get there."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..logic.formulas import TRUE, Formula
from .facts import Fact
from .findings import Severity
from .messages import Argument, Text


@dataclass(slots=True, eq=False)
class Flaw:
    """Never changed once it is recorded."""

    type: str
    """Of its finding."""
    subject: str
    """The template, name or id that tells it from others of its type."""
    reason: Text
    severity: Severity = Severity.ERROR
    """If it happens every time that its place is reached."""
    advice: Text | None = None
    details: Mapping[str, Argument] = field(default_factory=dict)
    excerpt: Argument = None
    """The part of a template that holds it."""
    values: tuple[Any, ...] = ()
    """The constants that bring it about. They tell whether a blueprint's input does."""
    inside: Formula = TRUE
    """When its template gets as far as the faulty part."""
    when: Formula = TRUE
    """When that part goes wrong."""
    only_if_certain: bool = False
    """Whether it is a mere note unless some trigger always brings it about."""
    fragile: bool = False
    """Whether it can come from one use of a blueprint or script that has others too."""
    fact: Fact | None = None
    """What a fix needs to know of it."""
