"""Reads and writes the baseline: a file of known findings, so that only new or grown ones fail the check."""

from collections.abc import Sequence
from hashlib import sha256
import json
from pathlib import Path
from typing import Any

import probatio

from ..engine.model.findings import Severity
from ..engine.suppression import Suppression, covering
from ..load.folder.file_positions import FilePosition
from ..load.folder.notices import CannotRunError, Notice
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
    """Write findings to a baseline file, sorted and without lines, times or wording, so that it is stable."""
    entries = sorted(map(_entry, findings), key=lambda entry: entry["id"])
    try:
        text = json.dumps({"version": 1, "findings": entries}, indent=2, ensure_ascii=False)
        path.write_text(f"{text}\n", encoding="utf-8", newline="\n")
    except OSError as error:
        problem = f"the baseline cannot be written: {error.strerror}"
        raise CannotRunError(FilePosition.at(path), problem) from error


def _entry(rendered: RenderedFinding) -> dict[str, Any]:
    finding, suppression = rendered.finding, Suppression.of(rendered.finding)
    redactor = rendered.words.redactor
    entities = [_hashed(each) if redactor.entity(each) else each for each in finding.extent.entities]
    extent = {"entities": entities, "branches": suppression.branches, "subject": suppression.subject}
    return {
        "id": finding.id,
        "type": finding.type,
        "severity": finding.severity.value,
        "automations": {routine.stored_key: rendered.name(routine) for routine in finding.routines},
    } | {key: value for key, value in extent.items() if value}


def _hashed(entity_id: str) -> str:
    return sha256(entity_id.encode()).hexdigest()[:16]


class Baseline:
    """The entries of a baseline file. Each suppresses its finding in the same way as Ignore does."""

    def __init__(self, path: Path) -> None:
        """Read the baseline file, or raise `CannotRunError`."""
        self._place = FilePosition.at(path)
        try:
            entries = _FILE(json.loads(path.read_bytes()))["findings"]
        except OSError as error:
            raise CannotRunError(self._place, f"the baseline cannot be read: {error.strerror}") from error
        except (ValueError, probatio.Invalid) as error:
            raise CannotRunError(self._place, f"this is no baseline of this release: {error}") from error
        self._entries = {_suppression(each): each for each in entries}

    def match(self, findings: Sequence[RenderedFinding]) -> tuple[set[str], list[dict[str, Any]]]:
        """Return the ids of the findings that the baseline covers, and the entries that are now stale."""
        by_hash = {_hashed(each): each for rendered in findings for each in rendered.finding.extent.entities}
        covered, alive = set[str](), set[Suppression]()
        for finding in (rendered.finding for rendered in findings):
            same_type = [each for each in self._entries if each.type == finding.type]
            if used := covering(same_type, finding, by_hash.get):
                covered.add(finding.id)
            alive.update(used or (each for each in same_type if each.is_part_of(finding, by_hash.get)))
        gone = (entry for suppression, entry in self._entries.items() if suppression not in alive)
        stale = [{"id": each["id"], "automations": list(each["automations"].values())} for each in gone]
        return covered, stale

    def notice(self, stale: dict[str, Any]) -> Notice:
        """Return the notice that a baseline entry is no longer found."""
        names = ", ".join(stale["automations"])
        return Notice(self._place, f"stale in the baseline: {stale['id']} ({names}) is no longer found")


def _suppression(entry: dict[str, Any]) -> Suppression:
    return Suppression(
        entry["id"],
        entry["type"],
        entry["severity"].rank,
        entry["subject"],
        tuple((key, key) for key in entry["automations"]),
        tuple((each, each) for each in entry["entities"]),
        tuple(map(tuple, entry["branches"])),
    )
