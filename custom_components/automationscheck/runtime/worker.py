"""The way to the engine. It brings networkx along, so it is imported on first use, after start-up."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
import gc
from importlib.util import resolve_name
from threading import Lock
from typing import TYPE_CHECKING

from homeassistant.core import HomeAssistant
from homeassistant.helpers.importlib import async_import_module

if TYPE_CHECKING:
    from ..engine.model.findings import Report
    from ..engine.model.home import Home
    from ..present.presenter import Presenter

# A thread outlives the task that awaited it, so only a lock in the thread keeps checks apart.
_RUNNING = Lock()


async def async_home(hass: HomeAssistant) -> Home:
    """What is loaded now."""
    await async_import_module(hass, resolve_name("..adapter.snapshot", __package__))
    from ..adapter.snapshot import async_snapshot

    return await async_snapshot(hass)


def analyse(home: Home, include_disabled: bool) -> Report:
    """This blocks."""
    from ..engine.runner import check

    with engine_time():
        return check(home, include_disabled=include_disabled)


def presenter(hass: HomeAssistant, home: Home) -> Presenter:
    """In Home Assistant's language. Its methods block."""
    from ..adapter.origins import Origins
    from ..present.presenter import Presenter

    return Presenter(home, hass.config.language, Origins(hass.config.config_dir))


@contextmanager
def engine_time() -> Iterator[None]:
    """One use of the engine at a time, with the garbage collector paused.

    The engine's many objects would set off full collections, and each halts the event loop too.
    """
    with _RUNNING:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if was_enabled:
                gc.enable()
