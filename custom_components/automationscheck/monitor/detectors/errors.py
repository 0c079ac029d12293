"""How runs ended. No event tells that, so their traces are looked at a little later."""

from collections import defaultdict
from dataclasses import replace

from homeassistant.components.trace.models import BaseTrace
from homeassistant.exceptions import ServiceValidationError, TemplateError
from homeassistant.util import dt as dt_util
import probatio

from ...engine.config.nodes import Config, Node
from ...engine.config.trace_paths import node_at
from ...engine.config.tree import parse
from ...engine.model.home import Routine
from ...engine.observations.model import ERROR, FAILURES, NAMING, Observation
from ...load.live.traces import (
    DROPPED,
    UNMET,
    RunEnding,
    RunTrace,
    account,
    async_all_went_well,
    async_child,
    async_live_routine,
    async_routine_by_key,
    async_traces,
    ending,
    key_of,
)
from ...redaction.patterns import is_sensitive
from ..context import MonitorContext


class ErrorDetector:
    """Counts errors and dropped runs."""

    def __init__(self, post: MonitorContext) -> None:
        self.started: defaultdict[str, int] = defaultdict(int)
        """The runs of each automation and script since it was last looked at."""
        self._post = post
        self._since = dt_util.utcnow().timestamp()
        self._known: dict[str, dict[str, bool]] = {}
        """For each, whether the runs that were last there had ended."""
        self._streaks: dict[str, tuple[Config, int]] = {
            routine.entity_id: (routine.config, mark.times)
            for mark in post.evidence.async_marks()
            if mark.kind == "failing"
            and mark.proven
            and (routine := async_routine_by_key(post.hass, mark.routines[0]))
        }
        """Of those whose last run failed: how many did so running, with which configuration."""

    def forget(self, entity_ids: set[str]) -> None:
        """All but these."""
        self._known = {name: each for name, each in self._known.items() if name in entity_ids}
        self._streaks = {name: each for name, each in self._streaks.items() if name in entity_ids}

    def look_at(self, entity_id: str) -> None:
        """Take in the runs of an automation or script that have ended since last time."""
        started = self.started.pop(entity_id, 0)
        if entity_id not in self._streaks and async_all_went_well(self._post.hass, entity_id):
            return
        routine = async_live_routine(self._post.hass, entity_id)
        if routine is None or not (traces := async_traces(self._post.hass, routine)):
            return
        known, ends = self._known.get(entity_id, {}), {trace: ending(trace) for trace in traces}
        self._known[entity_id] = {trace.run_id: end is not None for trace, end in ends.items()}
        new = [end for trace, end in ends.items() if trace.run_id not in known]
        if started > sum(end is None or _began(routine, end) for end in new):
            # Traces were pushed out unseen, and one of those runs may have gone well.
            self._streaks.pop(entity_id, None)
        for trace, end in ends.items():
            if end and end.time >= self._since and not known.get(trace.run_id):
                self._ended(routine, trace, end)

    def _ended(self, routine: Routine, trace: BaseTrace, end: RunEnding) -> None:
        evidence = self._post.evidence
        if end.error is not None:
            self._failed(routine, trace, end)
        elif end.execution in DROPPED:
            self._dropped(routine, trace, end)
        elif end.execution not in (UNMET, "cancelled"):
            self._streaks.pop(routine.entity_id, None)
            if mark := evidence.get("failing", routine):
                evidence.async_lapse(mark)

    def _dropped(self, routine: Routine, trace: BaseTrace, end: RunEnding) -> None:
        if routine.is_script or ("dropped_run", routine.key) not in self._post.check_result.suspects:
            return
        path, traces = f"triggers/{account(trace).trigger.get('idx')}", ((routine.key, trace.run_id),)
        mark = Observation(
            "dropped_run", (routine.key,), path, places=((routine.key, path),), traces=traces, last=end.time
        )
        self._post.evidence.async_add(mark)

    def _failed(self, routine: Routine, trace: BaseTrace, end: RunEnding) -> None:
        if (told := account(trace)).config is not routine.config:
            return  # It ran before an edit.
        way, complaint = self._way(routine, told), told.error or ""
        where = tuple((each.key, node.path) for each, node in reversed(way))
        findings = (each for each in self._post.check_result.report.findings if each.type in NAMING)
        mark = Observation(
            ERROR,
            (routine.key,),
            "/".join(where[0]),
            places=where,
            traces=((routine.key, trace.run_id),),
            cause=type(end.error).__name__,
            named=tuple(
                each.subject for each in findings if each.extent.entities and each.subject in complaint
            ),
            last=end.time,
            of_the_action=end.execution == "error" and _is_the_actions_own(end.error),
        )
        evidence = self._post.evidence
        # The script's own trace has the same error.
        if len(way) == 1:
            evidence.async_add(mark)
        config, streak = self._streaks.get(routine.entity_id, (None, 0))
        streak = streak + 1 if config is routine.config else 1
        self._streaks[routine.entity_id] = routine.config, streak
        if streak >= FAILURES or evidence.get("failing", routine):
            quotable = not is_sensitive(str(way[-1][1].config))
            failing = replace(mark, kind="failing", subject="", proven=True, times=streak)
            evidence.async_add(replace(failing, complaint=complaint if quotable else ""))

    def _way(self, routine: Routine, told: RunTrace) -> list[tuple[Routine, Node]]:
        """To the step that raised, through the scripts that passed its error on."""
        root = parse(routine.config)
        if (step := told.failed_step) is None:
            return [(routine, root)]
        child = async_child(self._post.hass, step)
        script = async_routine_by_key(self._post.hass, key_of(child)) if child else None
        inner = account(child) if child else None
        deeper = self._way(script, inner) if script and inner and inner.error is not None else []
        return [(routine, node_at(root, step.path)), *deeper]


def _is_the_actions_own(error: BaseException | None) -> bool:
    """Whether no template, name or value of the step can be behind it."""
    chain = (error, error and error.__cause__)
    return not any(
        isinstance(each, probatio.Invalid | ServiceValidationError | TemplateError) for each in chain
    )


def _began(routine: Routine, end: RunEnding) -> bool:
    """Whether an event told of its start."""
    return routine.is_script or end.execution not in (UNMET, *DROPPED)
