"""The `run` action's response for a configuration on disk: with files and lines, without secrets."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from homeassistant.util import dt as dt_util

from ..engine.model.findings import Finding, Report, Severity
from .load.folder import Loaded
from .load.yaml_files import Reader
from .load.yaml_values import missing_in
from .places import Place, locate

# These say that something never happens, which any value that is not known could disprove.
_NEVER_TYPES = ("busy_loop", "idle_trigger", "impossible_condition", "impossible_state", "unknown_trigger_id")
_PAYLOAD_KEYS = ("alias", "description", "data", "data_template", "webhook_id")
# Programs match on these, and they hold nothing of the user's.
_OWN_KEYS = ("id", "type", "severity")


def respond(
    report: Report, loaded: Loaded, reader: Reader, *, show_notes: bool, ignore: Collection[str]
) -> dict[str, Any]:
    """What every output format is made from."""
    findings = sorted(
        (_doubted(finding, loaded) for finding in report.findings), key=lambda f: f.severity.rank
    )
    report = replace(report, findings=tuple(findings))
    ignored = {finding.id for finding in findings if finding.id in ignore or finding.type in ignore}
    response = report.as_dict(checked_at=dt_util.utcnow(), show_notes=show_notes, ignored=ignored)

    for finding, shown in zip(report.listed(show_notes=show_notes), response["findings"], strict=True):
        shown |= {key: reader.redact.within(value) for key, value in shown.items() if key not in _OWN_KEYS}
        for location, entry in zip(finding.locations, shown["locations"], strict=True):
            source = loaded.sources[location.routine.entity_id]
            place = locate(source.config, location.path.split("/")) if location.path else None
            entry |= {"path": location.path} | _fields(place or source.place)
            if place and source.place and location.routine.blueprint and place.file != source.place.file:
                entry["used_at"] = _fields(source.place)

    for key in ("skipped_details", "unresolved_details"):
        response[key] = reader.redact.within(response[key])
    # Equal skips can stand on different lines, so they are told apart by identity.
    places = dict(zip(map(id, loaded.home.skipped), loaded.skip_places, strict=True))
    for skip, entry in zip(report.skipped, response["skipped_details"], strict=True):
        own = loaded.sources.get(skip.entity_id or "")
        entry |= _fields(own.place if own else places.get(id(skip)))
    return response


def _fields(place: Place | None) -> dict[str, Any]:
    return place._asdict() if place else {"file": None, "line": None}


def _doubted(finding: Finding, loaded: Loaded) -> Finding:
    """A finding that rests on the stand-in for a missing secret or file is only a note."""
    configs = [loaded.sources[location.routine.entity_id].config for location in finding.locations]
    if finding.type in _NEVER_TYPES:
        missing = missing_in(configs, outside=_PAYLOAD_KEYS)
    elif "!" in (values := f"{finding.details.get('value_a')} {finding.details.get('value_b')}"):
        missing = [written for written in missing_in(configs) if written in values]
    else:
        missing = []
    if not missing:
        return finding
    message = f"{finding.message}\nThis is not certain without {', '.join(missing)}."
    return replace(finding, severity=Severity.NOTE, message=message)
