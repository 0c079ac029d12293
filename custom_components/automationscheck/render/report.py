"""Holds the rendered result of a whole check."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from ..engine.model.findings import Severity
from ..engine.model.home import Skipped
from ..redaction.patterns import LabelledSecrets
from .finding import RenderedFinding
from .names import DisplayNames


class RenderedSkip(NamedTuple):
    """An automation or script that was not checked, or not in full."""

    name: str
    entity_id: str | None
    link: str | None
    reason: str
    skip: Skipped
    steps: int = 0
    """The number of steps whose target is unknown."""

    @property
    def key(self) -> str:
        """The translation key of the reason, which identifies it without quoting any configuration."""
        return self.skip.reason.key


class RenderSettings(NamedTuple):
    """Everything that a report's wording depends on, apart from its findings."""

    language: str
    scenes: object
    """The home's scenes. While they are the same object, their secrets need no new search."""
    scene_secrets: LabelledSecrets
    secrets_revision: int
    names: DisplayNames

    def is_like(self, other: RenderSettings) -> bool:
        """Whether both settings would render a finding in the same way."""
        alike = self.language == other.language and self.scene_secrets == other.scene_secrets
        return alike and self.secrets_revision == other.secrets_revision and self.names.is_like(other.names)


@dataclass(frozen=True, slots=True)
class RenderedReport:
    """The rendered findings of one check, with what it skipped or could not resolve."""

    language: str
    findings: list[RenderedFinding]
    """The findings, worst first and in a fixed order."""
    checked: int
    skipped: list[RenderedSkip]
    partly_checked: list[RenderedSkip]
    changing_steps: int
    unresolved: list[RenderedSkip]
    settings: RenderSettings
    fixable: frozenset[str]
    """The types of finding that can have fixes."""

    @property
    def unresolved_steps(self) -> int:
        """How many steps have an unknown target."""
        return sum(skip.steps for skip in self.unresolved)

    def find(self, finding_id: str) -> RenderedFinding | None:
        """Return the finding with this id, if there is one."""
        return next((each for each in self.findings if each.id == finding_id), None)

    def listed(self, *, show_notes: bool) -> list[RenderedFinding]:
        """Return the findings to show, with or without notes. Ignored ones are included."""
        return [each for each in self.findings if show_notes or each.finding.severity is not Severity.NOTE]

    def counts(self, ignored: Container[str] = ()) -> dict[str, int]:
        """Count the findings by severity or as ignored, and the routines that were checked and skipped."""
        tally = Counter("ignored" if f.id in ignored else f"{f.finding.severity}s" for f in self.findings)
        findings = {key: tally[key] for key in ("errors", "warnings", "notes", "ignored")}
        return findings | {"checked": self.checked, "skipped": len(self.skipped)}

    def as_dict(
        self, *, checked_at: datetime, show_notes: bool, ignored: Container[str] = ()
    ) -> dict[str, Any]:
        """Return the response of the `run` action."""
        return self.counts(ignored) | {
            "last_check": checked_at.isoformat(),
            "findings": [f.as_dict(ignored=f.id in ignored) for f in self.listed(show_notes=show_notes)],
            "skipped_details": _details(self.skipped, "reason"),
            "partly_checked": _details(self.partly_checked, "reason"),
            "changing_steps": self.changing_steps,
            "unresolved": self.unresolved_steps,
            "unresolved_details": _details(self.unresolved, "steps"),
        }


def _details(skips: list[RenderedSkip], field: str) -> list[dict[str, Any]]:
    return [{key: getattr(skip, key) for key in ("name", "entity_id", field)} for skip in skips]
