"""Works out the fixes to offer for a finding in a running Home Assistant, from its files on disk."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from homeassistant.core import HomeAssistant

from ..coordinator import Coordinator
from ..engine.domains.states import domain_of
from ..engine.edits.operations import edited
from ..engine.model.findings import Finding
from ..engine.model.home import Home, Routine
from ..engine.model.location import Location
from ..engine.references.index import ReferenceIndex
from ..errors import refusal
from ..load.live.draft_validation import async_accepts
from ..render.translations import Translations, load_translations
from .as_written import async_as_written
from .fix_file_changes import Fix, FixPlanner
from .reloading import EDITED_FILES
from .replacing import async_plan
from .saving import async_save
from .yaml.documents import content_of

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


class _Proposed(NamedTuple):
    """The fixes of one finding, with the home and the files that they were verified on."""

    finding_id: str
    home: Home
    files: dict[Path, bytes | None]
    offers: list[FixOffer]


_LATEST: WeakKeyDictionary[Coordinator, _Proposed] = WeakKeyDictionary()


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
    checked = coordinator.check_result
    home, excerpts = await async_as_written(hass, home, {each.key for each in finding.sources})
    include_disabled, language = coordinator.include_disabled, hass.config.language

    def plan(session: EngineSession) -> dict[FixOffer, Fix]:
        fixer = session.fixer(home, include_disabled)
        renderer = session.renderer(fixer.home)
        planner = FixPlanner(
            fixer, renderer, lambda each: each.config, Path(hass.config.config_dir), excerpts
        )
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
    valid = {
        offer: fix
        for offer, fix in offers.items()
        if all([await async_accepts(hass, each) for each in after(fix)])
    }
    if checked:
        files = {each.before.path: each.before.content for fix in valid.values() for each in fix.files}
        _LATEST[coordinator] = _Proposed(finding_id, checked.home, files, list(valid))
    return list(valid)


async def async_offers_to_apply(coordinator: Coordinator, finding_id: str) -> list[FixOffer]:
    """Return the fixes that were just proposed, or work them out again if the home or a file has changed."""
    if (latest := _LATEST.pop(coordinator, None)) and latest.finding_id == finding_id:
        now = await coordinator.snapshots.async_home()

        def still_holds() -> bool:
            is_same = all(content_of(path) == content for path, content in latest.files.items())
            return is_same and _is_unchanged(latest.home, now)

        if await coordinator.hass.async_add_executor_job(still_holds):
            return latest.offers
    return await async_offers(coordinator, finding_id)


def _is_unchanged(before: Home, now: Home) -> bool:
    old, new = ((*each.automations, *each.scripts) for each in (before, now))
    return (
        len(old) == len(new)
        and all(
            one.entity_id == other.entity_id and one.is_like(other)
            for one, other in zip(old, new, strict=True)
        )
        and replace(before, automations=now.automations, scripts=now.scripts) == now
    )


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


def _obstacle(hass: HomeAssistant, fix: Fix) -> str:
    """Return the translation key of why the UI editor could not save this fix, or "" if it could."""
    routines = after(fix)
    if any(each.blueprint for each in routines):
        return "fix_in_blueprint"
    editable = {Path(hass.config.path(name)) for name in EDITED_FILES.values()}
    if any(each.before.path not in editable for each in fix.files):
        return "fix_elsewhere"
    return "fix_without_id" if any(each.config_id is None for each in routines) else ""
