"""Reads which missing entities and actions Spook, another custom integration, has already reported."""

import re

from homeassistant.core import HomeAssistant
from homeassistant.helpers import issue_registry as ir

SPOOK = "spook"
_ROUTINE = re.compile(r"(?:automation|script)\.\w+$")
_QUOTED = re.compile(r"`([^`\s]+)`")


def reported_by_spook(hass: HomeAssistant) -> frozenset[tuple[str, str]]:
    """Return pairs of an automation or script and a name that Spook's repairs report as unknown in it."""
    # Its repairs have no fixed format, so any placeholder may name the automation or list the ids.
    reported: set[tuple[str, str]] = set()
    for (domain, issue_id), issue in ir.async_get(hass).issues.items():
        if domain == SPOOK and issue.active and "unknown" in f"{issue_id} {issue.translation_key}":
            texts = [str(value) for value in (issue.translation_placeholders or {}).values()]
            matches = (_ROUTINE.search(issue_id), *map(_ROUTINE.fullmatch, texts))
            if routine := next(filter(None, matches), None):
                reported.update((routine[0], name) for each in texts for name in _QUOTED.findall(each))
    return frozenset(reported)
