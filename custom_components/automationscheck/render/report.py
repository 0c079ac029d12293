"""A whole check in words."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from ..engine.model.findings import Severity
from ..redaction.patterns import Labelled
from .finding import RenderedFinding
from .names import DisplayNames


class RenderedSkip(NamedTuple):
    """An automation or script that was not checked, or not in full."""

    name: str
    entity_id: str | None
    link: str | None
    reason: str
    key: str
    """Of the reason's text, which says it without quoting anything."""
    steps: int = 0
    """How many have an unknown target."""


class RenderSettings(NamedTuple):
    """All that a report's words depend on, beside its findings."""

    language: str
    scene_secrets: Labelled
    names: DisplayNames

    def is_like(self, other: RenderSettings) -> bool:
        """Whether both would word a finding in the same way."""
        return (
            self.language == other.language
            and self.scene_secrets == other.scene_secrets
            and self.names.vocabulary == other.names.vocabulary
        )


@dataclass(frozen=True, slots=True)
class RenderedReport:
    """One check."""

    language: str
    findings: list[RenderedFinding]
    """Worst first, in a fixed order."""
    checked: int
    skipped: list[RenderedSkip]
    partly_checked: list[RenderedSkip]
    changing_steps: int
    unresolved: list[RenderedSkip]
    voice: RenderSettings
    fixable: frozenset[str]
    """The types of finding that can have fixes."""

    @property
    def unresolved_steps(self) -> int:
        """How many steps have an unknown target."""
        return sum(gap.steps for gap in self.unresolved)

    def find(self, finding_id: str) -> RenderedFinding | None:
        """The finding with this id, if there is one."""
        return next((told for told in self.findings if told.id == finding_id), None)

    def listed(self, *, show_notes: bool) -> list[RenderedFinding]:
        """The findings that a user asked to see, ignored ones included."""
        return [told for told in self.findings if show_notes or told.finding.severity is not Severity.NOTE]

    def counts(self, ignored: Container[str] = ()) -> dict[str, int]:
        """An ignored finding counts under `ignored` alone."""
        tally = Counter("ignored" if f.id in ignored else f"{f.finding.severity}s" for f in self.findings)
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
            "skipped_details": _reasons(self.skipped),
            "partly_checked": _reasons(self.partly_checked),
            "changing_steps": self.changing_steps,
            "unresolved": self.unresolved_steps,
            "unresolved_details": [
                {"name": gap.name, "entity_id": gap.entity_id, "steps": gap.steps} for gap in self.unresolved
            ],
        }


def _reasons(gaps: list[RenderedSkip]) -> list[dict[str, Any]]:
    return [{"name": gap.name, "entity_id": gap.entity_id, "reason": gap.reason} for gap in gaps]
