"""What a step writes to the log, as the event that a watcher of the log hears."""

from collections.abc import Callable
from typing import Any

from ...logic.formulas import FALSE, TRUE
from ...model.behaviour import Channel, FlawSite, Signal, Step
from ...model.findings import Severity
from ...model.messages import text
from ...templates.evaluate.symbols import UNDEFINED, Symbol, unknown
from ..builder import BehaviourBuilder
from ..scope import Scope

_LOG = Channel("event", "system_log_event")
# Lower levels fire no event.
_LEVELS = ("WARNING", "ERROR", "CRITICAL")
_OWN_LOGGER = "homeassistant.components.system_log.external"
_FATAL = ("broken_template", "undefined_variable", "unknown_action")


def log_written(scope: Scope, step: Step, field: Callable[[str], Any]) -> None:
    """Of `system_log.write`."""
    if not scope.reading.is_heard(_LOG) or isinstance(level := _or(field("level"), "error"), Symbol):
        return
    if (level := str(level).upper()) in _LEVELS:
        message = field("message")
        known = not isinstance(message, Symbol)
        _record(scope.reading, step, level, _or(field("logger"), _OWN_LOGGER), [message] if known else None)


def log_failures(reading: BehaviourBuilder) -> None:
    """A step of its own that is certain to fail logs an error, which matters if it watches the log itself."""
    if (
        reading.flaw_sites
        and not reading.wait_steps
        and any(firing.channel == _LOG for firing in reading.firings)
    ):
        for flaw_site, _ in list(reading.flaw_sites):
            if _is_fatal(flaw_site) and flaw_site.location.routine is reading.routine:
                step = Step(
                    flaw_site.location,
                    text("step_fails"),
                    flaw_site.guard,
                    FALSE,
                    None,
                    (),
                    True,
                    way=flaw_site.way,
                )
                _record(reading, step, "ERROR", f"homeassistant.components.{reading.routine.entity_id}", None)


def _is_fatal(flaw_site: FlawSite) -> bool:
    flaw = flaw_site.flaw
    certain = flaw.severity is Severity.ERROR and flaw.when is TRUE and flaw.inside is TRUE
    return certain and flaw.type in _FATAL and flaw_site.location.path.startswith("actions")


def _or(value: Any, default: str) -> Any:
    return default if value is UNDEFINED else value


def _record(
    reading: BehaviourBuilder, step: Step, level: str, logger: Any, message: list[Any] | None
) -> None:
    data = {"event_type": _LOG.name, "data.level": level, "data.name": logger}
    data["data.message"] = message or unknown(("logged", step.location.path))
    data |= {f"data.{key}": unknown(("logged", key)) for key in ("count", "exception", "source", "timestamp")}
    reading.signals.append(Signal(step, _LOG, data, step.guard))
