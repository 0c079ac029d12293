"""Finds templates whose result is not of the type that their setting needs, and empty numeric ranges."""

from collections.abc import Callable, Iterator
import re
from typing import Any

from homeassistant.core import valid_entity_id

from ..config.jinja import templates_in
from ..config.tree_nodes import Config
from ..logic.formulas import TRUE, Var
from ..logic.value_sets import canonical, is_number
from ..model.findings import Severity
from ..model.flaws import Flaw
from ..model.messages import Value, quoted, text
from ..templates.evaluate import value_types
from ..templates.evaluate.symbols import FAILED, Symbol, options
from ..templates.lint.inspector import ALWAYS, BROKEN, NEVER, template_flaw

_REGISTRY_ID = 32
_NAMES = ("action", "entity")
_NOT_IN_NAMES = re.compile(r"[^\w.\s]|\w \w")


def wrong_results(written: Any, value: Any, need: str, fits: Callable[[Any], bool]) -> Iterator[Flaw]:
    """Yield a flaw for each result of a templated setting that is not the needed type, such as a duration."""
    if not (sites := templates_in(written)):
        return
    for guard, option in options(value):
        example = value_types.pattern_of(option) if value_types.is_wordy(option) else ""
        if example and (need not in _NAMES or _NOT_IN_NAMES.search(example)):
            reason = text("gives_words", example=quoted(example), need=text(f"need_{need}"))
        elif not isinstance(option, Symbol) and not fits(option):
            reason = text("gives", value=quoted(str(option)), need=text(f"need_{need}"))
        else:
            continue
        flaw = template_flaw(BROKEN, sites[0].text, reason, text(f"need_{need}_advice"))
        flaw.when, flaw.values = guard, (*flaw.values, option)
        yield flaw


def is_numeric(value: Any) -> bool:
    """Whether `float()` accepts the value."""
    try:
        float(value)
    except TypeError, ValueError, OverflowError:
        return False
    return True


def is_entities(value: Any) -> bool:
    """Whether the value is valid as a target's `entity_id`."""
    if isinstance(value, (list, tuple)):
        return all(isinstance(item, str) and is_entities(item) for item in value)
    # Home Assistant lower-cases a result of None to "none", the target that reaches nothing.
    items = [item.strip().lower() for item in str(value).split(",")]
    return all(
        valid_entity_id(item) or item in ("all", "none") or (len(item) == _REGISTRY_ID and item.isalnum())
        for item in items
    )


def range_flaw(value: Any, template: str, bounds: list[tuple[str, Any]]) -> Flaw | None:
    """Return a flaw if a numeric state's template gives no number, or a boolean that its bounds ignore."""
    values = [option for _, option in options(value) if option is not FAILED]
    live = isinstance(value, Symbol) and all(value_types.type_of(v) == value_types.BOOLEAN for v in values)
    if not live or not all(is_number(canonical(bound)) for _, bound in bounds):
        flaws = wrong_results(template, value, "number", _is_number_or_missing)
        return next((flaw for flaw in flaws if flaw.when is TRUE), None)
    outcomes = {
        all(number > float(bound) if name == "gt" else number < float(bound) for name, bound in bounds)
        for number in (0, 1)
    }
    if len(outcomes) > 1:
        return None
    kind = ALWAYS if True in outcomes else NEVER
    return template_flaw(kind, template, text("boolean_in_range"), text("boolean_in_range_advice"))


def _is_number_or_missing(value: Any) -> bool:
    """Whether a numeric state template may give this: a number, or no value to fail the condition."""
    return is_numeric(value) or value in (None, "unavailable", "unknown")


def empty_range(config: Config) -> Flaw | None:
    """Return a flaw if a numeric state condition's `above` and `below` let no number pass."""
    above, below = canonical(config.get("above")), canonical(config.get("below"))
    if not is_number(above) or not is_number(below) or above < below:
        return None
    reason = text("empty_range", above=Value(Var(""), above), below=Value(Var(""), below))
    advice, details = text("empty_range_advice"), {"reason": reason}
    return Flaw(NEVER, f"{above} {below}", reason, Severity.WARNING, advice, details, fragile=True)
