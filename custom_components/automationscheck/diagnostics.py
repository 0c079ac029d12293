"""Provides diagnostics. They get shared in public, so they give locations and never quote configuration."""

from typing import Any

from homeassistant.core import HomeAssistant

from .coordinator import CheckEntry
from .render.report import RenderedReport


async def async_get_config_entry_diagnostics(hass: HomeAssistant, entry: CheckEntry) -> dict[str, Any]:
    """Return the options and an outline of the latest check."""
    publisher = entry.runtime_data.publisher
    result = {
        "options": dict(entry.options),
        "last_check": publisher.checked_at and publisher.checked_at.isoformat(),
        "last_failure": entry.runtime_data.last_failure,
    }
    if publisher.report is None:
        return result
    return result | await hass.async_add_executor_job(_outline, publisher.report, publisher.ignored.ids)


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
            for finding in (each.finding for each in report.findings)
        ],
        "skipped_details": [{"entity_id": skip.entity_id, "reason": skip.key} for skip in report.skipped],
        "partly_checked": [
            {"entity_id": each.entity_id, "reason": each.key} for each in report.partly_checked
        ],
        "changing_steps": report.changing_steps,
        "unresolved": report.unresolved_steps,
        "unresolved_details": [
            {"entity_id": skip.entity_id, "steps": skip.steps} for skip in report.unresolved
        ],
    }
