"""Fires an event for each error or warning that has not been announced yet."""

from collections.abc import Container
from dataclasses import replace
from typing import Any

from homeassistant.loader import async_get_loaded_integration

from ..const import DOMAIN
from ..engine.model.findings import Report
from ..engine.model.home import Home
from ..engine.model.messages import text
from ..engine.suppression import Suppression
from ..load.yield_to_event_loop import paced
from ..render.finding import RenderedFinding
from ..render.message_arguments import ArgumentRenderer
from ..render.report import RenderedReport
from ..render.rich_text import shorten
from .suppression_store import SuppressionStore

EVENT_NEW_FINDING = f"{DOMAIN}_new_finding"
# The recorder drops the data of a larger event.
_MAX_MESSAGE, _MAX_NAMES = 4000, 50
_MAX_OTHERS = 5


class NewFindingEvents(SuppressionStore):
    """Fires the new-finding events, and stores each announced finding as a suppression."""

    KEY = "told"
    _release: str | None = None

    def _restore(self, data: dict[str, Any]) -> None:
        super()._restore(data)
        self._release = data["release"]

    def _dump(self) -> dict[str, Any]:
        return super()._dump() | {"release": self._release}

    async def async_fire(
        self,
        home: Home,
        report: Report,
        rendered: RenderedReport,
        ignored: Container[str],
        *,
        include_disabled: bool,
    ) -> None:
        """Fire an event for each new error or warning that is not ignored."""
        # The first check of a release fires none, since it is the checks that have changed.
        listed = rendered.listed(show_notes=False)
        report = replace(report, findings=tuple(each.finding for each in listed))
        await self.async_follow(home, report, include_disabled=include_disabled)
        fresh = [each for each in listed if each.id not in self.ids]
        entries = [Suppression.of(each.finding, self._registry_id) async for each in paced(fresh)]
        release = str(async_get_loaded_integration(self._hass, DOMAIN).version)
        is_first, self._release = release != self._release, release
        self._async_set_entries([*self._entries, *entries], force_save=is_first)
        new = [] if is_first else [each for each in fresh if each.id not in ignored]
        async for each in paced(new):
            others = [other.title for other in new[: _MAX_OTHERS + 1] if other is not each][:_MAX_OTHERS]
            data = _event(each) | {"others": others, "count": len(new)}
            data["words"] = _words(each.words, others, len(new) - 1 - len(others))
            self._hass.bus.async_fire(EVENT_NEW_FINDING, data)


def _words(words: ArgumentRenderer, others: list[str], unnamed: int) -> dict[str, str]:
    """Return the sentences with which a notification ends, since a blueprint cannot be translated."""
    more = [text("more", count=unnamed)] * bool(unnamed)
    titles = f" {words.texts['and']} ".join(["; ".join(others), *map(words.plain, more)])
    return {
        "also_new": words.texts["notify_also_new"].format(titles=titles) if others else "",
        "counts": words.texts["notify_counts"],
        "see": words.texts["notify_see"],
        "repairs": words.texts["notify_repairs"],
    }


def _event(rendered: RenderedFinding) -> dict[str, Any]:
    finding = rendered.finding
    return {
        "id": finding.id,
        "type": finding.type,
        "severity": finding.severity.value,
        "automations": list(map(rendered.name, finding.routines[:_MAX_NAMES])),
        "title": rendered.title,
        "message": shorten(rendered.public.message, _MAX_MESSAGE),
    }
