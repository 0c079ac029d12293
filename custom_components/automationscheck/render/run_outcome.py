"""Reads from a trace how a run went: finished, dropped, failed, or stopped by a condition."""

from collections.abc import Callable, Iterator
import re
from typing import NamedTuple

from homeassistant.const import STATE_UNAVAILABLE

from ..engine.config.trace_paths import node_at
from ..engine.config.tree import parse
from ..engine.config.tree_nodes import Node, as_list
from ..engine.logic.formulas import STATE, Var
from ..engine.model.behaviour import WrittenConditions
from ..engine.model.catalog import Catalog
from ..engine.model.home import Routine
from ..engine.model.location import Location
from ..engine.model.messages import Argument, NamedTarget, RunError, Text, Value, listing, text
from ..engine.model.trace import DROPPED, UNMET, RunTrace, TraceStep
from ..redaction.patterns import is_sensitive

_ACTION_RESULT_KEYS = ("event", "params", "scene")
_MOST_OPTIONS = 8
# A numeric condition says only this of a sensor that has no value.
_NOT_NUMERIC = re.compile(r"value '(unavailable|unknown)' is non-numeric")


type StateThen = Callable[[str, float], str | None]
"""A function that returns the state that an entity had at a time, or None if that is not known."""


class RunOutcome(NamedTuple):
    """How a run ended, at which step, and the sentences that say so. `name` appears in the response."""

    name: str
    path: str | None
    sentences: list[Text]


