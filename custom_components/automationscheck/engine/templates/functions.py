"""Functions, methods, filters and tests, applied to constants or symbols."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
import re
from typing import Any

from homeassistant.exceptions import TemplateError as HassTemplateError
from jinja2 import TemplateError, Undefined
from jinja2.runtime import new_context

from ..logic.formulas import Var
from . import builtins, operators, subsets
from .symbols import FAILED, UNDEFINED, Ref, Symbol, Unknown, boolean, either, unknown
from .texts import Joined, text_test
from .world import READING, Absent, World

_ENTITY_ID = re.compile(r"[a-z_]+\.\w+")
_TEXT_TESTS = ("endswith", "match", "regex_match", "regex_search", "search", "startswith")
_DIFFERENT = ("ne", "!=")
_COMPARISONS = {
    "eq": "eq", "==": "eq", "equalto": "eq", "lt": "lt", "le": "lteq", "gt": "gt", "ge": "gteq", "in": "in",
    "<": "lt", "lessthan": "lt", "<=": "lteq", ">": "gt", "greaterthan": "gt", ">=": "gteq",
}  # fmt: skip


def call(
    world: World, text: str, kind: str, name: str, args: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    """A `function`, `method`, `filter` or `test` on arguments that are no choices."""
    operands = (*args, *keywords.values())
    if kind == "method":
        result = world.method(args[0], name, args[1:])
    else:
        result = None if keywords else world.call(name, text, *args)
    if (
        result is None
        and kind == "filter"
        and name in subsets.FILTERS
        and _needs_symbols(name, args, operands)
    ):
        result = _filters(world, text)(name, args, keywords)
    if result is None and any(isinstance(operand, Symbol) for operand in operands):
        result = _on_symbol(kind, name, args, keywords) if args else None
    elif result is None and (work := _builtin(kind, name, args, keywords)):
        try:
            result = operators.constant(name, work, *operands)
            return UNDEFINED if isinstance(result, Undefined) else result
        except TemplateError, HassTemplateError, re.error:
            pass  # Such as `map` with a filter that reads the home.
    if result is not None:
        return None if result is Absent else result
    unread = unknown((name, *keywords), *operands, when=world.when, volatile=name == "random")
    named = [item for arg in args for item in (arg if isinstance(arg, list) else [arg])]
    entities = [item for item in named if isinstance(item, str) and _ENTITY_ID.fullmatch(item)]
    reads = {Var(leaf, when=world.when) for e in entities for leaf in (e, *world.catalog.leaves(e))}
    return replace(unread, reads=unread.reads | reads)


def _needs_symbols(name: str, args: tuple[Any, ...], operands: tuple[Any, ...]) -> bool:
    """Whether a list holds symbols, or is put through a test that reads the home."""
    if any(isinstance(operand, Symbol) for operand in operands):
        return True
    return name in ("map", "reject", "select") and len(args) > 1 and args[1] in READING


def _filters(world: World, text: str) -> subsets.Filters:
    return subsets.Filters(
        world.member,
        lambda kind, name, *args: call(world, text, kind, name, args, {}),
        lambda value: operators.truth(value, text),
    )


def _builtin(
    kind: str, name: str, args: tuple[Any, ...], keywords: dict[str, Any]
) -> Callable[[], Any] | None:
    env = builtins.environment()
    if kind == "filter" and name in env.filters:
        return lambda: env.call_filter(name, args[0], args[1:], keywords, new_context(env, None, {}))
    if kind == "test" and name in env.tests:
        return lambda: env.call_test(name, args[0], args[1:], keywords)
    if kind == "method" and (method := builtins.method(args[0], name)):
        return partial(method, *args[1:], **keywords)
    if kind == "function" and (function := builtins.function(name)):
        return partial(function, *args, **keywords)
    return None


def _on_symbol(kind: str, name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """The few filters and tests that keep a symbol readable, else None."""
    value, *rest = args
    if kind == "test" and name in _COMPARISONS and len(rest) == 1:
        return operators.comparison(_COMPARISONS[name], value, rest[0])
    if kind == "test" and name in _DIFFERENT and len(rest) == 1:
        same = operators.comparison("eq", value, rest[0])
        return None if isinstance(same, Unknown) else boolean(~operators.truth(same, name))
    if name in _TEXT_TESTS and isinstance(value, Ref) and not any(isinstance(arg, Symbol) for arg in rest):
        return None if keywords else text_test(name, value, partial(_judge, kind, name, rest), *rest)
    if kind == "test" or name == "is_number":
        return operators.type_test(name, value)
    if name in ("default", "d"):
        fallback = rest[0] if rest else ""
        if value is UNDEFINED or (not isinstance(value, Symbol) and not value and rest[1:] == [True]):
            return Absent if fallback is None else fallback
        if isinstance(value, Ref) and value.kind == "any" and (rest[1:] == [True] or keywords.get("boolean")):
            return either(operators.truth(value, name), value, fallback)
        return None if isinstance(value, Unknown) else Absent if value is None else value
    if name in ("float", "int") or (name == "round" and rest in ([], [0]) and not keywords):
        default = None if name == "round" else rest[0] if rest else keywords.get("default")
        return FAILED if value is UNDEFINED else operators.as_number(name, value, default)
    if name == "string" and isinstance(value, Joined):
        return value
    if name in ("string", "trim") and isinstance(value, Ref) and value.kind != "number":
        return replace(value, kind="text")
    if isinstance(value, list) and name in ("count", "length", "list"):
        return value if name == "list" else len(value)
    return None


def _judge(kind: str, name: str, rest: list[Any], word: str) -> Any:
    work = _builtin(kind, name, (word, *rest), {})
    try:
        return work and operators.constant(name, work)
    except re.error:
        return None
