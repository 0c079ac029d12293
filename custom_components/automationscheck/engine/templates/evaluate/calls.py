"""Calls in a template: of functions, methods, filters, tests and macros."""

from dataclasses import dataclass, field
from math import prod
from typing import Any

from jinja2 import nodes

from ...logic.formulas import NOW
from ...model.messages import quoted, text
from ..lint import constant_tests, entity_references, error_causes, misused_calls
from ..lint.inspector import ErrorCause
from . import operators, signatures, subsets
from .base import EvaluatorBase, UnreadableError, bounded
from .functions import NUMBER_FILTERS, call
from .symbols import UNDEFINED, Handle, Ref, Symbol, Unknown, either, mapping, unknown

type CallNode = nodes.Filter | nodes.Test | nodes.Call

_IIF = ("value", "if_true", "if_false", "if_none")
_ON_TEXT = frozenset({"lower", "upper", "title", "capitalize", "replace", "split", "startswith", "endswith"})
_DEFAULTS = ("default", "d")
_FOR_UNDEFINED = (*_DEFAULTS, "defined", "undefined")
_MACRO_DEPTH = 8


@dataclass(slots=True, unsafe_hash=True)
class Macro(Unknown):
    """One that the template itself defines."""

    node: Any = field(default=None, compare=False, repr=False)


