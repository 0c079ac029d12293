"""The fixes for a finding of the running instance, from its files as they are now."""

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
from ..render.translations import catalogue
from .planning import Fix, FixPlanner
from .reloading import EDITED_FILES

if TYPE_CHECKING:
    from ..runtime.engine_session import EngineSession


class FixOffer(NamedTuple):
    """A fix that Home Assistant accepts."""

    fix: Fix
    obstacle: str | None
    """Why it cannot be applied here."""

    def as_dict(self) -> dict[str, Any]:
        """The public shape."""
        return self.fix.as_dict() | {"can_apply": self.obstacle is None, "reason": self.obstacle}


def after(fix: Fix) -> list[Routine]:
    """The automations and scripts that it edits, as they will be."""
    routines = [
        replace(routine, config=edited(routine.config, edits))
        for routine, edits in fix.proposal.edits.items()
    ]
    return [each if each.is_script else replace(each, config_id=each.config.get("id")) for each in routines]


async def async_offers(coordinator: Coordinator, finding_id: str) -> list[FixOffer]:
    """Best first. A finding that only runs showed has none, since no check could bear one out."""
    hass = coordinator.hass
    await coordinator.async_check()
    assert coordinator.publisher.report is not None
    if (told := coordinator.publisher.report.find(finding_id)) is None:
        raise refusal("unknown_finding", finding_id=finding_id)
    home = await _async_as_written(hass, await coordinator.snapshots.async_home(), told.finding)
    include_disabled, language = coordinator.include_disabled, hass.config.language

    def plan(session: EngineSession) -> list[FixOffer]:
        fixer = session.fixer(home, include_disabled)
        planner = FixPlanner(
            fixer, session.renderer(fixer.home), lambda each: each.config, Path(hass.config.config_dir)
        )
        found = [
            fix for each in fixer.report.findings if each.id == finding_id for fix in planner.fixes(each)
        ]
        return [FixOffer(fix, fix.obstacle or catalogue(language).get(_obstacle(hass, fix))) for fix in found]

    offers = await coordinator.worker.async_run(plan)
    return [
        each for each in offers if all([await async_accepts(hass, routine) for routine in after(each.fix)])
    ]


async def _async_as_written(hass: HomeAssistant, home: Home, finding: Finding) -> Home:
    """Validation respells what is loaded, and a reload keeps its old line numbers."""
    wanted = {each.key for each in finding.sources}
    written, fresh = ConfigOnDisk(hass), {}
    for domain, routines in (("automation", home.automations), ("script", home.scripts)):
        items = await written.async_routines(domain)
        if written.unreadable:
            raise refusal("unreadable_configuration")
        for routine in (each for each in routines if each.key in wanted and not each.blueprint):
            same = [config for config_id, config in items if config_id == routine.config_id]
            # Without an id, or with a shared one, the name must tell.
            if same[1:]:
                same = [config for config in same if config.get("alias") == routine.config.get("alias")]
            if len(same) == 1:
                fresh[routine] = replace(routine, config=same[0])
    automations, scripts = (
        tuple(fresh.get(each, each) for each in part) for part in (home.automations, home.scripts)
    )
    return replace(home, automations=automations, scripts=scripts)


def _obstacle(hass: HomeAssistant, fix: Fix) -> str:
    """The key of a text, unless the editor could save all that it changes."""
    routines = after(fix)
    if any(each.blueprint for each in routines):
        return "fix_in_blueprint"
    editable = {Path(hass.config.path(name)) for name in EDITED_FILES.values()}
    if any(each.before.path not in editable for each in fix.files):
        return "fix_elsewhere"
    return "fix_without_id" if any(each.config_id is None for each in routines) else ""
