"""Registers all checks. Findings of equal severity are listed in the order of `CHECKS`."""

from typing import Any

from .between import chained_conflict, conflict, loop, race, stale_after_delay
from .check import Check
from .conditions import constant_condition, impossible_condition, impossible_state
from .references import group_cycle, not_loaded, unknown_attribute, unknown_names
from .rules import broken_rule
from .steps import busy_loop, invalid_action, unused_input
from .templates import broken_template, undefined_variable
from .time import cut_short, dropped_run, ineffective_guard, interrupted_run
from .triggers import (
    fires_on_reconnect,
    idle_trigger,
    missed_trigger,
    trigger_id_collision,
    unknown_trigger_id,
)

CHECKS: tuple[Check[Any], ...] = (
    broken_rule.CHECK,
    conflict.CHECK,
    loop.CHECK,
    race.CHECK,
    chained_conflict.CHECK,
    stale_after_delay.CHECK,
    cut_short.CHECK,
    dropped_run.CHECK,
    ineffective_guard.CHECK,
    unknown_trigger_id.CHECK,
    trigger_id_collision.CHECK,
    impossible_state.CHECK,
    impossible_condition.CHECK,
    idle_trigger.CHECK,
    busy_loop.CHECK,
    not_loaded.CHECK,
    unknown_names.CHECK,
    unknown_attribute.CHECK,
    undefined_variable.CHECK,
    broken_template.CHECK,
    invalid_action.CHECK,
    constant_condition.CHECK,
    unused_input.CHECK,
    missed_trigger.CHECK,
    group_cycle.CHECK,
    fires_on_reconnect.CHECK,
    interrupted_run.CHECK,
)
TYPES = {name: check for check in CHECKS for name in check.types}
FIXABLE = frozenset(name for name, check in TYPES.items() if check.fixes)
CONFIRMATIONS = {name: check.confirmed_by for name, check in TYPES.items() if check.confirmed_by}
