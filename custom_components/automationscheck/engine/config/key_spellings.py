"""Lists the keys of automations and scripts that have several spellings or share one role."""

from collections.abc import Mapping
from typing import Any

LABEL_KEYS = frozenset({"alias", "description", "metadata", "note"})
"""The keys that only describe something to people, and have no effect on a run."""
ACTION_KEYS = ("action", "service", "service_template")
DATA_KEYS = ("data", "data_template")
VARIABLE_KEYS = ("variables", "trigger_variables")
TARGET_KEYS = ("entity_id", "device_id", "area_id", "floor_id", "label_id")


def action_of(step: Mapping[str, Any]) -> Any:
    """Return the action that a step calls, in whichever spelling, or None if it calls none."""
    return next((step[key] for key in ACTION_KEYS if key in step), None)
