"""Diagnostics are shared in public, so they say where things are and never quote configuration."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from homeassistant.core import HomeAssistant

from .coordinator import CheckEntry

if TYPE_CHECKING:
    from .engine.model.findings import Report

# What follows a colon or a quotation mark can come from the configuration, secrets included.
_QUOTATION = re.compile(r"""[:'"`“].*""", re.DOTALL)


async def async_get_config_entry_diagnostics(hass: HomeAssistant, entry: CheckEntry) -> dict[str, Any]:
    """The options and an outline of the latest check."""
    coordinator = entry.runtime_data
    result = {
        "options": dict(entry.options),
        "last_check": coordinator.checked_at and coordinator.checked_at.isoformat(),
        "last_failure": coordinator.last_failure,
    }
    if coordinator.report is None:
        return result
    return result | await hass.async_add_executor_job(_outline, coordinator.report, coordinator.ignored)


def _outline(report: Report, ignored: frozenset[str]) -> dict[str, Any]:
    return report.counts(ignored) | {
        "findings": [
            {
                "id": finding.id,
                "type": finding.type,
                "severity": finding.severity.value,
                "ignored": finding.id in ignored,
                "entity_ids": [routine.entity_id for routine in finding.routines],
                "locations": [
                    {"entity_id": routine.entity_id, "path": path} for routine, path in finding.locations
                ],
            }
            for finding in report.findings
        ],
        "skipped_details": [
            {"entity_id": skip.entity_id, "reason": _QUOTATION.sub("", skip.reason).strip()}
            for skip in report.skipped
        ],
        "changing_steps": report.changing_steps,
        "unresolved": sum(report.unresolved.values()),
        "unresolved_details": [
            {"entity_id": routine.entity_id, "steps": steps} for routine, steps in report.unresolved.items()
        ],
    }
