"""The dialog of a repair: the finding in full, its fixes and Ignore. Only administrators can open it."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import Any

from homeassistant.components.repairs import RepairsFlow, RepairsFlowResult
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import issue_registry as ir, selector
import probatio

from .const import DOMAIN
from .coordinator import async_get_coordinator
from .editing.fix_offers import FixOffer, async_offers, async_offers_to_apply, async_replace_offers
from .editing.fixes import async_apply
from .engine.model.facts import RemovedDevice
from .engine.model.findings import Finding
from .errors import async_worded
from .render.finding import RenderedFinding
from .render.rich_text import escape, fenced
from .render.translations import Translations, load_translations
from .runtime.rule_upkeep import async_make_exception, can_be_an_exception

_FIX = "fix_"
_PATIENCE = 1
"""The seconds for which opening the dialog waits for the fixes."""
# The errors of the actions name an id, which the user of a dialog has never seen.
_STALE = {"unknown_finding": "flow_gone", "unknown_fix": "flow_fix_gone"}


async def async_create_fix_flow(hass: HomeAssistant, issue_id: str, data: object) -> RepairsFlow:
    """Return the flow that Home Assistant shows when the user opens one of our repairs."""
    return FixFlow(await hass.async_add_executor_job(load_translations, hass.config.language))


def _replaceable(finding: Finding) -> str | None:
    """Return the id of the entity or device that a finding misses, if it misses one."""
    if device := finding.fact(RemovedDevice):
        return device.device_id
    is_missing = finding.type == "unknown_entity" or finding.details.get("kind") == "device"
    return finding.subject if is_missing else None


class FixFlow(RepairsFlow):
    """The repair dialog: it explains a finding, offers fixes and Ignore, and shows a diff before saving."""

    def __init__(self, texts: Translations) -> None:
        self._texts = texts
        self._offers: list[FixOffer] = []
        self._working: asyncio.Task[None] | None = None
        self._chosen: FixOffer | None = None
        self._missing: str | None = None
        """The missing entity or device for which the user can pick a replacement."""
        self._picked: str | None = None

    def __getattr__(self, name: str) -> Any:
        """Provide a step method for each fix, since a menu calls the step that is named like its option."""
        number = name.removeprefix(f"async_step_{_FIX}")
        if not number.isdecimal():
            raise AttributeError(name)
        return partial(self._async_choose, int(number))

    async def async_step_init(self, _: object = None) -> RepairsFlowResult:
        """Show the finding with a menu of its fixes and Ignore, which a fixable repair otherwise lacks."""
        return await self._async_menu(_PATIENCE)

    async def async_step_fixes(self, _: object = None) -> RepairsFlowResult:
        """Wait for the fixes that were not ready when the dialog opened."""
        return await self._async_menu(None)

    @callback
    def async_remove(self) -> None:
        """Stop working out fixes when the dialog is closed."""
        if self._working:
            self._working.cancel()

    def _rendered(self) -> RenderedFinding | None:
        with suppress(HomeAssistantError):
            report = async_get_coordinator(self.hass).publisher.report
            return report.find(self.issue_id) if report else None
        return None

    async def _async_work_out_fixes(self) -> None:
        # The explanation and Ignore are there even if the check fails.
        with suppress(HomeAssistantError):
            coordinator, rendered = async_get_coordinator(self.hass), self._rendered()
            report = coordinator.publisher.report
            if not (report and rendered and rendered.finding.type not in report.fixable):
                self._offers = await async_offers(coordinator, self.issue_id)

    async def _async_menu(self, patience: float | None) -> RepairsFlowResult:
        self._working = self._working or self.hass.async_create_background_task(
            self._async_work_out_fixes(), DOMAIN
        )
        await asyncio.wait([self._working], timeout=patience)
        rendered, offers, is_working = self._rendered(), self._offers, not self._working.done()
        if (issue := ir.async_get(self.hass).async_get_issue(DOMAIN, self.issue_id)) is None:
            return self.async_create_entry(data={})
        values = rendered.placeholders if rendered else issue.translation_placeholders or {}
        # The menu cuts a long label off, so the text above it lists the fixes in full.
        options = {f"{_FIX}{number}": f"{number + 1}. {each.title}" for number, each in enumerate(offers)}
        listed = "".join(f"\n{number}. {escape(each.title)}" for number, each in enumerate(offers, 1))
        options |= {"fixes": self._texts["flow_show_fixes"]} if is_working else {}
        self._missing = _replaceable(rendered.finding) if rendered else None
        options |= {"pick": self._texts["flow_pick"]} if self._missing else {}
        options |= (
            {"exception": self._texts["flow_exception"]}
            if rendered and can_be_an_exception(rendered.finding)
            else {}
        )
        ignore = "unignore" if issue.dismissed_version else "ignore"
        choices = self._texts["flow_working" if is_working else "flow_choose" if options else "flow_no_fix"]
        return self.async_show_menu(
            step_id="init",
            menu_options=options | {ignore: self._texts[f"flow_{ignore}"]},
            description_placeholders={**values, "choices": f"{choices}\n{listed}".strip()},
        )

    async def _async_choose(self, number: int, _: object = None) -> RepairsFlowResult:
        self._chosen, self._picked = self._offers[number], None
        return await self.async_step_review()

    async def async_step_pick(self, answer: dict[str, str] | None = None) -> RepairsFlowResult:
        """Ask for the entity or device that takes the missing one's place, with Home Assistant's picker."""
        assert self._missing is not None
        problem = ""
        if answer:
            try:
                (self._chosen,) = await async_replace_offers(self.hass, self._missing, answer["new"])
            except HomeAssistantError as error:
                problem = escape(await async_worded(self.hass, error))
            else:
                self._picked = answer["new"]
                return await self.async_step_review()
        domain, dot, _ = self._missing.partition(".")
        picker = selector.selector({"entity": {"filter": {"domain": domain}}} if dot else {"device": {}})
        schema = probatio.Schema({probatio.Required("new"): picker})
        return self.async_show_form(
            step_id="pick", data_schema=schema, description_placeholders={"problem": problem}
        )

    async def async_step_review(self, _: object = None) -> RepairsFlowResult:
        """Show the chosen fix with its diff, and ask for confirmation before anything is written."""
        assert self._chosen is not None
        fix, obstacle = self._chosen, self._chosen.obstacle
        parts = (
            f"**{escape(fix.title)}**",
            escape(fix.description),
            fix.diff and fenced(fix.diff, "diff"),
            escape(obstacle or self._texts["flow_saves"]),
        )
        options = {} if obstacle else {"apply": self._texts["flow_apply"]}
        options["init"] = self._texts["flow_back"]
        return self._review_menu(options, "\n\n".join(filter(None, parts)))

    def _review_menu(self, options: dict[str, str], change: str) -> RepairsFlowResult:
        values = {"change": change}
        return self.async_show_menu(step_id="review", menu_options=options, description_placeholders=values)

    async def async_step_apply(self, _: object = None) -> RepairsFlowResult:
        """Apply the chosen fix, or ask first if the reload would stop a running automation or script."""
        return await self._async_apply(stop_running=False)

    async def async_step_stop_running(self, _: object = None) -> RepairsFlowResult:
        """Apply the chosen fix, now that the user has agreed to stop what is running."""
        return await self._async_apply(stop_running=True)

    async def async_step_later(self, _: object = None) -> RepairsFlowResult:
        """Close the dialog without applying the fix, so that the run can finish."""
        return self._end(self._texts["flow_later"])

    async def _async_apply(self, *, stop_running: bool) -> RepairsFlowResult:
        assert self._chosen is not None
        try:
            find = partial(async_offers_to_apply, async_get_coordinator(self.hass), self.issue_id)
            if self._missing and self._picked:
                find = partial(async_replace_offers, self.hass, self._missing, self._picked)
            _, left = await async_apply(self.hass, find, self._chosen.id, stop_running=stop_running)
        except HomeAssistantError as error:
            if stale := _STALE.get(error.translation_key or ""):
                return self._end(self._texts[stale])
            if error.translation_key != "running":
                return self._end(await async_worded(self.hass, error))
            running = self._texts["flow_running"].format_map(error.translation_placeholders or {})
            options = {
                "later": self._texts["flow_let_it_finish"],
                "stop_running": self._texts["flow_stop_running"],
            }
            return self._review_menu(options, escape(running))
        if left:
            return self._end(f"{self._texts['flow_partly']} {left}")
        if ir.async_get(self.hass).async_get_issue(DOMAIN, self.issue_id):
            return self._end(self._texts["flow_now_a_note"])
        return self.async_create_entry(data={})

    async def async_step_exception(self, _: object = None) -> RepairsFlowResult:
        """Add the automation to the exceptions of the rule that it breaks."""
        report = async_get_coordinator(self.hass).publisher.report
        if (rendered := report and report.find(self.issue_id)) and async_make_exception(
            self.hass, rendered.finding
        ):
            return self.async_create_entry(data={})
        return self._end(self._texts["flow_gone"])

    async def async_step_ignore(self, _: object = None) -> RepairsFlowResult:
        """Ignore the repair, which hides it."""
        return self._set_ignored(True, self._texts["flow_ignored"])

    async def async_step_unignore(self, _: object = None) -> RepairsFlowResult:
        """Stop ignoring the repair, which shows it again."""
        return self._set_ignored(False, self._texts["flow_unignored"])

    def _set_ignored(self, ignore: bool, result: str) -> RepairsFlowResult:
        if ir.async_get(self.hass).async_get_issue(DOMAIN, self.issue_id) is None:
            return self._end(self._texts["flow_gone"])
        ir.async_ignore_issue(self.hass, DOMAIN, self.issue_id, ignore)
        return self._end(result)

    def _end(self, result: str) -> RepairsFlowResult:
        """Close the dialog with a message. It aborts, since any other ending deletes the repair."""
        return self.async_abort(reason="ended", description_placeholders={"result": escape(result)})