class TraceReader:
    """Explains one trace. A trace from before an edit is not quoted, since its secrets are not known."""

    def __init__(
        self, routine: Routine, trace: RunTrace, catalog: Catalog, state_then: StateThen = lambda *_: None
    ) -> None:
        self._routine, self._trace, self._catalog, self._state_then = routine, trace, catalog, state_then
        self._current = trace.config == routine.config
        self._root = parse(routine.config if self._current else trace.config)

    def outcome(self) -> RunOutcome:
        """Return how the run ended, with a remark if the routine has been edited since."""
        found = self._outcome()
        found = found._replace(sentences=[*found.sentences, *self._missed_targets()])
        return found if self._current else found._replace(sentences=[*found.sentences, text("why_edited")])

    def _outcome(self) -> RunOutcome:
        trace = self._trace
        last = trace.steps[-1] if trace.steps else None
        # In `parallel`, the step that began last need not be the one that holds or ends the run.
        waiting = next((step for step in reversed(trace.steps) if step.is_waiting), last)
        if trace.running:
            return self._at("running", waiting, "why_running")
        if trace.execution in DROPPED:
            return RunOutcome("dropped", None, [text(f"why_{trace.execution}")])
        if trace.error is not None:
            return self._error(trace.failed_step, trace.error)
        if last is None or waiting is None:
            return RunOutcome("stopped" if trace.execution == "cancelled" else "ran", None, [text("why_ran")])
        for step in trace.steps:
            if "stop" in step.result:
                return self._at("error" if step.result.get("error") else "stopped", step, "why_stop_step")
            if step.result.get("timeout"):
                return self._at("stopped", step, "why_timed_out")
        # A run that is stopped inside its last step can count as finished.
        if trace.execution in ("cancelled", None) or waiting.is_waiting:
            return self._at("stopped", waiting, "why_cancelled")
        if trace.execution == "aborted" and last.error and last.result.get("result") is not False:
            return self._error(last, last.error)
        if trace.execution in (UNMET, "aborted"):
            return self._condition()
        refused = [step for step in trace.steps if step.result.get("result") is False]
        acted = any(key in step.result for step in trace.steps for key in _ACTION_RESULT_KEYS)
        if refused and not acted and all(self._node(step).kind != "device" for step in trace.steps):
            reasons = [*self._passed_over()] or self._unmet(refused[-1])
            return RunOutcome("ran", None, [text("why_ran_idle"), *reasons])
        failed = dict.fromkeys(self._node(step) for step in trace.steps if step.error)
        excused = (self._place(node) for node in failed if node.config.get("continue_on_error"))
        return RunOutcome(
            "ran",
            None,
            [text("why_ran"), *(text("why_excused", place=at) for at in excused), *self._passed_over()],
        )

    def _passed_over(self) -> Iterator[Text]:
        """Yield why each option was passed over, for the last "Choose" that took none."""
        steps = self._trace.steps
        chooses = [each for each in steps if self._node(each).kind == "choose"]
        if not self._current or not chooses or isinstance(chooses[-1].result.get("choice"), int):
            return
        option = re.compile(rf"{chooses[-1].path}/choose/(\d+)/conditions/\d+")
        failed = (each for each in steps if each.time >= chooses[-1].time and _has_failed(each))
        tests = {match[1]: each for each in failed if (match := option.fullmatch(each.path))}
        yield from [text("why_no_option", place=self._place(self._node(chooses[-1])))] * bool(tests)
        for number, test in list(tests.items())[:_MOST_OPTIONS]:
            yield text("why_option", number=int(number) + 1)
            yield from self._unmet(test)

    def _missed_targets(self) -> Iterator[Text]:
        """Yield a sentence on the entities that steps commanded in vain, as they were unavailable."""
        targets = (pair for pair in commanded_in(self._trace) if self._state_then(*pair) == STATE_UNAVAILABLE)
        if missed := list(dict.fromkeys(name for name, _ in targets)):
            yield text(
                "why_target_unavailable", entities=listing(map(NamedTarget, missed)), count=len(missed)
            )

    def _node(self, step: TraceStep) -> Node:
        return node_at(self._root, step.path)

    def _place(self, node: Node | None) -> Argument:
        return Location(self._routine, node.path) if node and node.path else text("why_its_start")

    def _at(self, name: str, step: TraceStep | None, key: str, **arguments: Argument) -> RunOutcome:
        node = self._node(step) if step else None
        sentence = text(key, place=self._place(node), **arguments)
        return RunOutcome(name, node.path if node else None, [sentence])

    def _error(self, step: TraceStep | None, message: str) -> RunOutcome:
        node = self._node(step) if step else self._root
        quotable = self._current and not is_sensitive(str(node.config))
        return self._at("error", step, "why_error", error=RunError("", message if quotable else ""))

    def _condition(self) -> RunOutcome:
        """Return the outcome of a run that a condition stopped: the outermost one that failed last."""
        steps = self._trace.steps
        failed = list(filter(_has_failed, steps))
        if not failed:
            return self._at("condition", None, "why_condition")
        around = (step for step in failed if f"{steps[-1].path}/".startswith(f"{step.path}/"))
        step = next((each for each in around if self._node(each).role == "condition"), failed[-1])
        node = self._node(step)
        sentences = [text("why_condition", place=self._place(node)), *self._unmet(step)]
        return RunOutcome("condition", node.path, sentences)

    def _unmet(self, step: TraceStep) -> Iterator[Text]:
        """Yield sentences on what a failed condition requires, and what it found."""
        if not self._current or (node := self._node(step)).role != "condition":
            return
        yield text("why_needs", condition=WrittenConditions(self._routine, (node,)))
        scope = step.path.partition("/entity_id/")[0]
        inner = [each for each in self._trace.steps if f"{each.path}/".startswith(f"{scope}/")]
        read = {name: each.time for each in inner for name in each.result.get("entities") or ()}
        states = (
            (Var(name), state)
            for name in sorted(read)
            if (state := self._state_then(name, read[name])) is not None
        )
        found = [value for each in inner if (value := self._found(each))]
        if found := found + [text("why_was", what=var, value=Value(var, state)) for var, state in states]:
            yield text("why_found", values=listing(found))
        if error := next(filter(None, (each.error for each in inner)), None):
            yield text("why_untestable", error=RunError("", "" if is_sensitive(str(node.config)) else error))

    def _found(self, step: TraceStep) -> Text | None:
        node = self._node(step)
        entity_ids = self._catalog.entity_ids(node.config.get("entity_id"))
        _, listed, position = step.path.rpartition("/entity_id/")
        index = int(position) if listed and position.isdecimal() else 0
        if index < len(entity_ids) and (down := _NOT_NUMERIC.match(str(step.result.get("message")))):
            return text("why_was", what=Var(entity_ids[index]), value=Value(Var(entity_ids[index]), down[1]))
        if "state" not in step.result or index >= len(entity_ids):
            return None
        var = Var(entity_ids[index], node.config.get("attribute") or STATE)
        if "value_template" in node.config:
            quotable = not is_sensitive(str(node.config))
            return text("why_gave", value=str(step.result["state"])) if quotable else None
        key = "why_was_briefly" if "duration" in step.result and not step.result.get("result") else "why_was"
        return text(key, what=var, value=Value(var, step.result["state"]))


def _has_failed(step: TraceStep) -> bool:
    return step.result.get("result") is False or bool(step.error)


def commanded_in(trace: RunTrace) -> Iterator[tuple[str, float]]:
    """Yield each entity that a step of a run names as its target, with the step's time."""
    for step in trace.steps:
        call = step.result.get("params") or {}
        named = (call.get("target") or {}).get("entity_id") or (call.get("service_data") or {}).get(
            "entity_id"
        )
        yield from ((each, step.time) for each in as_list(named) if isinstance(each, str))


def states_needed(trace: RunTrace) -> list[tuple[str, float]]:
    """Return the entities and times about which a `TraceReader` may ask."""
    return [
        *commanded_in(trace),
        *((name, each.time) for each in trace.steps for name in each.result.get("entities") or ()),
    ]
