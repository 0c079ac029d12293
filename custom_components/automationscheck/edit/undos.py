"""The latest fixes that can be undone. They hold whole files, which can hold secrets, so none is stored."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from homeassistant.core import HomeAssistant
from homeassistant.helpers.singleton import singleton

from ..const import DOMAIN

if TYPE_CHECKING:
    from ..engine.model.home import Routine
    from ..rewrite.rewriting import Rewritten

MAX_UNDOS = 20


class Applied(NamedTuple):
    """One fix, with the automations and scripts that it edited."""

    title: str
    files: list[Rewritten]
    before: list[Routine]
    after: list[Routine]


@singleton(f"{DOMAIN}_undos")
def async_undos(hass: HomeAssistant) -> dict[str, Applied]:
    """By id, oldest first."""
    return {}
