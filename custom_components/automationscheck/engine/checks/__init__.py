"""The checks. Each gets the graph and the findings before it, so that one cause gives one finding."""

from collections.abc import Callable, Iterable, Sequence

from ..findings import Finding
from ..graph import Graph
from . import (
    busy_loop,
    chained_conflict,
    conflict,
    idle_trigger,
    impossible_condition,
    impossible_state,
    loop,
    race,
    stale_after_delay,
    trigger_id_collision,
    unknown_trigger_id,
)

type Check = Callable[[Graph, Sequence[Finding]], Iterable[Finding]]

CHECKS: dict[tuple[str, ...], Check] = {
    ("conflict",): conflict.check,
    ("loop", "self_trigger"): loop.check,
    ("race",): race.check,
    ("chained_conflict",): chained_conflict.check,
    ("stale_after_delay",): stale_after_delay.check,
    ("unknown_trigger_id",): unknown_trigger_id.check,
    ("trigger_id_collision",): trigger_id_collision.check,
    ("impossible_state",): impossible_state.check,
    ("impossible_condition",): impossible_condition.check,
    ("idle_trigger",): idle_trigger.check,
    ("busy_loop",): busy_loop.check,
}
"""The types of finding that each check makes, in the order in which the checks run."""
