"""Evaluates a template's calls of functions, methods, filters, tests and macros."""

from dataclasses import dataclass, field
from math import prod
from typing import Any

from jinja2 import nodes

from ...logic.formulas import NOW
from ...model.messages import quoted, text
from ..lint import constant_tests, entity_references, error_causes, misused_calls
from ..lint.inspector import ErrorCause
from . import filtered_lists, operators, signatures
from .base import EvaluatorBase, UnreadableError, bounded
from .functions import NUMBER_FILTERS, call
from .memo import NOT_GIVEN
from .symbols import UNDEFINED, Handle, Ref, Symbol, Unknown, either, mapping, unknown

type CallNode = nodes.Filter | nodes.Test | nodes.Call

_IIF = ("value", "if_true", "if_false", "if_none")
_ON_TEXT = frozenset({"lower", "upper", "title", "capitalize", "replace", "split", "startswith", "endswith"})
_DEFAULTS = ("default", "d")
_FOR_UNDEFINED = (*_DEFAULTS, "defined", "undefined")
_RAISE_FOR_NONE = frozenset({*NUMBER_FILTERS, "count", "length"})
_MACRO_DEPTH = 8


@dataclass(slots=True, unsafe_hash=True)
class Macro(Unknown):
    """The symbolic value of a macro that the template defines."""

    node: Any = field(default=None, compare=False, repr=False)


