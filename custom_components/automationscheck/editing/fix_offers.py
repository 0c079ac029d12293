"""Works out the fixes to offer for a finding in a running Home Assistant, from its files on disk."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from homeassistant.core import HomeAssistant

from ..coordinator import Coordinator
from ..engine.edits.operations import edited
from ..engine.model.findings import Finding
from ..engine.model.home import Home, Routine
from ..errors import refusal
from ..load.config_on_disk import ConfigOnDisk
from ..load.live.draft_validation import async_accepts
from ..render.translations import load_translations
from .fix_file_changes import Fix, FixPlanner
from .reloading import EDITED_FILES

if TYPE_CHECKING:
    from ..runtime.engine_session import EngineSession


class FixOffer(NamedTuple):
    """A fix whose result passes Home Assistant's validation, and whether it can be applied."""

    fix: Fix
    obstacle: str | None
    """The reason why the fix cannot be applied here, or None if it can."""

    def as_dict(self) -> dict[str, Any]:
        """Return the fix as `propose_fixes` reports it."""
        return self.fix.as_dict() | {"can_apply": self.obstacle is None, "reason": self.obstacle}


def after(fix: Fix) -> list[Routine]:
    """Return the automations and scripts that a fix edits, with its edits applied."""
    edits = fix.proposal.edits
    routines = [replace(each, config=edited(each.config, edits[each])) for each in edits]
    return [each if each.is_script else replace(each, config_id=each.config.get("id")) for each in routines]


async def async_offers(coordinator: Coordinator, finding_id: str) -> list[FixOffer]:
    """Return a finding's fixes, best first. A finding seen only in runs has none, as none can be verified."""
    hass = coordinator.hass
    await coordinator.async_check()
    assert coordinator.publisher.report is not None
    if (rendered := coordinator.publisher.report.find(finding_id)) is None:
        raise refusal("unknown_finding", finding_id=finding_id)
    home = await _async_as_written(hass, await coordinator.snapshots.async_home(), rendered.finding)
    include_disabled, language = coordinator.include_disabled, hass.config.language

    def plan(session: EngineSession) -> list[FixOffer]:
        fixer = session.fixer(home, include_disabled)
        renderer = session.renderer(fixer.home)
        planner = FixPlanner(fixer, renderer, lambda each: each.config, Path(hass.config.config_dir))
        findings = (each for each in fixer.report.findings if each.id == finding_id)
        fixes = [fix for each in findings for fix in planner.fixes(each)]
        return [
            FixOffer(fix, fix.obstacle or load_translations(language).get(_obstacle(hass, fix)))
            for fix in fixes
        ]

    offers = await coordinator.worker.async_run(plan)
    return [
        each for each in offers if all([await async_accepts(hass, routine) for routine in after(each.fix)])
    ]


async def _async_as_written(hass: HomeAssistant, home: Home, finding: Finding) -> Home:
    """Return the home with the finding's routines read again from disk.

    Validation rewrites the keys of loaded configuration, and a reload keeps its old line numbers.
    """
    wanted = {each.key for each in finding.sources}
    written, fresh = ConfigOnDisk(hass), {}
    for domain, routines in (("automation", home.automations), ("script", home.scripts)):
        items = await written.async_routines(domain)
        if written.unreadable:
            raise refusal("unreadable_configuration")
        for routine in (each for each in routines if each.key in wanted and not each.blueprint):
            same = [config for config_id, config in items if config_id == routine.config_id]
            # Without an id, or with a shared one, the alias identifies the routine.
            if same[1:]:
                same = [config for config in same if config.get("alias") == routine.config.get("alias")]
            if len(same) == 1:
                fresh[routine] = replace(routine, config=same[0])
    automations, scripts = (
        tuple(fresh.get(each, each) for each in part) for part in (home.automations, home.scripts)
    )
    return replace(home, automations=automations, scripts=scripts)


def _obstacle(hass: HomeAssistant, fix: Fix) -> str:
    """Return the translation key of why the UI editor could not save this fix, or "" if it could."""
    routines = after(fix)
    if any(each.blueprint for each in routines):
        return "fix_in_blueprint"
    editable = {Path(hass.config.path(name)) for name in EDITED_FILES.values()}
    if any(each.before.path not in editable for each in fix.files):
        return "fix_elsewhere"
    return "fix_without_id" if any(each.config_id is None for each in routines) else ""
