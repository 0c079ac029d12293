"""Holds the contents of one run's trace as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..config.entity_ids import entity_ids_in_text
from ..config.tree_nodes import Config

DROPPED = ("disallowed_recursion_detected", "failed_max_runs", "failed_single")
UNMET = "failed_conditions"
WAIT_RESULTS = frozenset({"delay", "wait"})
"""The keys of a step's result which show that it is a delay or a wait."""


class TraceStep(NamedTuple):
    """One execution of a condition or step in a trace."""

    path: str
    """The step's path as traces write it, such as `action/0`."""
    time: float
    result: Mapping[str, Any]
    error: str | None
    child: tuple[str, str] | None
    """The key and run id of the trace that this step started, if any."""

    @property
    def waits(self) -> bool:
        """Whether the step is a delay or a wait."""
        return not WAIT_RESULTS.isdisjoint(self.result)

    @property
    def is_waiting(self) -> bool:
        """Whether the step is a delay or a wait that has not ended."""
        if wait := self.result.get("wait"):
            return not wait.get("completed") and wait.get("remaining") != 0
        return self.waits and not self.result.get("done")


@dataclass(frozen=True, slots=True, eq=False)
class RunTrace:
    """The contents of one run's trace: its trigger, its steps and how it ended."""

    run_id: str
    context_id: str
    start: float
    config: Config
    execution: str | None
    """How the run ended, as Home Assistant's `script_execution` value."""
    running: bool
    error: str | None
    trigger: Mapping[str, Any]
    """The run's `trigger` variable."""
    steps: list[TraceStep]
    """The executed conditions and steps, in the order in which they began."""

    @property
    def failed_step(self) -> TraceStep | None:
        """The innermost step that has the run's error. The steps that enclose it have the error too."""
        failed = [step for step in self.steps if step.error and self.error in (step.error, "")]
        return failed[-1] if failed else None


def entity_in(source: str | None) -> str | None:
    """Return the entity id in a trigger's description, such as "state of light.hall", if it has one."""
    found = entity_ids_in_text(source or "")
    return found[0] if found and not (source or "").startswith(("event ", "mqtt ")) else None