class CallEvaluator(EvaluatorBase):
    """Evaluates calls of functions, methods, filters, tests and macros, and reports their misuse."""

    constant_cause: ErrorCause | None = None
    """The mistake, if any, that gives the latest call or comparison only one outcome."""

    def is_generator(self, node: nodes.Node | None) -> bool:
        """Whether a node's value is a generator in Jinja. The evaluator represents it as a list."""
        if isinstance(node, nodes.Name):
            return node.name in self.generators
        return isinstance(node, nodes.Filter) and node.name in misused_calls.GENERATORS

    def apply(self, node: CallNode) -> Any:
        """Return the result of a function, method, filter, test or macro call."""
        kind, name, subject = _named(node)
        parts = [*([subject] if subject else ()), *node.args]
        callee = self._callee(node, name) if kind == "function" else None
        args = [
            self.expression(part, guarded=isinstance(callee, Macro) or _passes_on(node, name, position))
            for position, part in enumerate(parts)
        ]
        args, keywords = self._with_the_rest(node, args)
        self.constant_cause = None
        if isinstance(callee, Macro):
            return self._macro(callee.node, args, keywords, parts)
        if callee is not None or kind == "other":
            owner = args[0] if kind == "other" else callee
            return call(self.home, self.text, "other", "", (owner, *args), keywords)
        self.check_allowed(node, kind, name)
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
            self.constant_cause = self._explain(name, args, parts, result)
        elif isinstance(result, Unknown) and lets_none_through(node):
            self.maybe_none.add(result.key)
        return result

    def _callee(self, node: CallNode, name: str) -> Any:
        """Return the value that a called name refers to, or None for a Home Assistant function."""
        if name in self.locals:
            return self.locals[name]
        if signatures.exists("function", name):
            return None
        if self.inputs.variable(name) is NOT_GIVEN and not self.home.catalog.is_template_name(name):
            cause = error_causes.undefined_name(name, self.locals, called=True)
            self.inspector.report(node, cause, raises=True)
        return unknown(("global", name))

    def _with_the_rest(self, node: CallNode, args: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        if not (node.kwargs or node.dyn_args or node.dyn_kwargs):
            return args, {}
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
        if name in filtered_lists.FILTERS:
            # Each member of one list may be compared with each of another.
            sizes = (len(filtered_lists.members_of(arg) or [arg]) for arg in args if isinstance(arg, Symbol))
            self.spend(prod(sizes) - 1)
        if name in _ON_TEXT and args:
            args[0] = self.spread(args[0])

        def apply(*values: Any) -> Any:
            named = keywords and dict(zip(keywords, values[len(args) :], strict=True))
            return call(self.home, self.text, kind, name, values[: len(args)], named)

        def explain(values: tuple[Any, ...]) -> ErrorCause:
            return error_causes.failed_call(kind, name, values, tuple(keywords))

        key = (kind, name, self.home.moment, *keywords)
        return self.attempt(node, key, apply, (*args, *keywords.values()), parts, explain)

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
            # An earlier test in the template may have checked that the state is a number.
            tested = isinstance(args[0], Ref) and args[0].var in inspector.path.reads
            if not tested and (cause := misused_calls.misuse(node, name, args, self.home.catalog)):
                inspector.report(node, cause, raises=False)
        if name in ("is_state_attr", "state_attr") and len(parts) > 1:
            named = isinstance(subject, nodes.Const)
            entity_references.note_attribute(inspector, self.home.catalog, parts[1], *args[:2], named=named)
        if kind == "filter" and name in misused_calls.NEED_A_LIST and self.is_generator(subject):
            reason, advice = text("no_list", name=quoted(name)), text("no_list_advice", name=name)
            inspector.report(node, ErrorCause(reason, advice, word=name), raises=True)
        if name in _FOR_UNDEFINED or name == "none":
            entity_references.note_test(inspector, args[0])
        if name in _FOR_UNDEFINED and isinstance(args[0], Ref) and _is_state_attr(subject):
            # `state_attr` gives None for a missing attribute, and None counts as defined.
            if len(args) + len(node.kwargs) < 3:
                inspector.notes.unguarded[args[0].var.at(NOW)] = "default" if name in _DEFAULTS else "defined"
        elif kind == "method" or (name in _RAISE_FOR_NONE and not _has_default(node, name, args)):
            self.needs_value(node, args[0])
        if name == "is_state" and args[1:] and {*map(type, parts[:2])} <= {nodes.Const, nodes.List}:
            inspector.notes.states.append((str(args[0]).lower(), args[1], False))

    def _explain(
        self, name: str, args: list[Any], parts: list[nodes.Expr], result: bool
    ) -> ErrorCause | None:
        if not parts:
            return None
        if name == "is_state" and len(args) == 2 and not result:
            state = self.home.call("states", self.text, args[0])
            operator = "in" if isinstance(args[1], list) else "eq"
            return constant_tests.explain_comparison(operator, state, args[1])
        never_matches = name in ("startswith", "endswith") and not result
        if never_matches and args[1:] and constant_tests.follows_states(args[0]):
            return constant_tests.never_among(constant_tests.values_of(args[0]), args[1:2])
        return constant_tests.explain_type_test(name, parts[0], args[0])

    def _macro(
        self, macro: nodes.Macro, args: list[Any], keywords: dict[str, Any], parts: list[nodes.Expr]
    ) -> Any:
        if self.loops > _MACRO_DEPTH:
            raise UnreadableError
        names, outer, causes = [each.name for each in macro.args], self.locals, self.causes
        self.locals = outer | {name: unknown((self.text, name)) for name in ("caller", "kwargs", "varargs")}
        self.causes = dict(causes)
        defaults = dict(zip(names[::-1], macro.defaults[::-1], strict=False))
        given = dict(zip(names, args, strict=False)) | keywords
        for name in names:
            if name in given or name not in defaults:
                self.locals[name] = given.get(name, UNDEFINED)
            else:
                self.locals[name] = self.expression(defaults[name], guarded=True)
            self.causes.pop(name, None)
        given_parts = zip(names, parts, strict=False)
        self.causes |= {name: find_cause for name, part in given_parts if (find_cause := self.cause_of(part))}
        self.loops += 1
        result = self.printed([self.block(macro.body)])
        self.loops -= 1
        self.locals, self.causes = outer | fields_of(self.locals), causes
        return result

    def _namespace(self, args: list[Any], keywords: dict[str, Any]) -> Handle:
        if len(args) > 1 or not all(isinstance(arg, dict) for arg in args):
            raise UnreadableError
        # The remaining budget serves as a unique name for the namespace.
        handle = Handle("namespace", str(self.budget))
        self.locals |= {f"{handle.name}.{key}": value for key, value in dict(*args, **keywords).items()}
        return handle

    def _iif(self, given: dict[str, Any]) -> Any:
        value = given["value"]
        test = operators.truth(value, self.text)
        result = either(test, given.get("if_true", True), given.get("if_false", False))
        if "if_none" not in given:
            return result
        is_none = self.lift("none", lambda v: call(self.home, self.text, "test", "none", (v,), {}), value)
        return either(operators.truth(is_none, self.text), given["if_none"], result)


def fields_of(names: dict[str, Any]) -> dict[str, Any]:
    """Return the namespace fields among local names. Only they outlive a loop iteration or a macro."""
    return {name: value for name, value in names.items() if "." in name}


def _named(node: CallNode) -> tuple[str, str, nodes.Expr | None]:
    """Return a call's kind, its name, and the expression that it is applied to."""
    match node:
        case nodes.Call(node=nodes.Name(name=name)):
            return "function", name, None
        case nodes.Call(node=nodes.Getattr(node=owner, attr=name)):
            return "method", name, owner
        case nodes.Filter(node=subject, name=name) | nodes.Test(node=subject, name=name):
            return "filter" if isinstance(node, nodes.Filter) else "test", name, subject
    return "other", "", node.node


def _passes_on(node: CallNode, name: str, position: int) -> bool:
    """Whether an argument may safely be undefined: it is tested, counted as empty, or only passed on."""
    if isinstance(node, nodes.Test) or name in (*_DEFAULTS, "count", "length"):
        return True
    if name in ("iif", "get"):
        return position > (name == "get")
    first = node.args[0] if node.args else None
    tests_defined = isinstance(first, nodes.Const) and first.value in _FOR_UNDEFINED
    return name in misused_calls.GENERATORS and tests_defined


def _has_default(node: CallNode, name: str, args: list[Any]) -> bool:
    return len(args) > NUMBER_FILTERS.get(name, 1) or any(pair.key == "default" for pair in node.kwargs)


def lets_none_through(node: nodes.Node) -> bool:
    """Whether a node is `state_attr(…) | default(…)`, which gives None and never its default."""
    match node:
        case nodes.Filter(name="default" | "d", node=nodes.Node() as subject, args=[_], kwargs=[]):
            return _is_state_attr(subject)
    return False


def _is_state_attr(node: nodes.Node) -> bool:
    callee = node.node if isinstance(node, nodes.Call) else None
    return isinstance(callee, nodes.Name) and callee.name == "state_attr"