class CallEvaluator(EvaluatorBase):
    """Applies things to their arguments."""

    oddity: ErrorCause | None = None
    """Why the latest call or comparison has only one outcome, if that is odd."""

    def is_generator(self, node: nodes.Node | None) -> bool:
        """Whether its value gives items one by one. Here it is followed as a list."""
        if isinstance(node, nodes.Name):
            return node.name in self.generators
        return isinstance(node, nodes.Filter) and node.name in misused_calls.GENERATORS

    def apply(self, node: CallNode) -> Any:
        """The result of any of them."""
        kind, name, subject = _named(node)
        parts = [*([subject] if subject else ()), *node.args]
        callee = self._callee(node, name) if kind == "function" else None
        args = [
            self.expression(part, guarded=isinstance(callee, Macro) or _passes_on(node, name, position))
            for position, part in enumerate(parts)
        ]
        args, keywords = self._with_the_rest(node, args)
        self.oddity = None
        if isinstance(callee, Macro):
            return self._macro(callee.node, args, keywords, parts)
        if callee is not None or kind == "other":
            owner = args[0] if kind == "other" else callee
            return call(self.world, self.text, "other", "", (owner, *args), keywords)
        if kind == "function" and name == "dict" and len(args) < 2 and all(isinstance(a, dict) for a in args):
            return bounded(mapping(dict(*args, **keywords)))
        if kind == "function" and name == "namespace":
            return self._namespace(args, keywords)
        if name == "iif" and args:
            return self._iif(dict(zip(_IIF, args, strict=False)) | keywords)
        self._inspect(node, kind, name, args, parts)
        if kind == "test" and name in _FOR_UNDEFINED and _is_state_attr(parts[0]):
            result = name == "defined"
        else:
            result = self._call(node, kind, name, args, keywords, parts)
        if isinstance(result, bool):
            self.oddity = self._oddity(name, args, parts, result)
        return result

    def _callee(self, node: CallNode, name: str) -> Any:
        """None if it is one of Home Assistant's own."""
        if name in self.locals:
            return self.locals[name]
        if signatures.exists("function", name):
            return None
        if name not in self.variables and not self.world.catalog.is_template_name(name):
            cause = error_causes.undefined_name(name, self.locals, called=True)
            self.inspector.report(node, cause, raises=True)
        return unknown(("global", name))

    def _with_the_rest(self, node: CallNode, args: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        keywords = {str(pair.key): self.expression(pair.value, guarded=True) for pair in node.kwargs}
        more = self.expression(node.dyn_args) if node.dyn_args else []
        named = self.expression(node.dyn_kwargs) if node.dyn_kwargs else {}
        if not isinstance(more, (list, tuple)) or not isinstance(named, dict):
            raise UnreadableError
        return [*args, *more], keywords | {str(key): value for key, value in named.items()}

    def _call(
        self,
        node: CallNode,
        kind: str,
        name: str,
        args: list[Any],
        keywords: dict[str, Any],
        parts: list[nodes.Expr],
    ) -> Any:
        if name in subsets.FILTERS:
            # Each member of one list may be compared with each of another.
            self.spend(
                prod(len(subsets.members_of(arg) or [arg]) for arg in args if isinstance(arg, Symbol)) - 1
            )
        if name in _ON_TEXT and args:
            args[0] = self.spread(args[0])

        def apply(*values: Any) -> Any:
            named = dict(zip(keywords, values[len(args) :], strict=True))
            return call(self.world, self.text, kind, name, values[: len(args)], named)

        return self.attempt(
            node,
            (kind, name, self.world.when, *keywords),
            apply,
            (*args, *keywords.values()),
            parts,
            lambda values: error_causes.failed_call(kind, name, values, tuple(keywords)),
        )

    def _inspect(
        self, node: CallNode, kind: str, name: str, args: list[Any], parts: list[nodes.Expr]
    ) -> None:
        if not parts:
            return
        inspector, subject = self.inspector, parts[0]
        if kind != "method":
            entity_references.note_call(inspector, name, args)
            if isinstance(subject, nodes.Const):
                entity_references.note_listing(inspector, name, subject.value)
            # The way here may have made sure that a state is a number.
            tested = isinstance(args[0], Ref) and args[0].var in inspector.path.reads
            if not tested and (cause := misused_calls.misuse(node, name, args, self.world.catalog)):
                inspector.report(node, cause, raises=False)
        if kind == "filter" and name in misused_calls.NEED_A_LIST and self.is_generator(subject):
            cause = ErrorCause(
                text("no_list", name=quoted(name)), text("no_list_advice", name=name), word=name
            )
            inspector.report(node, cause, raises=True)
        if name in _FOR_UNDEFINED or name == "none":
            entity_references.note_test(inspector, args[0])
        if name in _FOR_UNDEFINED and isinstance(args[0], Ref) and _is_state_attr(subject):
            # It gives None, which is defined.
            if len(args) + len(node.kwargs) < 3:
                inspector.notes.unguarded[args[0].var.at(NOW)] = "default" if name in _DEFAULTS else "defined"
        elif kind == "method" or (name in NUMBER_FILTERS and len(args) == 1 and not node.kwargs):
            self.needs_value(node, args[0])
        if (
            name == "is_state"
            and all(type(part) in (nodes.Const, nodes.List) for part in parts[:2])
            and args[1:]
        ):
            inspector.notes.states.append((str(args[0]).lower(), args[1], False))

    def _oddity(self, name: str, args: list[Any], parts: list[nodes.Expr], result: bool) -> ErrorCause | None:
        if not parts:
            return None
        if name == "is_state" and len(args) == 2 and not result:
            state = self.world.call("states", self.text, args[0])
            return constant_tests.of_comparison("in" if isinstance(args[1], list) else "eq", state, args[1])
        if (
            name in ("startswith", "endswith")
            and not result
            and args[1:]
            and constant_tests.follows_states(args[0])
        ):
            return constant_tests.never_among(constant_tests.values_of(args[0]), args[1:2])
        return constant_tests.of_type_test(name, parts[0])

    def _macro(
        self, macro: nodes.Macro, args: list[Any], keywords: dict[str, Any], parts: list[nodes.Expr]
    ) -> Any:
        if self.loops > _MACRO_DEPTH:
            raise UnreadableError
        names, outer, blames = [each.name for each in macro.args], self.locals, self.blames
        self.locals = outer | {name: unknown((self.text, name)) for name in ("caller", "kwargs", "varargs")}
        self.blames = dict(blames)
        defaults = dict(zip(names[::-1], macro.defaults[::-1], strict=False))
        given = dict(zip(names, args, strict=False)) | keywords
        for name in names:
            if name in given or name not in defaults:
                self.locals[name] = given.get(name, UNDEFINED)
            else:
                self.locals[name] = self.expression(defaults[name], guarded=True)
            self.blames.pop(name, None)
        self.blames |= {
            name: b for name, part in zip(names, parts, strict=False) if (b := self.blame_of(part))
        }
        self.loops += 1
        result = self.printed([self.block(macro.body)])
        self.loops -= 1
        self.locals, self.blames = outer | fields_of(self.locals), blames
        return result

    def _namespace(self, args: list[Any], keywords: dict[str, Any]) -> Handle:
        if len(args) > 1 or not all(isinstance(arg, dict) for arg in args):
            raise UnreadableError
        # What is left of the budget tells it from every other namespace.
        handle = Handle("namespace", str(self.budget))
        self.locals |= {f"{handle.name}.{key}": value for key, value in dict(*args, **keywords).items()}
        return handle

    def _iif(self, given: dict[str, Any]) -> Any:
        value = given["value"]
        test = operators.truth(value, self.text)
        result = either(test, given.get("if_true", True), given.get("if_false", False))
        if "if_none" not in given:
            return result
        is_none = self.lift(
            "none", lambda each: call(self.world, self.text, "test", "none", (each,), {}), value
        )
        return either(operators.truth(is_none, self.text), given["if_none"], result)


def fields_of(names: dict[str, Any]) -> dict[str, Any]:
    """Only a namespace's fields outlive a loop's round or a macro."""
    return {name: value for name, value in names.items() if "." in name}


def _named(node: CallNode) -> tuple[str, str, nodes.Expr | None]:
    """Its kind, its name, and what it is applied to."""
    match node:
        case nodes.Call(node=nodes.Name(name=name)):
            return "function", name, None
        case nodes.Call(node=nodes.Getattr(node=owner, attr=name)):
            return "method", name, owner
        case nodes.Filter(node=subject, name=name) | nodes.Test(node=subject, name=name):
            return "filter" if isinstance(node, nodes.Filter) else "test", name, subject
    return "other", "", node.node


def _passes_on(node: CallNode, name: str, position: int) -> bool:
    """Whether an undefined argument is looked for, counted as empty, or only handed on."""
    if isinstance(node, nodes.Test) or name in (*_DEFAULTS, "count", "length"):
        return True
    if name in ("iif", "get"):
        return position > (name == "get")
    first = node.args[0] if node.args else None
    return (
        name in misused_calls.GENERATORS and isinstance(first, nodes.Const) and first.value in _FOR_UNDEFINED
    )


def _is_state_attr(node: nodes.Node) -> bool:
    return (
        isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name) and node.node.name == "state_attr"
    )
