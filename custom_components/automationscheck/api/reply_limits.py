"""Limits the size of the replies that tools send to a language model."""

from typing import Any

from homeassistant.helpers.json import json_bytes

from ..render.rich_text import shorten

MAX_BYTES = 16_000
_ITEMS, _TEXT = 20, 1_500
# The texts under these keys are useless when cut.
_WHOLE = ("prompt", "yaml")


def bounded(reply: dict[str, Any]) -> dict[str, Any]:
    """Shorten a reply to fit `MAX_BYTES`. A list that is cut gets a `more_<key>` count beside it."""
    items = _ITEMS
    while len(json_bytes(brief := _cut(reply, items))) > MAX_BYTES:
        if items == 1:
            return {"error": "The reply would be too long. Ask for less at once."}
        items //= 2
    return brief


def _cut(reply: dict[str, Any], items: int) -> dict[str, Any]:
    brief: dict[str, Any] = {}
    for key, value in reply.items():
        if isinstance(value, list):
            brief[key] = [_cut(each, items) if isinstance(each, dict) else each for each in value[:items]]
            brief |= {f"more_{key}": len(value) - items} if value[items:] else {}
        else:
            brief[key] = shorten(value, _TEXT) if isinstance(value, str) and key not in _WHOLE else value
    return brief
