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

from ..engine.budget import Budget
from ..engine.fixes.edits import edited
from ..engine.fixes.proposing import Mender, with_edits
from ..engine.model.arguments import text
from ..engine.model.findings import Finding, Severity
from ..engine.runner import Checker
from ..present.presenter import Presenter
from ..rewrite.documents import RefusedError
from ..rewrite.planning import Fix, Planner
from ..rewrite.rewriting import rewrite
from ..rewrite.swapping import reverse, write_all
from .doubts import doubted
from .load import configuration
from .load.folder import Loaded, async_load
from .load.storage import Storage, scratch_hass
from .load.validation import Rejected, Validator
from .load.yaml_files import Reader
from .places import CannotRun, Notice

# Each round mends one fault of each automation.
_ROUNDS = 50


@dataclass(frozen=True)
class Job:
    """What the arguments ask for."""

    path: Path
    language: str
    include_disabled: bool
    ignore: Collection[str]


class Folder:
    """A configuration as it is on disk at one moment."""

    def __init__(self, job: Job, reader: Reader) -> None:
        """Raises `CannotRun`."""
        self.job, self.reader = job, reader
        self.loaded: Loaded = asyncio.run(async_load(job.path, self.reader, job.language))
        self._mender = Mender(Checker(), self.loaded.home, Budget(), include_disabled=job.include_disabled)
        self.report = self._mender.report
        presenter = Presenter(self.loaded.home, job.language, self.reader.secrets.within)
        self.words = presenter.words((), {})
        sources = self.loaded.sources
        self.planner = Planner(
            self._mender, presenter, lambda each: sources[each.entity_id].config, Path.cwd()
        )

    def fixes(self, wanted: Callable[[Finding], bool], *, only_certain: bool = False) -> dict[str, list[Fix]]:
        """By finding id. One that rests on a missing secret gets none."""
        findings = [
            finding
            for finding in self.report.findings
            if wanted(finding)
            and not {finding.id, finding.type} & {*self.job.ignore}
            and doubted(finding, self.report, self.loaded) is finding
        ]
        found = {each.id: self.planner.fixes(each, only_certain=only_certain) for each in findings}
        return asyncio.run(self._async_accepted(found)) if any(found.values()) else {}

    async def _async_accepted(self, found: dict[str, list[Fix]]) -> dict[str, list[Fix]]:
        async with scratch_hass(Storage(configuration.find(self.job.path)[1], Reader())) as hass:
            validator = Validator(hass, Reader())
            return {
                key: [fix for fix in own if await _async_loads(validator, fix)] for key, own in found.items()
            }

    @property
    def configs(self) -> list[Any]:
        """Of all that is loaded."""
        home = self.loaded.home
        return [each.config for each in (*home.automations, *home.scripts)]


async def _async_loads(validator: Validator, fix: Fix) -> bool:
    try:
        for routine, edits in fix.proposal.edits.items():
            schema: Any = SCRIPT_ENTITY_SCHEMA if routine.is_script else PLATFORM_SCHEMA
            await validator.async_validate(edited(routine.config, edits), schema)
    except Rejected:
        return False
    return True


def mend(folder: Folder) -> tuple[Folder, list[Fix], list[Notice]]:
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


def _applied(folder: Folder, fixes: list[Fix]) -> Folder:
    """The files are read again. If more has changed, as through a file that two include, it is undone."""
    planner = folder.planner
    files = rewrite(planner.files, [each for fix in fixes for each in planner.edits(fix.proposal)])
    edits = {routine: own for fix in fixes for routine, own in fix.proposal.edits.items()}
    home = with_edits(folder.loaded.home, edits)
    wanted = [each.config for each in (*home.automations, *home.scripts)]
    write_all(files)
    after = None
    try:
        with suppress(CannotRun):
            read = Folder(folder.job, Reader())
            after = read if sorted(map(_told, read.configs)) == sorted(map(_told, wanted)) else None
    finally:
        if after is None:
            write_all(reverse(files))
    if after is None:
        raise RefusedError(text("fix_used_elsewhere"))
    return after


def _told(config: Any) -> str:
    """Equal for equal configurations, whatever the order of their keys."""
    return pformat(config, width=sys.maxsize)


def _refusal(folder: Folder, fix: Fix, reason: str) -> Notice:
    routine = next(iter(fix.proposal.edits))
    return Notice(folder.loaded.sources[routine.entity_id].place, f"not fixed: {fix.title}. {reason}")


def shown(fix: Fix) -> dict[str, Any]:
    """As in the JSON."""
    blueprint = any(each.blueprint for each in fix.proposal.edits)
    automatic = fix.proposal.certain and not fix.obstacle and not blueprint
    return fix.as_dict() | {"can_apply": automatic, "reason": fix.obstacle}
