"""`--diff` and `--fix`."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from pprint import pformat
import sys
from typing import Any

from homeassistant.components.automation.config import PLATFORM_SCHEMA
from homeassistant.components.script.config import SCRIPT_ENTITY_SCHEMA

from ..editing.planning import Fix, FixPlanner
from ..editing.transaction import RollbackError, async_commit
from ..editing.yaml.documents import RefusedError
from ..editing.yaml.rewriting import rewrite
from ..engine.budget import Budget
from ..engine.checker import Checker
from ..engine.edits.operations import edited
from ..engine.fixer import Fixer, with_edits
from ..engine.model.findings import Finding, Severity
from ..engine.model.home import Home
from ..engine.model.messages import text
from ..load.folder import configuration
from ..load.folder.home import LoadedFolder, async_load
from ..load.folder.notices import CannotRunError, FilePosition, Notice
from ..load.folder.storage import StorageFolder, scratch_hass
from ..load.folder.validation import OfflineValidator, RejectedError
from ..load.folder.yaml_files import YamlReader
from ..render.renderer import Renderer
from .placeholders import doubted

# Each round mends one fault of each automation.
_ROUNDS = 50


@dataclass(frozen=True)
class FixOptions:
    """What the arguments ask for."""

    path: Path
    language: str
    include_disabled: bool
    ignore: Collection[str]


class FolderState:
    """A configuration as it is on disk at one moment."""

    def __init__(self, job: FixOptions, reader: YamlReader, loaded: LoadedFolder) -> None:
        self.job, self.reader, self.loaded = job, reader, loaded
        self._fixer = Fixer(Checker(), self.loaded.home, Budget(), include_disabled=job.include_disabled)
        self.report = self._fixer.report
        renderer = Renderer(self.loaded.home, job.language, self.reader.secrets)
        self.words = renderer.words((), {})
        sources = self.loaded.sources
        self.planner = FixPlanner(
            self._fixer, renderer, lambda each: sources[each.entity_id].config, Path.cwd()
        )

    def fixes(self, wanted: Callable[[Finding], bool], *, only_certain: bool = False) -> dict[str, list[Fix]]:
        """By finding id. One that rests on a missing secret gets none."""
        findings = [
            finding
            for finding in self.report.findings
            if wanted(finding)
            and not {*finding.ids, finding.type} & {*self.job.ignore}
            and doubted(finding, self.report, self.loaded) is finding
        ]
        found = {each.id: self.planner.fixes(each, only_certain=only_certain) for each in findings}
        return asyncio.run(self._async_accepted(found)) if any(found.values()) else {}

    async def _async_accepted(self, found: dict[str, list[Fix]]) -> dict[str, list[Fix]]:
        async with scratch_hass(StorageFolder(configuration.find(self.job.path)[1], YamlReader())) as hass:
            validator = OfflineValidator(hass, YamlReader())
            return {
                key: [fix for fix in own if await _async_loads(validator, fix)] for key, own in found.items()
            }


async def _async_loads(validator: OfflineValidator, fix: Fix) -> bool:
    try:
        for routine, edits in fix.proposal.edits.items():
            schema: Any = SCRIPT_ENTITY_SCHEMA if routine.is_script else PLATFORM_SCHEMA
            await validator.async_validate(edited(routine.config, edits), schema)
    except RejectedError:
        return False
    return True


def apply_fixes(folder: FolderState) -> tuple[FolderState, list[Fix], list[Notice]]:
    """Applies the fixes that leave no choice. Returns the folder after that, those, and what was refused."""
    applied: list[Fix] = []
    refused: dict[str, Notice] = {}
    for _ in range(_ROUNDS):
        found = folder.fixes(lambda each: each.severity is not Severity.NOTE, only_certain=True).values()
        certain = [fix for own in found for fix in own if fix.proposal.certain and fix.id not in refused]
        refused |= {fix.id: _refusal(folder, fix, fix.obstacle) for fix in certain if fix.obstacle}
        if not (batch := _apart([fix for fix in certain if not fix.obstacle])):
            break
        # If they fail together, the first is tried alone.
        for fixes in (batch, batch[:1]) if batch[1:] else (batch,):
            try:
                folder = _applied(folder, fixes)
            except RefusedError as error:
                if not fixes[1:]:
                    refused[fixes[0].id] = _refusal(folder, fixes[0], folder.words.plain(error.reason))
            else:
                applied += fixes
                break
    return folder, applied, list(refused.values())


def _apart(fixes: list[Fix]) -> list[Fix]:
    """Each was borne out alone, so no two may touch one automation. A blueprint is not ours to change."""
    taken: set[object] = set()
    chosen = []
    for fix in fixes:
        routines = fix.proposal.edits.keys()
        if taken.isdisjoint(routines) and not any(each.blueprint for each in routines):
            taken |= routines
            chosen.append(fix)
    return chosen


def _applied(folder: FolderState, fixes: list[Fix]) -> FolderState:
    """The files are read again. If more has changed, as through a file that two include, it is undone."""
    planner = folder.planner
    files = rewrite(planner.files, [each for fix in fixes for each in planner.edits(fix.proposal)])
    edits = {routine: own for fix in fixes for routine, own in fix.proposal.edits.items()}
    wanted, job, reader = _configs(with_edits(folder.loaded.home, edits)), folder.job, YamlReader()

    async def read_again() -> LoadedFolder:
        with suppress(CannotRunError):
            if _configs((loaded := await async_load(job.path, reader, job.language)).home) == wanted:
                return loaded
        raise RefusedError(text("fix_used_elsewhere"))

    try:
        return FolderState(job, reader, asyncio.run(async_commit(files, read_again)))
    except RollbackError as error:
        raise CannotRunError(
            FilePosition.at(files[0].before.path), "a fix went wrong and could not be taken back"
        ) from error


def _configs(home: Home) -> list[str]:
    """Equal for two homes with the same automations and scripts, whatever the order of their keys."""
    return sorted(pformat(each.config, width=sys.maxsize) for each in (*home.automations, *home.scripts))


def _refusal(folder: FolderState, fix: Fix, reason: str) -> Notice:
    routine = next(iter(fix.proposal.edits))
    return Notice(folder.loaded.sources[routine.entity_id].place, f"not fixed: {fix.title}. {reason}")


def shown(fix: Fix) -> dict[str, Any]:
    """As in the JSON."""
    blueprint = any(each.blueprint for each in fix.proposal.edits)
    automatic = fix.proposal.certain and not fix.obstacle and not blueprint
    return fix.as_dict() | {"can_apply": automatic, "reason": fix.obstacle}
