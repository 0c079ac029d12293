"""A call's data in the shapes that its action's schema is asked about."""

from collections.abc import Iterator
from typing import Any

from ...config.nodes import as_list
from ...domains.states import domain_of
from ...logic.formulas import TRUE, Formula
from ...model.behaviour import CallData
from ...model.inventory import SchemaRequest, encode_value
from ...templates.evaluate import value_types
from ...templates.evaluate.symbols import Choice, Lazy, Symbol, options
from .action_call import ActionCall

# A longer value is a message or the like, of which schemas ask nothing.
_LENGTH = 200
_ALTERNATIVES = 8


def requests(call: ActionCall, action: str) -> tuple[CallData, ...]:
    """None where not even the names of the fields are known."""
    if not isinstance(call.target, dict) or "data" in call.flawed:
        return ()
    known = call.scope.reading.sources.asked
    if call.single and not call.is_templated:
        key = (action, domain_of(call.single), repr(call.values), call.config.get("continue_on_error"))
        return known.get(key) or known.setdefault(key, _requests(call, action))
    return known.setdefault(found := _requests(call, action), found)


def _requests(call: ActionCall, action: str) -> tuple[CallData, ...]:
    excused, target = bool(call.config.get("continue_on_error")), _target(call)
    return tuple(
        CallData(SchemaRequest(action, tuple((fields | target).items())), guard & when, excused, wordy)
        for guard, data in options(call.values if call.whole is None else call.whole)
        if isinstance(data, dict)
        for fields, when, wordy in _shapes({str(key): value for key, value in data.items()}, call.flawed)
    )


def _shapes(data: dict[str, Any], flawed: set[str]) -> Iterator[tuple[dict[str, str], Formula, str | None]]:
    """With all that varies left open, and then with each alternative of one field."""
    fields = {key: "" if key in flawed else _json(value) for key, value in data.items()}
    yield fields, TRUE, None
    for key, value in data.items():
        if isinstance(value, Symbol) and key not in flawed:
            alternatives = value.options[:_ALTERNATIVES] if isinstance(value, Choice) else options(value)
            for guard, option in alternatives:
                if value_types.is_wordy(option):
                    yield fields | {key: _json(value_types.pattern_of(option))}, guard, key
                elif written := _json(option):
                    yield fields | {key: written}, guard, None


def _json(value: Any) -> str:
    if isinstance(value, (Symbol, Lazy)):
        return ""
    try:
        written = encode_value(value)
    except TypeError, ValueError:
        return ""
    return written if len(written) <= _LENGTH else ""


def _target(call: ActionCall) -> dict[str, str]:
    """Only the domain of an entity can matter to a schema, so calls to different ones share an answer."""
    found = dict.fromkeys(call.target, "")
    named = as_list(call.target.get("entity_id"))
    if named and all(isinstance(each, str) and "." in each and "," not in each for each in named):
        domains = sorted({domain_of(each.strip().lower()) for each in named})
        found["entity_id"] = _examples(domains)
    return found


def _examples(domains: list[str]) -> str:
    return _json([f"{domain}.entity" for domain in domains])
