"""Keeps secrets out of a running Home Assistant's findings, which every user can read."""

from dataclasses import replace
from pathlib import Path

from homeassistant.exceptions import HomeAssistantError
from homeassistant.util.yaml import SECRET_YAML, load_yaml_dict

from ..engine.model.findings import Finding, Report
from ..engine.model.home import Home
from .redaction import Redactor

# Programs match on entity ids, and a user who can read the sensor can read those anyway.
_IDS = ("entity", "entities")


def without_secrets(report: Report, home: Home, folder: str) -> Report:
    """Hide the values of `secrets.yaml` that automations, scripts or scenes use. This blocks."""
    try:
        secrets = load_yaml_dict(Path(folder, SECRET_YAML))
    except FileNotFoundError, HomeAssistantError:
        return report  # Home Assistant could not have filled any in from it either.
    used, every = Redactor(), Redactor()
    for name, value in secrets.items():
        for redact in (used, every):
            redact.add(f"!secret {name}", value)
    used.narrow_to([home.scenes, *(routine.config for routine in (*home.automations, *home.scripts))])
    return replace(
        report,
        findings=tuple(_hidden(finding, used) for finding in report.findings) if used else report.findings,
        # A rejected automation is not in the home, so any secret may be in the message about it.
        skipped=tuple(replace(skip, reason=every(skip.reason)) for skip in report.skipped),
    )


def _hidden(finding: Finding, redact: Redactor) -> Finding:
    return replace(
        finding,
        message=redact(finding.message),
        fix=redact(finding.fix),
        details={
            key: value if key in _IDS else redact.within(value) for key, value in finding.details.items()
        },
        routes=tuple(
            tuple(
                hop._replace(label=redact(hop.label), value=hop.value and redact(hop.value)) for hop in route
            )
            for route in finding.routes
        ),
    )
