"""Reads Home Assistant's traces of automation and script runs.

The trace integration's public functions restore and copy all traces, which is too slow for every run.
`tests/monitor` fails when a release moves what is used here instead.
"""

from collections.abc import Hashable, Mapping, Reversible
from datetime import datetime
from typing import Any, NamedTuple

from homeassistant.components.trace.const import DATA_TRACE
from homeassistant.components.trace.models import ActionTrace, BaseTrace
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import TemplateError
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.trace import TraceElement
from homeassistant.util import dt as dt_util

from ...engine.config.trace_paths import node_at
from ...engine.config.tree import parse
from ...engine.model.home import Routine
from ...engine.model.trace import DROPPED, UNMET, WAIT_RESULTS, RunTrace, TraceStep
from ..secret_ids import async_has_secret_id

_CONDITION_ERROR = TemplateError("the condition could not be worked out, and the log says why")


class RunEnding(NamedTuple):
    """When and how a run ended, and its error if it had one."""

    time: float
    execution: str | None
    error: BaseException | None


class TraceOutline(NamedTuple):
    """As much of a trace as tells whether a later run took the same course."""

    trigger: Mapping[str, Any]
    course: Hashable
    """The steps that the run has passed, which of them waited, and whether it is still running."""


@callback
def async_live_routine(hass: HomeAssistant, entity_id: str, known: Routine | None = None) -> Routine | None:
    """Return an automation or script as it is loaded now. That is the `known` one, unless it was edited."""
    component = hass.data.get(entity_id.partition(".")[0])
    entity: Any = component.get_entity(entity_id) if component else None
    if (config := getattr(entity, "raw_config", None)) is None:
        return None
    if known and known.config is config:
        return known
    secret_id = async_has_secret_id(hass, config)
    return Routine(entity_id, str(entity.name), entity.unique_id, config, secret_id=secret_id)


@callback
def async_routine_by_key(hass: HomeAssistant, key: str) -> Routine | None:
    """Return the loaded automation or script that has this `Routine.key`, if any."""
    domain, has_id, config_id = key.partition(":")
    entity_id = er.async_get(hass).async_get_entity_id(domain, domain, config_id) if has_id else key
    return async_live_routine(hass, entity_id) if entity_id else None


def key_of(trace: BaseTrace) -> str:
    """Return the `Routine.key` of the automation or script that a trace belongs to."""
    return trace.key.replace(".", ":", 1)


@callback
def async_traces(hass: HomeAssistant, routine: Routine) -> list[BaseTrace]:
    """Return the stored traces of a routine, oldest first. An automation without an id has none."""
    bucket = hass.data.get(DATA_TRACE, {}).get(routine.key.replace(":", ".", 1))
    return list(bucket.runs.values()) if bucket and routine.config_id is not None else []


@callback
def async_ran_since(hass: HomeAssistant, routine: Routine, time: float) -> bool:
    """Whether a routine has a trace that is under way, or that ended after this time."""
    ends = (run_ending(each) for each in async_traces(hass, routine) if isinstance(each, ActionTrace))
    return any(end is None or end.time >= time for end in ends)


@callback
def async_has_no_failed_run(hass: HomeAssistant, entity_id: str) -> bool:
    """Whether no stored trace of a routine shows an error or a dropped run."""
    traces = (trace for trace in _stored(hass, entity_id) if isinstance(trace, ActionTrace))
    return not any(_error(trace) or trace._script_execution in DROPPED for trace in traces)


@callback
def async_trace(hass: HomeAssistant, entity_id: str, context_id: str) -> BaseTrace | None:
    """Return the trace of a routine's run with this context id, if Home Assistant still has it."""
    for trace in reversed(_stored(hass, entity_id)):
        if trace.context.id == context_id:
            return trace
    return None


def _stored(hass: HomeAssistant, entity_id: str) -> Reversible[BaseTrace]:
    """Return a routine's stored traces without copying them, since this is called for many runs."""
    domain = entity_id.partition(".")[0]
    entity = hass.data[domain].get_entity(entity_id) if domain in hass.data else None
    if entity is None or entity.unique_id is None:
        return ()  # All automations without an id share one list, to which no link leads.
    bucket = hass.data[DATA_TRACE].get(f"{domain}.{entity.unique_id}")
    return bucket.runs.values() if bucket else ()


@callback
def async_traces_by_context(hass: HomeAssistant) -> dict[str, BaseTrace]:
    """Return all stored traces by context id. Where a script shares its caller's, the automation wins."""
    traces = [each for bucket in hass.data.get(DATA_TRACE, {}).values() for each in bucket.runs.values()]
    return {each.context.id: each for each in sorted(traces, key=lambda trace: trace.key, reverse=True)}


