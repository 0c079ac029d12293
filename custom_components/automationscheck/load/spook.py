"""What Spook, another custom integration, has already reported as missing."""

import re

from homeassistant.core import HomeAssistant
from homeassistant.helpers import issue_registry as ir

SPOOK = "spook"
_ROUTINE = re.compile(r"(?:automation|script)\.\w+$")
_QUOTED = re.compile(r"`([^`\s]+)`")


def told_by_spook(hass: HomeAssistant) -> frozenset[tuple[str, str]]:
    """Its repairs have no fixed format, so any placeholder may name the automation or list the ids."""
    told: set[tuple[str, str]] = set()
    for (domain, issue_id), issue in ir.async_get(hass).issues.items():
        if domain == SPOOK and issue.active and "unknown" in f"{issue_id} {issue.translation_key}":
            texts = [str(value) for value in (issue.translation_placeholders or {}).values()]
            matches = (_ROUTINE.search(issue_id), *map(_ROUTINE.fullmatch, texts))
            if routine := next(filter(None, matches), None):
                told.update((routine[0], name) for each in texts for name in _QUOTED.findall(each))
    return frozenset(told)
