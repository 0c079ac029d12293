"""Findings as data. Repairs, the sensor, the card and the command line only render them."""

from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from hashlib import sha256
import json
from typing import Any, Literal, NamedTuple

from .home import Routine, Skip
from .location import Location


class Severity(StrEnum):
    """How sure and how bad a finding is, worst first."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"

    @property
    def rank(self) -> int:
        """Zero for the worst."""
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


class Hop(NamedTuple):
    """One stop on the way from a trigger to a result, for drawing."""

    kind: Literal["trigger", "automation", "script", "scene", "group", "entity", "event", "step"]
    label: str
    entity_id: str | None = None
    value: str | None = None


@dataclass(frozen=True)
class Finding:
    """One fault. Its texts are plain and hold users' words unescaped."""

    type: str
    severity: Severity
    routines: tuple[Routine, ...]
    message: str
    fix: str
    locations: tuple[Location, ...]
    subject: str = ""
    """The entity or trigger id that tells it from its automations' other findings of this type."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """The public keys that this type adds."""
    routes: tuple[tuple[Hop, ...], ...] = ()
    """One route for each side of a clash. A cycle is one route whose end leads to its start."""

    @cached_property
    def id(self) -> str:
        """Users' ignored repairs are stored under this, so the recipe can never change."""
        identity = json.dumps([sorted(routine.key for routine in self.routines), self.subject])
        return f"{self.type}_{sha256(identity.encode()).hexdigest()[:16]}"

    def as_dict(self, *, ignored: bool = False) -> dict[str, Any]:
        """The public shape."""
        return {
            "id": self.id,
            "type": self.type,
            "severity": self.severity.value,
            "ignored": ignored,
            "automations": [routine.name for routine in self.routines],
            "entity_ids": [routine.entity_id for routine in self.routines],
            "message": self.message,
            "fix": self.fix,
            "locations": [location.as_dict() for location in self.locations],
            **self.details,
        }


@dataclass(frozen=True)
class Report:
    """The result of one check."""

    findings: tuple[Finding, ...]
    """Worst first, in a fixed order."""
    checked: int
    skipped: tuple[Skip, ...]
    changing_steps: int = 0
    """How many steps that can run change a state."""
    unresolved: Mapping[Routine, int] = field(default_factory=dict)
    """How many of those have a target that could not be worked out."""

    def listed(self, *, show_notes: bool) -> list[Finding]:
        """The findings that a user asked to see, ignored ones included."""
        return [f for f in self.findings if show_notes or f.severity is not Severity.NOTE]

    def counts(self, ignored: Container[str] = ()) -> dict[str, int]:
        """An ignored finding counts under `ignored` alone."""
        tally = Counter("ignored" if f.id in ignored else f"{f.severity}s" for f in self.findings)
        return {key: tally[key] for key in ("errors", "warnings", "notes", "ignored")} | {
            "checked": self.checked,
            "skipped": len(self.skipped),
        }

    def as_dict(
        self, *, checked_at: datetime, show_notes: bool, ignored: Container[str] = ()
    ) -> dict[str, Any]:
        """The response of the `run` action."""
        return self.counts(ignored) | {
            "last_check": checked_at.isoformat(),
            "findings": [f.as_dict(ignored=f.id in ignored) for f in self.listed(show_notes=show_notes)],
            "skipped_details": [
                {"name": skip.name, "entity_id": skip.entity_id, "reason": skip.reason}
                for skip in self.skipped
            ],
            "changing_steps": self.changing_steps,
            "unresolved": sum(self.unresolved.values()),
            "unresolved_details": [
                {"name": routine.name, "entity_id": routine.entity_id, "steps": steps}
                for routine, steps in self.unresolved.items()
            ],
        }
