"""The checks. Their order is that of findings of equal severity."""

from typing import Any

from .between import chained_conflict, conflict, loop, race, stale_after_delay
from .conditions import impossible_condition, impossible_state
from .declaration import Check
from .steps import busy_loop
from .triggers import idle_trigger, trigger_id_collision, unknown_trigger_id

CHECKS: tuple[Check[Any], ...] = (
    conflict.CHECK,
    loop.CHECK,
    race.CHECK,
    chained_conflict.CHECK,
    stale_after_delay.CHECK,
    unknown_trigger_id.CHECK,
    trigger_id_collision.CHECK,
    impossible_state.CHECK,
    impossible_condition.CHECK,
    idle_trigger.CHECK,
    busy_loop.CHECK,
)
TYPES = {name: check for check in CHECKS for name in check.types}
