"""Builds the command's response: that of the `run` action, with files and lines and without secrets."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from homeassistant.util import dt as dt_util

from ..engine.model.findings import Finding, Report, paragraph
from ..engine.model.messages import text
from ..load.folder.file_positions import FilePosition, locate
from ..load.folder.home import LoadedFolder
from ..load.folder.yaml_files import YamlReader
from ..load.inventory_file import FILE_NAME
from ..render.renderer import Renderer
from . import baseline
from .uncertain_findings import downgrade_if_uncertain

_FROM_INVENTORY = (
    "impossible_state",
    "invalid_action",
    "unknown_action",
    "unknown_attribute",
    "unknown_entity",
    "unknown_target",
)


def build_response(
    args: Namespace, report: Report, loaded: LoadedFolder, reader: YamlReader
) -> dict[str, Any]:
    """Return the data that every output format prints. It also reads or writes the baseline file."""
    findings = [downgrade_if_uncertain(finding, report, loaded) for finding in report.findings]
    findings = list(map(_with_inventory_notice, findings)) if loaded.has_inventory else findings
    findings.sort(key=lambda finding: finding.severity.rank)
    report = replace(report, findings=tuple(findings))
    ignored = {finding.id for finding in findings if not {*finding.ids, finding.type}.isdisjoint(args.ignore)}
    rendered = Renderer(loaded.home, args.language, reader.secrets).report(report)
    extra: dict[str, Any] = {}
    if path := args.write_baseline:
        baseline.write(path, [each for each in rendered.listed(show_notes=False) if each.id not in ignored])
    if path := args.write_baseline or args.baseline:
        file = baseline.Baseline(path)
        covered, extra["stale"] = file.match(rendered.listed(show_notes=False))
        reader.notices += map(file.notice, extra["stale"])
        ignored |= covered
    response = rendered.as_dict(checked_at=dt_util.utcnow(), show_notes=args.show_notes, ignored=ignored)

    for each, shown in zip(rendered.listed(show_notes=args.show_notes), response["findings"], strict=True):
        for location, entry in zip(each.finding.locations, shown["locations"], strict=True):
            source, is_routine = (
                loaded.written(location.source),
                location.source.kind in ("automation", "script"),
            )
            place = locate(source.config, location.path.split("/")) if location.path and is_routine else None
            entry |= _fields(place or source.place)
            if place and source.place and location.routine.blueprint and place.file != source.place.file:
                entry["used_at"] = _fields(source.place)

    # Equal skips can stand on different lines, so they are distinguished by identity.
    places = dict(zip(map(id, loaded.home.skipped), loaded.skip_places, strict=True))
    for skip, entry in zip(report.skipped, response["skipped_details"], strict=True):
        own = loaded.sources.get(skip.entity_id or "")
        entry |= _fields(own.place if own else places.get(id(skip)))
    for skip, entry in zip(report.partly_checked, response["partly_checked"], strict=True):
        entry |= _fields(loaded.sources[skip.entity_id or ""].place)
    return response | extra


def _with_inventory_notice(finding: Finding) -> Finding:
    """Name the inventory in a finding that says what the home lacks, since that file can be out of date."""
    if finding.type not in _FROM_INVENTORY:
        return finding
    return replace(finding, message=(*finding.message, paragraph(text("from_inventory", file=FILE_NAME))))


def with_places(explanation: dict[str, Any], loaded: LoadedFolder) -> dict[str, Any]:
    """Add the file and line to each entry of an entity's explanation, and return the explanation."""
    for entry in (each for part in ("changed_by", "triggers", "read_by") for each in explanation[part]):
        source = loaded.sources.get(entry["entity_id"])
        place = locate(source.config, entry["path"].split("/")) if source and entry["path"] else None
        entry |= _fields(place or (source.place if source else loaded.other_places.get(entry["entity_id"])))
    return explanation


def _fields(place: FilePosition | None) -> dict[str, Any]:
    return place._asdict() if place else {"file": None, "line": None}
