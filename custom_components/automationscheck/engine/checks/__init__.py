"""The checks. Each gets the graph and the findings before it, so that one cause gives one finding."""

from collections.abc import Callable, Iterable, Sequence

from ..analysis.graph import Graph
from ..model.findings import Finding
from .between import chained_conflict, conflict, loop, race, stale_after_delay
from .conditions import impossible_condition, impossible_state
from .steps import busy_loop
from .triggers import idle_trigger, trigger_id_collision, unknown_trigger_id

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