@callback
def async_child(hass: HomeAssistant, step: TraceStep) -> BaseTrace | None:
    """Return the trace that a step started, if Home Assistant still has it."""
    if step.child is None or (bucket := hass.data[DATA_TRACE].get(step.child[0])) is None:
        return None
    return bucket.runs.get(step.child[1])


def run_ending(trace: BaseTrace) -> RunEnding | None:
    """Return how a traced run ended, or None while it runs and for a trace from before a restart."""
    if not isinstance(trace, ActionTrace) or trace._timestamp_finish is None:
        return None
    return RunEnding(trace._timestamp_finish.timestamp(), trace._script_execution, _error(trace))


def has_hitch(trace: ActionTrace) -> bool:
    """Whether a finished run was dropped or ended early, or had an error or a condition that failed."""
    elements = (each for same_path in (trace._trace or {}).values() for each in same_path)
    return trace._script_execution not in ("cancelled", "finished", "not_triggered") or any(
        each._error or (each._result or {}).get("result") is False for each in elements
    )


def _error(trace: ActionTrace) -> BaseException | None:
    """Return a run's error. A condition, delay or repeat that fails to render leaves it only on its step."""
    if trace._script_execution == UNMET and not trace._error:
        tests = [each[-1] for path, each in (trace._trace or {}).items() if path.startswith("condition/")]
        # A condition that is false stops the run whatever an earlier one has raised.
        if not any(
            each.path.count("/") == 1 and (each._result or {}).get("result") is False for each in tests
        ):
            return next((each._error for each in tests if each._error), None)
    if trace._error or trace._script_execution != "aborted":
        return trace._error
    steps = [each[-1] for each in (trace._trace or {}).values()]
    if steps and _condition_step_raised(trace, steps[-1]):
        return _CONDITION_ERROR
    error = next((step._error for step in reversed(steps) if step.path.count("/") == 1), None)
    intended = isinstance(error, TimeoutError) or any("stop" in (step._result or ()) for step in steps)
    return None if intended else error


def _condition_step_raised(trace: ActionTrace, last: TraceElement) -> bool:
    """Whether a run ended at a template condition that raised. Its trace only lacks the entities it read."""
    is_bare = last._result == {"result": False} and last.path.count("/") == 1
    return is_bare and node_at(parse(trace._config or {}), last.path).kind == "template"


def trace_outline(trace: BaseTrace | None) -> TraceOutline | None:
    """Return a trace's outline, which is far cheaper than `read_trace`, or None if it has other traces."""
    if not isinstance(trace, ActionTrace) or not trace._trace:
        return None
    course: list[Hashable] = [trace._timestamp_finish is None]
    for same_path in trace._trace.values():
        for element in same_path:
            if element._child_key:
                return None
            course += element.path, WAIT_RESULTS.isdisjoint(element._result or ())
    first = next(iter(trace._trace.values()))[0]
    return TraceOutline(first._variables.get("trigger") or {}, tuple(course))


def read_trace(trace: BaseTrace) -> RunTrace:
    """Convert a trace to a `RunTrace`. In a trace from before a restart, states are plain mappings."""
    data = trace.as_extended_dict()
    elements = [element for each in data["trace"].values() for element in each]
    first = elements[0] if elements and elements[0]["path"].startswith("trigger") else {}
    steps = [_trace_step(element) for element in elements if element is not first]
    error = _error(trace) if isinstance(trace, ActionTrace) else None
    if error is _CONDITION_ERROR:
        steps[-1] = steps[-1]._replace(error=str(error))
    return RunTrace(
        trace.run_id,
        trace.context.id,
        _timestamp(data["timestamp"]["start"]),
        data["config"] or {},
        data["script_execution"],
        data["state"] == "running",
        data.get("error") if error is None else str(error),
        first.get("changed_variables", {}).get("trigger") or {},
        sorted(steps, key=lambda step: step.time),
    )


def _trace_step(element: Mapping[str, Any]) -> TraceStep:
    child = element.get("child_id")
    return TraceStep(
        element["path"],
        _timestamp(element["timestamp"]),
        element.get("result", {}),
        element.get("error"),
        (f"{child['domain']}.{child['item_id']}", child["run_id"]) if child else None,
    )


def _timestamp(time: datetime | str) -> float:
    return (dt_util.parse_datetime(time, raise_on_error=True) if isinstance(time, str) else time).timestamp()
