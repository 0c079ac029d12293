"""What a step writes to the log, as the event that a watcher of the log hears."""

from collections.abc import Callable
from typing import Any

from ..logic.formulas import FALSE, TRUE
from ..model.arguments import text
from ..model.behaviour import Channel, Sighting, Signal, Step
from ..model.findings import Severity
from ..templates.symbols import UNDEFINED, Symbol, unknown
from .reading import Reading
from .scope import Scope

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


def log_failures(reading: Reading) -> None:
    """A step of its own that is certain to fail logs an error, which matters if it watches the log itself."""
    if reading.sightings and not reading.halts and any(firing.channel == _LOG for firing in reading.firings):
        for sighting, _ in list(reading.sightings):
            if _is_fatal(sighting) and sighting.location.routine is reading.routine:
                step = Step(
                    sighting.location,
                    text("step_fails"),
                    sighting.guard,
                    FALSE,
                    None,
                    (),
                    True,
                    way=sighting.way,
                )
                _record(reading, step, "ERROR", f"homeassistant.components.{reading.routine.entity_id}", None)


def _is_fatal(sighting: Sighting) -> bool:
    flaw = sighting.flaw
    certain = flaw.severity is Severity.ERROR and flaw.when is TRUE and flaw.inside is TRUE
    return certain and flaw.type in _FATAL and sighting.location.path.startswith("actions")


def _or(value: Any, default: str) -> Any:
    return default if value is UNDEFINED else value


def _record(reading: Reading, step: Step, level: str, logger: Any, message: list[Any] | None) -> None:
    data = {"event_type": _LOG.name, "data.level": level, "data.name": logger}
    data["data.message"] = message or unknown(("logged", step.location.path))
    data |= {f"data.{key}": unknown(("logged", key)) for key in ("count", "exception", "source", "timestamp")}
    reading.signals.append(Signal(step, _LOG, data, step.guard))
