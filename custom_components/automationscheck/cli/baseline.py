"""A file of known findings, so that only what is new or has grown fails."""

from collections.abc import Sequence
from hashlib import sha256
import json
from pathlib import Path
from typing import Any

import probatio

from ..engine.model.findings import Severity
from ..engine.suppression import Suppression, covering
from ..load.folder.notices import CannotRunError, FilePosition, Notice
from ..render.finding import RenderedFinding

_ENTRY = probatio.Schema(
    {
        probatio.Required("id"): str,
        probatio.Required("type"): str,
        probatio.Required("severity"): probatio.Coerce(Severity),
        probatio.Required("automations"): {str: str},
        probatio.Optional("entities", default=list): [str],
        probatio.Optional("branches", default=list): [probatio.All([str], probatio.Length(min=2, max=2))],
        probatio.Optional("subject", default=""): str,
    }
)
_FILE = probatio.Schema({probatio.Required("version"): 1, probatio.Required("findings"): [_ENTRY]})


def write(path: Path, findings: Sequence[RenderedFinding]) -> None:
    """In a fixed order, and with no line, time or wording, so that it changes only with the faults."""
    entries = sorted(map(_entry, findings), key=lambda entry: entry["id"])
    try:
        text = json.dumps({"version": 1, "findings": entries}, indent=2, ensure_ascii=False)
        path.write_text(f"{text}\n", encoding="utf-8", newline="\n")
    except OSError as error:
        raise CannotRunError(
            FilePosition.at(path), f"the baseline cannot be written: {error.strerror}"
        ) from error


def _entry(told: RenderedFinding) -> dict[str, Any]:
    finding, coverage = told.finding, Suppression.of(told.finding)
    entities = [
        _hashed(each) if told.words.redactor.entity(each) else each for each in finding.extent.entities
    ]
    extent = {"entities": entities, "branches": coverage.branches, "subject": coverage.subject}
    return {
        "id": finding.id,
        "type": finding.type,
        "severity": finding.severity.value,
        "automations": {routine.stored_key: told.name(routine) for routine in finding.routines},
    } | {key: value for key, value in extent.items() if value}


def _hashed(entity_id: str) -> str:
    return sha256(entity_id.encode()).hexdigest()[:16]


class Baseline:
    """An entry covers its finding as an Ignore does."""

    def __init__(self, path: Path) -> None:
        """Raises `CannotRunError`."""
        self._place = FilePosition.at(path)
        try:
            entries = _FILE(json.loads(path.read_bytes()))["findings"]
        except OSError as error:
            raise CannotRunError(self._place, f"the baseline cannot be read: {error.strerror}") from error
        except (ValueError, probatio.Invalid) as error:
            raise CannotRunError(self._place, f"this is no baseline of this release: {error}") from error
        self._entries = {_coverage(each): each for each in entries}

    def sift(self, findings: Sequence[RenderedFinding]) -> tuple[set[str], list[dict[str, Any]]]:
        """The ids of the findings that it covers, and its entries whose fault is gone."""
        hidden = {_hashed(each): each for told in findings for each in told.finding.extent.entities}
        covered, alive = set[str](), set[Suppression]()
        for finding in (told.finding for told in findings):
            alike = [each for each in self._entries if each.type == finding.type]
            if used := covering(alike, finding, hidden.get):
                covered.add(finding.id)
            alive.update(used or (each for each in alike if each.is_part_of(finding, hidden.get)))
        stale = (entry for coverage, entry in self._entries.items() if coverage not in alive)
        return covered, [
            {"id": each["id"], "automations": list(each["automations"].values())} for each in stale
        ]

    def notice(self, stale: dict[str, Any]) -> Notice:
        """Of one stale entry."""
        names = ", ".join(stale["automations"])
        return Notice(self._place, f"stale in the baseline: {stale['id']} ({names}) is no longer found")


def _coverage(entry: dict[str, Any]) -> Suppression:
    return Suppression(
        entry["id"],
        entry["type"],
        entry["severity"].rank,
        entry["subject"],
        tuple((key, key) for key in entry["automations"]),
        tuple((each, each) for each in entry["entities"]),
        tuple(map(tuple, entry["branches"])),
    )
