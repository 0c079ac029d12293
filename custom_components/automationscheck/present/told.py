"""A report in words, with no secret left in it. Every outlet shows this."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from ..engine.model.findings import Finding, Severity
from ..engine.model.home import Routine
from .spans import Passage, Spans, markdown, markdown_passages, plain, plain_passages

REPAIR_PLACES = 8


class Place(NamedTuple):
    """An automation or script that takes part, and where in it."""

    name: str
    entity_id: str
    link: str | None
    blueprint: str | None
    steps: list[str]
    """The first few."""
    more_steps: int
    line: Spans
    """All of the above in one line."""


class Stop(NamedTuple):
    """A hop of a route."""

    kind: str
    name: str
    entity_id: str | None
    value: str
    link: str | None


@dataclass(frozen=True, slots=True)
class Told:
    """One finding."""

    finding: Finding
    names: dict[Routine, str]
    """Of its routines, and of those in its locations."""
    heading: dict[str, str]
    """The placeholders of its title."""
    title: str
    passages: list[Passage]
    advice: Spans
    details: dict[str, Any]
    places: list[Place]
    more_places: int
    further: Spans
    """Counts the places that a repair leaves out."""
    routes: list[list[Stop]]

    @property
    def id(self) -> str:
        """The finding's."""
        return self.finding.id

    @property
    def message(self) -> str:
        """As plain text."""
        return plain_passages(self.passages)

    @property
    def placeholders(self) -> dict[str, str]:
        """Of its repair. The title is plain text, and the description Markdown."""
        where = [place.line for place in self.places[:REPAIR_PLACES]]
        return self.heading | {
            "message": markdown_passages(self.passages),
            "fix": markdown(self.advice),
            "where": "\n".join(f"- {markdown(line)}" for line in (*where, self.further) if line),
        }

    def as_dict(self, *, ignored: bool = False, most: int | None = None) -> dict[str, Any]:
        """The public shape, with at most that many automations and locations."""
        finding = self.finding
        return {
            "id": finding.id,
            "type": finding.type,
            "severity": finding.severity.value,
            "ignored": ignored,
            "automations": [self.names[routine] for routine in finding.routines[:most]],
            "entity_ids": [routine.entity_id for routine in finding.routines[:most]],
            "message": self.message,
            "fix": plain(self.advice),
            "locations": [
                {
                    "script" if routine.is_script else "automation": self.names[routine],
                    "entity_id": routine.entity_id,
                    "path": path,
                }
                for routine, path in finding.locations[:most]
            ],
            **self.details,
        }


class Gap(NamedTuple):
    """An automation or script that was not checked, or not in full."""

    name: str
    entity_id: str | None
    link: str | None
    reason: str
    key: str
    """Of the reason's text, which says it without quoting anything."""
    steps: int = 0
    """How many have an unknown target."""


@dataclass(frozen=True, slots=True)
class ToldReport:
    """One check."""

    language: str
    findings: list[Told]
    """Worst first, in a fixed order."""
    checked: int
    skipped: list[Gap]
    changing_steps: int
    unresolved: list[Gap]

    @property
    def unresolved_steps(self) -> int:
        """How many steps have an unknown target."""
        return sum(gap.steps for gap in self.unresolved)

    def listed(self, *, show_notes: bool) -> list[Told]:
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
            "changing_steps": self.changing_steps,
            "unresolved": self.unresolved_steps,
            "unresolved_details": [
                {"name": gap.name, "entity_id": gap.entity_id, "steps": gap.steps} for gap in self.unresolved
            ],
        }


def _reasons(gaps: list[Gap]) -> list[dict[str, Any]]:
    return [{"name": gap.name, "entity_id": gap.entity_id, "reason": gap.reason} for gap in gaps]
