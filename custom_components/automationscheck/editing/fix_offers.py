"""Works out the fixes to offer for a finding in a running Home Assistant, from its files on disk."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from homeassistant.core import HomeAssistant

from ..coordinator import Coordinator
from ..engine.domains.states import domain_of
from ..engine.edits.operations import edited
from ..engine.model.findings import Finding
from ..engine.model.home import Home, Routine
from ..engine.model.location import Location
from ..engine.references.index import ReferenceIndex
from ..errors import refusal
from ..load.config_on_disk import ConfigOnDisk
from ..load.live.draft_validation import async_accepts
from ..render.translations import Translations, load_translations
from .fix_file_changes import Fix, FixPlanner
from .reloading import EDITED_FILES
from .replacing import async_plan
from .saving import async_save

if TYPE_CHECKING:
    from ..runtime.engine_session import EngineSession


class FixOffer(NamedTuple):
    """A fix whose result passes Home Assistant's validation, and whether it can be applied."""

    id: str
    title: str
    description: str
    diff: str
    obstacle: str | None
    """The reason why the fix cannot be applied here, or None if it can."""
    save: Callable[..., Awaitable[str]]
    """Writes the fix, given a context and `stop_running`, and returns the id that undoes it."""
    left: str = ""
    """The sentences that name what is still broken after the fix."""

    def as_dict(self) -> dict[str, Any]:
        """Return the fix as `propose_fixes` reports it."""
        shown = {"id": self.id, "title": self.title, "description": self.description, "diff": self.diff}
        return shown | {"can_apply": self.obstacle is None, "reason": self.obstacle}


async def async_replace_offers(hass: HomeAssistant, old: str, new: str) -> list[FixOffer]:
    """Return, as the only offer, the fix that replaces an entity or a device in every source."""
    plan = await async_plan(hass, old, new)
    diff = "".join(each["diff"] for each in plan.changes)
    obstacle = None if plan.files or plan.stored else plan.summary
    return [
        FixOffer(plan.id, plan.title, plan.summary, diff, obstacle, partial(plan.async_save, hass), plan.left)
    ]


def _needs_replacing(home: Home, finding: Finding) -> bool:
    """Whether a missing entity was renamed, or is named somewhere that the check's own fixes do not edit."""
    if finding.type != "unknown_entity":
        return False
    checked = {each.key for each in finding.sources if isinstance(each, Routine)}
    elsewhere = any(each.key not in checked for each in ReferenceIndex(home).naming(finding.subject))
    return elsewhere or finding.subject in home.inventory.renamed


def after(fix: Fix) -> list[Routine]:
    """Return the automations and scripts that a fix edits, with its edits applied."""
    edits = fix.proposal.edits
    routines = [replace(each, config=edited(each.config, edits[each])) for each in edits]
    return [each if each.is_script else replace(each, config_id=each.config.get("id")) for each in routines]


async def async_offers(coordinator: Coordinator, finding_id: str) -> list[FixOffer]:
    """Return a finding's fixes, best first. Most findings that only runs show have none."""
    hass = coordinator.hass
    await coordinator.async_check()
    assert coordinator.publisher.report is not None
    if (rendered := coordinator.publisher.report.find(finding_id)) is None:
        raise refusal("unknown_finding", finding_id=finding_id)
    finding, home = rendered.finding, await coordinator.snapshots.async_home()
    if await coordinator.worker.async_run(lambda session: _needs_replacing(session.intern(home), finding)):
        new = None if finding.parts else finding.details["suggestion"]
        fits = new and domain_of(new) == domain_of(finding.subject)
        return await async_replace_offers(hass, finding.subject, str(new)) if fits else []
    home = await _async_as_written(hass, home, finding)
    include_disabled, language = coordinator.include_disabled, hass.config.language

    def plan(session: EngineSession) -> dict[FixOffer, Fix]:
        fixer = session.fixer(home, include_disabled)
        renderer = session.renderer(fixer.home)
        planner = FixPlanner(fixer, renderer, lambda each: each.config, Path(hass.config.config_dir))
        findings = [each for each in fixer.report.findings if each.id == finding_id]
        if finding.observed and finding.type == "fires_on_reconnect":
            # Its fix follows from the trigger alone, and is verified like any other.
            own = [each for each in fixer.home.automations if each.key == finding.routines[0].key]
            findings = [replace(finding, routines=(each,), locations=(Location(each, ""),)) for each in own]
        return {
            _offer(hass, fix, load_translations(language)): fix
            for each in findings
            for fix in planner.fixes(each)
        }

    offers = await coordinator.worker.async_run(plan)
    return [
        offer
        for offer, fix in offers.items()
        if all([await async_accepts(hass, each) for each in after(fix)])
    ]


def _offer(hass: HomeAssistant, fix: Fix, texts: Translations) -> FixOffer:
    obstacle = fix.obstacle or texts.get(_obstacle(hass, fix))
    return FixOffer(
        fix.id,
        fix.title,
        fix.description,
        fix.diff,
        obstacle,
        partial(async_save, hass, fix.title, fix.files),
    )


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
