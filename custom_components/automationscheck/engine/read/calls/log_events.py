"""Records the `system_log_event` that a step fires when it writes to the log or fails."""

from collections.abc import Callable
from typing import Any

from ...logic.formulas import FALSE, TRUE
from ...model.behaviour import Channel, FlawSite, Signal, Step
from ...model.findings import Severity
from ...model.messages import text
from ...templates.evaluate.symbols import UNDEFINED, Symbol, unknown
from ..behaviour_builder import BehaviourBuilder
from ..scope import Scope

_LOG = Channel("event", "system_log_event")
# Lower levels fire no event.
_LEVELS = ("WARNING", "ERROR", "CRITICAL")
_OWN_LOGGER = "homeassistant.components.system_log.external"
_FATAL = ("broken_template", "undefined_variable", "unknown_action")


def log_written(scope: Scope, step: Step, field: Callable[[str], Any]) -> None:
    """Record the log event of a `system_log.write` call, if any automation listens for it."""
    if not scope.builder.is_heard(_LOG) or isinstance(level := _or(field("level"), "error"), Symbol):
        return
    if (level := str(level).upper()) in _LEVELS:
        message = field("message")
        known = None if isinstance(message, Symbol) else [message]
        scope.builder.signals.append(_log_event(step, level, _or(field("logger"), _OWN_LOGGER), known))


def log_failures(builder: BehaviourBuilder) -> None:
    """Record an error log event for each step that is sure to fail, if the automation triggers on the log."""
    if not builder.flaw_sites or builder.wait_steps or all(each.channel != _LOG for each in builder.firings):
        return
    for site, _ in builder.flaw_sites:
        if _is_fatal(site) and site.location.routine is builder.routine:
            step = Step(site.location, text("step_fails"), site.guard, FALSE, None, (), True, way=site.way)
            logger = f"homeassistant.components.{builder.routine.entity_id}"
            builder.signals.append(_log_event(step, "ERROR", logger, None))


def _is_fatal(flaw_site: FlawSite) -> bool:
    flaw = flaw_site.flaw
    certain = flaw.severity is Severity.ERROR and flaw.when is TRUE and flaw.inside is TRUE
    return certain and flaw.type in _FATAL and flaw_site.location.path.startswith("actions")


def _or(value: Any, default: str) -> Any:
    return default if value is UNDEFINED else value


def _log_event(step: Step, level: str, logger: Any, message: list[Any] | None) -> Signal:
    data = {"event_type": _LOG.name, "data.level": level, "data.name": logger}
    data["data.message"] = message or unknown(("logged", step.location.path))
    data |= {f"data.{key}": unknown(("logged", key)) for key in ("count", "exception", "source", "timestamp")}
    return Signal(step, _LOG, data, step.guard)
