"""Plans fixes for `--diff`, and applies them to the files for `--fix`."""

from argparse import Namespace
import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pprint import pformat
import sys
from typing import Any

from homeassistant.components.automation.config import PLATFORM_SCHEMA
from homeassistant.components.script.config import SCRIPT_ENTITY_SCHEMA

from ..editing.fix_file_changes import Fix, FixPlanner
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
from ..load.folder.file_positions import FilePosition
from ..load.folder.home import LoadedFolder, async_load
from ..load.folder.notices import CannotRunError, Notice
from ..load.folder.storage import StorageFolder, scratch_hass
from ..load.folder.validation import OfflineValidator, RejectedError
from ..load.folder.yaml_files import YamlReader
from ..render.renderer import Renderer
from .uncertain_findings import downgrade_if_uncertain

# Each round fixes one fault of each automation.
_MAX_ROUNDS = 50


class FolderState:
    """A configuration folder as it is on disk at one moment, with its findings and a fix planner."""

    def __init__(self, args: Namespace, reader: YamlReader, loaded: LoadedFolder) -> None:
        self.args, self.reader, self.loaded = args, reader, loaded
        fixer = Fixer(Checker(), loaded.home, Budget(), include_disabled=args.include_disabled)
        self.report = fixer.report
        renderer = Renderer(loaded.home, args.language, reader.secrets)
        self.arguments = renderer.words((), {})
        self.planner = FixPlanner(fixer, renderer, lambda each: loaded.written(each).config, Path.cwd())

    def fixes(self, wanted: Callable[[Finding], bool], *, only_certain: bool = False) -> dict[str, list[Fix]]:
        """Return the fixes of the wanted findings by id. One that depends on a missing secret gets none."""
        findings = [
            finding
            for finding in self.report.findings
            if wanted(finding)
            and not {*finding.ids, finding.type} & {*self.args.ignore}
            and downgrade_if_uncertain(finding, self.report, self.loaded) is finding
        ]
        found = {each.id: self.planner.fixes(each, only_certain=only_certain) for each in findings}
        return asyncio.run(self._async_accepted(found)) if any(found.values()) else {}

    async def _async_accepted(self, found: dict[str, list[Fix]]) -> dict[str, list[Fix]]:
        async with scratch_hass(StorageFolder(configuration.find(self.args.path)[1], YamlReader())) as hass:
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
    """Apply the unambiguous fixes. Return the new state, the applied fixes and a notice for each refusal."""
    applied: list[Fix] = []
    refused: dict[str, Notice] = {}
    for _ in range(_MAX_ROUNDS):
        found = folder.fixes(lambda each: each.severity is not Severity.NOTE, only_certain=True).values()
        certain = [fix for own in found for fix in own if fix.proposal.certain and fix.id not in refused]
        refused |= {fix.id: _refusal(folder, fix, fix.obstacle) for fix in certain if fix.obstacle}
        if not (batch := _independent([fix for fix in certain if not fix.obstacle])):
            break
        # If they fail together, the first is tried alone.
        for fixes in (batch, batch[:1]) if batch[1:] else (batch,):
            try:
                folder = _write_fixes(folder, fixes)
            except RefusedError as error:
                if not fixes[1:]:
                    refused[fixes[0].id] = _refusal(folder, fixes[0], folder.arguments.plain(error.reason))
            else:
                applied += fixes
                break
    return folder, applied, list(refused.values())


def _independent(fixes: list[Fix]) -> list[Fix]:
    """Choose fixes that share no automation, as each was verified alone, and that edit no blueprint."""
    taken: set[object] = set()
    chosen = []
    for fix in fixes:
        routines = fix.proposal.edits.keys()
        if taken.isdisjoint(routines) and not any(each.blueprint for each in routines):
            taken |= routines
            chosen.append(fix)
    return chosen


def _write_fixes(folder: FolderState, fixes: list[Fix]) -> FolderState:
    """Write fixes and reload. Undo them if anything else changed, as when a file is included twice."""
    planner = folder.planner
    files = rewrite(planner.files, [each for fix in fixes for each in planner.edits(fix.proposal)])
    edits = {routine: own for fix in fixes for routine, own in fix.proposal.edits.items()}
    wanted, args, reader = _configs(with_edits(folder.loaded.home, edits)), folder.args, YamlReader()

    async def read_again() -> LoadedFolder:
        with suppress(CannotRunError):
            if _configs((loaded := await async_load(args.path, reader, args.language)).home) == wanted:
                return loaded
        raise RefusedError(text("fix_used_elsewhere"))

    try:
        return FolderState(args, reader, asyncio.run(async_commit(files, read_again)))
    except RollbackError as error:
        place = FilePosition.at(files[0].before.path)
        raise CannotRunError(place, "a fix went wrong and could not be taken back") from error


def _configs(home: Home) -> list[str]:
    """Return a home's automations and scripts in a form that compares equal whatever their key order."""
    return sorted(pformat(each.config, width=sys.maxsize) for each in (*home.automations, *home.scripts))


def _refusal(folder: FolderState, fix: Fix, reason: str) -> Notice:
    routine = next(iter(fix.proposal.edits))
    return Notice(folder.loaded.sources[routine.entity_id].place, f"not fixed: {fix.title}. {reason}")


def fix_as_json(fix: Fix) -> dict[str, Any]:
    """Return a fix as the JSON output lists it, with whether `--fix` can apply it."""
    blueprint = any(each.blueprint for each in fix.proposal.edits)
    automatic = fix.proposal.certain and not fix.obstacle and not blueprint
    return fix.as_dict() | {"can_apply": automatic, "reason": fix.obstacle}
