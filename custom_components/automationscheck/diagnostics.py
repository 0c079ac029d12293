"""Diagnostics are shared in public, so they say where things are and never quote configuration."""

from typing import Any

from homeassistant.core import HomeAssistant

from .coordinator import CheckEntry
from .render.report import RenderedReport


async def async_get_config_entry_diagnostics(hass: HomeAssistant, entry: CheckEntry) -> dict[str, Any]:
    """The options and an outline of the latest check."""
    coordinator = entry.runtime_data
    result = {
        "options": dict(entry.options),
        "last_check": coordinator.publisher.checked_at and coordinator.publisher.checked_at.isoformat(),
        "last_failure": coordinator.last_failure,
    }
    if coordinator.publisher.report is None:
        return result
    return result | await hass.async_add_executor_job(
        _outline, coordinator.publisher.report, coordinator.publisher.ignored.ids
    )


def _outline(report: RenderedReport, ignored: frozenset[str]) -> dict[str, Any]:
    return report.counts(ignored) | {
        "findings": [
            {
                "id": finding.id,
                "type": finding.type,
                "severity": finding.severity.value,
                "ignored": finding.id in ignored,
                "seen": finding.seen.times if finding.seen else 0,
                "entity_ids": [routine.entity_id for routine in finding.routines],
                "locations": [
                    {"entity_id": routine.entity_id, "path": path} for routine, path in finding.locations
                ],
            }
            for finding in (told.finding for told in report.findings)
        ],
        "skipped_details": [{"entity_id": skip.entity_id, "reason": skip.key} for skip in report.skipped],
        "partly_checked": [{"entity_id": gap.entity_id, "reason": gap.key} for gap in report.partly_checked],
        "changing_steps": report.changing_steps,
        "unresolved": report.unresolved_steps,
        "unresolved_details": [{"entity_id": gap.entity_id, "steps": gap.steps} for gap in report.unresolved],
    }
