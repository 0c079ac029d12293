"""The `run` action's response for a configuration on disk: with files and lines, without secrets."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from homeassistant.util import dt as dt_util

from ..engine.model.findings import Report
from ..load.folder.home import LoadedFolder
from ..load.folder.notices import FilePosition, locate
from ..load.folder.yaml_files import YamlReader
from ..render.renderer import Renderer
from . import baseline
from .placeholders import doubted


def respond(
    report: Report,
    loaded: LoadedFolder,
    reader: YamlReader,
    *,
    language: str,
    show_notes: bool,
    ignore: Collection[str],
    known: Path | None = None,
    record: Path | None = None,
) -> dict[str, Any]:
    """What every output format is made from. `known` is a baseline to read, and `record` one to write."""
    findings = sorted(
        (doubted(finding, report, loaded) for finding in report.findings), key=lambda f: f.severity.rank
    )
    report = replace(report, findings=tuple(findings))
    ignored = {finding.id for finding in findings if not {*finding.ids, finding.type}.isdisjoint(ignore)}
    told = Renderer(loaded.home, language, reader.secrets).report(report)
    more: dict[str, Any] = {}
    if record:
        baseline.write(record, [each for each in told.listed(show_notes=False) if each.id not in ignored])
    if path := record or known:
        file = baseline.Baseline(path)
        covered, more["stale"] = file.sift(told.listed(show_notes=False))
        reader.notices += map(file.notice, more["stale"])
        ignored |= covered
    response = told.as_dict(checked_at=dt_util.utcnow(), show_notes=show_notes, ignored=ignored) | more

    for each, shown in zip(told.listed(show_notes=show_notes), response["findings"], strict=True):
        for location, entry in zip(each.finding.locations, shown["locations"], strict=True):
            source = loaded.sources[location.routine.entity_id]
            place = locate(source.config, location.path.split("/")) if location.path else None
            entry |= _fields(place or source.place)
            if place and source.place and location.routine.blueprint and place.file != source.place.file:
                entry["used_at"] = _fields(source.place)

    # Equal skips can stand on different lines, so they are told apart by identity.
    places = dict(zip(map(id, loaded.home.skipped), loaded.skip_places, strict=True))
    for skip, entry in zip(report.skipped, response["skipped_details"], strict=True):
        own = loaded.sources.get(skip.entity_id or "")
        entry |= _fields(own.place if own else places.get(id(skip)))
    for skip, entry in zip(report.partly_checked, response["partly_checked"], strict=True):
        entry |= _fields(loaded.sources[skip.entity_id or ""].place)
    return response


def with_places(explanation: dict[str, Any], loaded: LoadedFolder) -> dict[str, Any]:
    """Each entry gets its file and line."""
    for entry in (each for part in ("changed_by", "triggers", "read_by") for each in explanation[part]):
        source = loaded.sources.get(entry["entity_id"])
        place = locate(source.config, entry["path"].split("/")) if source and entry["path"] else None
        entry |= _fields(place or (source.place if source else None))
    return explanation


def _fields(place: FilePosition | None) -> dict[str, Any]:
    return place._asdict() if place else {"file": None, "line": None}
