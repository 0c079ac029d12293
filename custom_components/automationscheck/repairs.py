"""The dialog of a repair: the finding in full, its fixes and Ignore. Only administrators can open it."""

from contextlib import suppress
from functools import partial
from typing import Any

from homeassistant.components.repairs import RepairsFlow, RepairsFlowResult
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import issue_registry as ir

from .const import DOMAIN
from .coordinator import async_get_coordinator
from .editing.fix_offers import FixOffer, async_offers
from .editing.fixes import async_apply
from .render.rich_text import escape, fenced
from .render.translations import Translations, catalogue

_FIX = "fix_"


async def async_create_fix_flow(hass: HomeAssistant, issue_id: str, data: object) -> RepairsFlow:
    """Open the dialog of a repair."""
    return FixFlow(await hass.async_add_executor_job(catalogue, hass.config.language))


class FixFlow(RepairsFlow):
    """The explanation with the choices, then one change with its diff, then Apply."""

    def __init__(self, texts: Translations) -> None:
        self._texts = texts
        self._offers: list[FixOffer] | None = None
        self._chosen: FixOffer | None = None

    def __getattr__(self, name: str) -> Any:
        """A menu calls the step that is named like its option, and there is one for each fix."""
        number = name.removeprefix(f"async_step_{_FIX}")
        if not number.isdecimal():
            raise AttributeError(name)
        return partial(self._async_choose, int(number))

    async def async_step_init(self, _: object = None) -> RepairsFlowResult:
        """A fixable repair has no Ignore button of Home Assistant's."""
        told = None
        # The explanation and Ignore are there even if the check fails.
        with suppress(HomeAssistantError):
            coordinator = async_get_coordinator(self.hass)
            report = coordinator.publisher.report
            told = report and report.find(self.issue_id)
            if self._offers is None and not (report and told and told.finding.type not in report.fixable):
                self._offers = await async_offers(coordinator, self.issue_id)
                told = (report := coordinator.publisher.report) and report.find(self.issue_id)
        self._offers = self._offers or []
        if (issue := ir.async_get(self.hass).async_get_issue(DOMAIN, self.issue_id)) is None:
            return self.async_create_entry(data={})
        words = told.placeholders if told else issue.translation_placeholders or {}
        options = {f"{_FIX}{number}": each.fix.title for number, each in enumerate(self._offers)}
        ignore = "unignore" if issue.dismissed_version else "ignore"
        choices = self._texts["flow_choose" if self._offers else "flow_no_fix"]
        return self.async_show_menu(
            step_id="init",
            menu_options=options | {ignore: self._texts[f"flow_{ignore}"]},
            description_placeholders={**words, "choices": choices},
        )

    async def _async_choose(self, number: int, _: object = None) -> RepairsFlowResult:
        self._chosen = (self._offers or [])[number]
        return await self.async_step_review()

    async def async_step_review(self, _: object = None) -> RepairsFlowResult:
        """Nothing is written before this has been seen."""
        assert self._chosen is not None
        fix, obstacle = self._chosen
        parts = (
            f"**{escape(fix.title)}**",
            escape(fix.description),
            fix.diff and fenced(fix.diff, "diff"),
            escape(obstacle or self._texts["flow_saves"]),
        )
        options = {} if obstacle else {"apply": self._texts["flow_apply"]}
        return self.async_show_menu(
            step_id="review",
            menu_options=options | {"init": self._texts["flow_back"]},
            description_placeholders={"change": "\n\n".join(filter(None, parts))},
        )

    async def async_step_apply(self, _: object = None) -> RepairsFlowResult:
        """Save and reload, unless that would end a run."""
        return await self._async_apply(stop_running=False)

    async def async_step_stop_running(self, _: object = None) -> RepairsFlowResult:
        """Save and reload, since the user has agreed to end the run."""
        return await self._async_apply(stop_running=True)

    async def async_step_later(self, _: object = None) -> RepairsFlowResult:
        """Leave the run, and the files, alone."""
        return self._end(self._texts["flow_later"])

    async def _async_apply(self, *, stop_running: bool) -> RepairsFlowResult:
        assert self._chosen is not None
        try:
            await async_apply(self.hass, self.issue_id, self._chosen.fix.id, stop_running=stop_running)
        except HomeAssistantError as error:
            if error.translation_key != "running":
                return self._end(str(error))
            running = self._texts["flow_running"].format_map(error.translation_placeholders or {})
            return self.async_show_menu(
                step_id="review",
                menu_options={
                    "later": self._texts["flow_let_it_finish"],
                    "stop_running": self._texts["flow_stop_running"],
                },
                description_placeholders={"change": escape(running)},
            )
        if ir.async_get(self.hass).async_get_issue(DOMAIN, self.issue_id):
            return self._end(self._texts["flow_now_a_note"])
        return self.async_create_entry(data={})

    async def async_step_ignore(self, _: object = None) -> RepairsFlowResult:
        """Hide the repair."""
        return self._set_ignored(True, self._texts["flow_ignored"])

    async def async_step_unignore(self, _: object = None) -> RepairsFlowResult:
        """Show it again."""
        return self._set_ignored(False, self._texts["flow_unignored"])

    def _set_ignored(self, ignore: bool, result: str) -> RepairsFlowResult:
        if ir.async_get(self.hass).async_get_issue(DOMAIN, self.issue_id) is None:
            return self._end(self._texts["flow_gone"])
        ir.async_ignore_issue(self.hass, DOMAIN, self.issue_id, ignore)
        return self._end(result)

    def _end(self, result: str) -> RepairsFlowResult:
        """A flow that ends in any other way than an abort deletes its repair."""
        return self.async_abort(reason="ended", description_placeholders={"result": escape(result)})
