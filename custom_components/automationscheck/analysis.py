"""The way to the engine. It brings networkx along, so it is imported on first use, after start-up."""

from __future__ import annotations

from threading import Lock
from typing import TYPE_CHECKING

from homeassistant.core import HomeAssistant
from homeassistant.helpers.importlib import async_import_module

if TYPE_CHECKING:
    from .engine.findings import Report
    from .engine.home import Home

# A thread outlives the task that awaited it, so only a lock in the thread keeps checks apart.
_RUNNING = Lock()


async def async_home(hass: HomeAssistant) -> Home:
    """What is loaded now."""
    await async_import_module(hass, f"{__package__}.adapter.snapshot")
    from .adapter.snapshot import async_snapshot

    return await async_snapshot(hass)


def analyse(home: Home, include_disabled: bool) -> Report:
    """Check a home. This blocks."""
    from .engine import check

    with _RUNNING:
        report = check(home, include_disabled=include_disabled)
    for finding in report.findings:
        _ = finding.id  # Hashed and cached here, to spare the event loop.
    return report
