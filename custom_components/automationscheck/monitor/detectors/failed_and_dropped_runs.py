"""Detects failed and dropped runs. No event announces how a run ended, so traces are read a little later."""

from collections import defaultdict
from dataclasses import replace

from homeassistant.components.trace.models import BaseTrace
from homeassistant.exceptions import ServiceValidationError, TemplateError
from homeassistant.util import dt as dt_util
import probatio

from ...engine.config.trace_paths import node_at
from ...engine.config.tree import parse
from ...engine.config.tree_nodes import Config, Node
from ...engine.model.home import Routine
from ...engine.model.trace import DROPPED, UNMET, RunTrace
from ...engine.observations.model import CONFIRMED_BY_NAME, ERROR, FAILURES, Observation
from ...load.live.traces import (
    RunEnding,
    async_child,
    async_has_no_failed_run,
    async_live_routine,
    async_routine_by_key,
    async_traces,
    key_of,
    read_trace,
    run_ending,
)
from ...redaction.patterns import is_sensitive
from ..context import MonitorContext


class ErrorDetector:
    """Records observations of errors, repeated failures and dropped runs."""

    def __init__(self, context: MonitorContext) -> None:
        self.started: defaultdict[str, int] = defaultdict(int)
        """The number of runs that each automation and script has started since its traces were last read."""
        self._context = context
        self._since = dt_util.utcnow().timestamp()
        self._known: dict[str, dict[str, bool]] = {}
        """For each routine, the run ids of the traces last read, and whether each run had ended."""
        self._streaks: dict[str, tuple[Config, int]] = {
            routine.entity_id: (routine.config, observation.times)
            for observation in context.store.async_observations()
            if observation.kind == "failing"
            and observation.proven
            and (routine := async_routine_by_key(context.hass, observation.routines[0]))
        }
        """For each routine whose last run failed: its configuration, and how many runs failed in a row."""

    def keep_only(self, entity_ids: set[str]) -> None:
        """Forget all automations and scripts except these."""
        self._known = {name: each for name, each in self._known.items() if name in entity_ids}
        self._streaks = {name: each for name, each in self._streaks.items() if name in entity_ids}

    def read_traces(self, entity_id: str) -> None:
        """Record errors and dropped runs from the traces that a routine has finished since the last call."""
        started = self.started.pop(entity_id, 0)
        if entity_id not in self._streaks and async_has_no_failed_run(self._context.hass, entity_id):
            return
        routine = async_live_routine(self._context.hass, entity_id)
        if routine is None or not (traces := async_traces(self._context.hass, routine)):
            return
        known, ends = self._known.get(entity_id, {}), {trace: run_ending(trace) for trace in traces}
        self._known[entity_id] = {trace.run_id: end is not None for trace, end in ends.items()}
        new = [end for trace, end in ends.items() if trace.run_id not in known]
        if started > sum(end is None or _began(routine, end) for end in new):
            # Traces were pushed out unseen, and one of those runs may have gone well.
            self._streaks.pop(entity_id, None)
        for trace, end in ends.items():
            if end and end.time >= self._since and not known.get(trace.run_id):
                self._ended(routine, trace, end)

    def _ended(self, routine: Routine, trace: BaseTrace, end: RunEnding) -> None:
        store = self._context.store
        if end.error is not None:
            self._failed(routine, trace, end)
        elif end.execution in DROPPED:
            self._dropped(routine, trace, end)
        elif end.execution not in (UNMET, "cancelled"):
            self._streaks.pop(routine.entity_id, None)
            if observation := store.get("failing", routine):
                store.async_unprove(observation)

    def _dropped(self, routine: Routine, trace: BaseTrace, end: RunEnding) -> None:
        if routine.is_script or ("dropped_run", routine.key) not in self._context.check_result.confirmable:
            return
        key, path = routine.key, f"triggers/{read_trace(trace).trigger.get('idx')}"
        places, traces = ((key, path),), ((key, trace.run_id),)
        observation = Observation("dropped_run", (key,), path, places=places, traces=traces, last=end.time)
        self._context.store.async_add(observation)

    def _failed(self, routine: Routine, trace: BaseTrace, end: RunEnding) -> None:
        if (run_trace := read_trace(trace)).config is not routine.config:
            return  # It ran before an edit.
        stack, message = self._error_stack(routine, run_trace), run_trace.error or ""
        where = tuple((each.key, node.path) for each, node in reversed(stack))
        findings = (
            each for each in self._context.check_result.report.findings if each.type in CONFIRMED_BY_NAME
        )
        named = (each.subject for each in findings if each.extent.entities and each.subject in message)
        observation = Observation(
            ERROR,
            (routine.key,),
            "/".join(where[0]),
            places=where,
            traces=((routine.key, trace.run_id),),
            cause=type(end.error).__name__,
            named=tuple(named),
            last=end.time,
            of_the_action=end.execution == "error" and _is_the_actions_own(end.error),
        )
        store = self._context.store
        # The script's own trace has the same error.
        if len(stack) == 1:
            store.async_add(observation)
        config, streak = self._streaks.get(routine.entity_id, (None, 0))
        streak = streak + 1 if config is routine.config else 1
        self._streaks[routine.entity_id] = routine.config, streak
        if streak >= FAILURES or store.get("failing", routine):
            quotable = not is_sensitive(str(stack[-1][1].config))
            failing = replace(observation, kind="failing", subject="", proven=True, times=streak)
            store.async_add(replace(failing, complaint=message if quotable else ""))

    def _error_stack(self, routine: Routine, run_trace: RunTrace) -> list[tuple[Routine, Node]]:
        """Return the call stack of the step that raised, through the scripts that passed its error on."""
        root = parse(routine.config)
        if (step := run_trace.failed_step) is None:
            return [(routine, root)]
        child = async_child(self._context.hass, step)
        script = async_routine_by_key(self._context.hass, key_of(child)) if child else None
        inner = read_trace(child) if child else None
        deeper = self._error_stack(script, inner) if script and inner and inner.error is not None else []
        return [(routine, node_at(root, step.path)), *deeper]


def _is_the_actions_own(error: BaseException | None) -> bool:
    """Whether the action itself failed, and no template, name or value of the step is to blame."""
    step_errors = probatio.Invalid, ServiceValidationError, TemplateError
    return not any(isinstance(each, step_errors) for each in (error, error and error.__cause__))


def _began(routine: Routine, end: RunEnding) -> bool:
    """Whether an event announced the start of this run."""
    return routine.is_script or end.execution not in (UNMET, *DROPPED)
