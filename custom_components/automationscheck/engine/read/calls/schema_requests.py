"""Builds the variants of a call's data that are validated against its action's schema."""

from collections.abc import Iterator
from typing import Any

from ...config.tree_nodes import as_list
from ...domains.states import domain_of
from ...logic.formulas import TRUE, Formula
from ...model.behaviour import CallData
from ...model.inventory import SchemaRequest, encode_value
from ...templates.evaluate import value_types
from ...templates.evaluate.symbols import Choice, Lazy, Symbol, options
from .action_call import ActionCall

# A longer value is a message or similar free text, which schemas do not restrict.
_LENGTH = 200
_ALTERNATIVES = 8


def requests(call: ActionCall, action: str) -> tuple[CallData, ...]:
    """Return the variants of a call's data to validate, or nothing if its field names are unknown."""
    if not isinstance(call.target, dict) or "data" in call.flawed:
        return ()
    known = call.scope.builder.context.asked
    if call.single and not call.is_templated:
        key = (action, domain_of(call.single), repr(call.values), call.config.get("continue_on_error"))
        return known.get(key) or known.setdefault(key, _requests(call, action))
    return known.setdefault(found := _requests(call, action), found)


def _requests(call: ActionCall, action: str) -> tuple[CallData, ...]:
    tolerant, target = bool(call.config.get("continue_on_error")), _target(call)
    return tuple(
        CallData(
            SchemaRequest(action, tuple((fields | target).items())), guard & when, tolerant, example_field
        )
        for guard, data in options(call.values if call.whole is None else call.whole)
        if isinstance(data, dict)
        for fields, when, example_field in _variants(
            {str(key): value for key, value in data.items()}, call.flawed
        )
    )


def _variants(data: dict[str, Any], flawed: set[str]) -> Iterator[tuple[dict[str, str], Formula, str | None]]:
    """Yield the data with every varying field left blank, then with each alternative of one field."""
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
    """Return the target with each entity reduced to its domain, so that calls share a validation."""
    found = dict.fromkeys(call.target, "")
    named = as_list(call.target.get("entity_id"))
    if named and all(isinstance(each, str) and "." in each and "," not in each for each in named):
        domains = sorted({domain_of(each.strip().lower()) for each in named})
        found["entity_id"] = _json([f"{domain}.entity" for domain in domains])
    return found
