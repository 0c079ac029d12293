"""Evaluates a template's expressions as far as constants allow."""

from datetime import timedelta
from functools import partial
from typing import Any

from homeassistant.const import Platform
from jinja2 import nodes

from ...config.jinja import names_inside
from ...domains.states import is_helper
from ...logic.formulas import FALSE, STATE, TRUE, Formula, all_of
from ...model.messages import text
from ..lint import constant_tests, entity_references, error_causes
from ..lint.constant_tests import OPEN, ConstantOutcome, outcome_of, values_of
from ..lint.inspector import ErrorCause, TemplateNotes, where
from . import operators, value_types
from .base import UnreadableError, bounded
from .calls import CallEvaluator
from .home_functions import HomeFunctions
from .memo import TemplateInputs
from .symbols import (
    FAILED,
    UNDEFINED,
    Choice,
    Handle,
    Ref,
    Unknown,
    boolean,
    either,
    has_symbols,
    lift,
    mapping,
    sequence,
    unknown,
)

_NEGATED = {"ne": "eq", "notin": "in"}
_TESTING = frozenset({"is_state", "startswith", "endswith"})


class ExpressionEvaluator(CallEvaluator):
    """Evaluates a template's expressions, and reports tests that can have only one outcome."""

    def __init__(self, text: str, inputs: TemplateInputs, notes: TemplateNotes) -> None:
        super().__init__(text, inputs, notes)
        self.compared: list[tuple[nodes.Node, Any]] = []
        """Each expression that was tested with `==` or `in`, and the value it was compared with."""
        self.lost_in_loop: set[str] = set()
        """The local names whose assignment inside a loop was lost when the loop ended."""

    def expression(self, node: nodes.Node, *, guarded: bool = False) -> Any:
        self.spend()
        match node:
            case nodes.Const():
                return node.value
            case nodes.Name():
                return self._variable(node, guarded=guarded)
            case nodes.Call(node=nodes.Name(name=name) | nodes.Getattr(attr=name)) if name in _TESTING:
                return self._checked_test(node, as_test=False)
            case nodes.Filter() | nodes.Call() if node.node:
                return self.apply(node)
            case nodes.Getitem(arg=nodes.Slice() as part):
                bounds = [each and self.expression(each) for each in (part.start, part.stop, part.step)]
                operands = (self.expression(node.node), *bounds)
                explain = partial(error_causes.failed_operator, "slice")
                return self.attempt(node, "slice", _slice, operands, [node.node], explain)
            case nodes.Getattr() | nodes.Getitem():
                return self._member(node, guarded)
            case nodes.Compare() | nodes.Not() | nodes.And() | nodes.Or() | nodes.Test():
                return self._checked_test(node, as_test=False, guarded=guarded)
            case nodes.CondExpr():
                return self.fork(
                    self.test(node.test),
                    lambda: self.expression(node.expr1, guarded=guarded),
                    lambda: self.expression(node.expr2, guarded=guarded) if node.expr2 else UNDEFINED,
                )
            case nodes.BinExpr():
                return self._arithmetic(node, node.left, node.right)
            case nodes.UnaryExpr():
                return self._arithmetic(node, nodes.Const(0), node.node)
            case nodes.Concat():
                return self.printed([self.expression(part) for part in node.nodes])
            case nodes.List() | nodes.Tuple():
                items = bounded(sequence([self.expression(item, guarded=guarded) for item in node.items]))
                return tuple(items) if isinstance(node, nodes.Tuple) and type(items) is list else items
            case nodes.Dict():
                value_of = self.expression
                pairs = [(value_of(pair.key), value_of(pair.value, guarded=guarded)) for pair in node.items]
                if all(isinstance(key, (str, int)) for key, _ in pairs):
                    return bounded(mapping(dict(pairs)))
                return unknown("dict", *(part for pair in pairs for part in pair))
        raise UnreadableError

    def _variable(self, node: nodes.Name, *, guarded: bool, quotes: bool = False) -> Any:
        value = self.name(node.name)
        if (undefined := where(value, UNDEFINED)) is not FALSE:
            find_cause = self.undefined_name(node.name, quotes=quotes)
            self.note_undefined(node, undefined, find_cause, guarded=guarded)
        if node.name in self.lost_in_loop:
            reason, advice = text("set_in_loop", name=node.name), text("set_in_loop_advice")
            self.inspector.report(node, ErrorCause(reason, advice, word=node.name), raises=False)
        return value

    def _member(self, node: nodes.Getattr | nodes.Getitem, guarded: bool) -> Any:
        if isinstance(node.node, nodes.Name):
            owner = self._variable(node.node, guarded=False, quotes=_is_domain(node.node.name))
        else:
            owner = self.expression(node.node)
        key = node.attr if isinstance(node, nodes.Getattr) else self.spread(self.expression(node.arg))
        if isinstance(owner, Handle) and owner.kind == "namespace":
            return self.locals.get(f"{owner.name}.{key}", UNDEFINED)
        if guarded:
            entity_references.note_test(self.inspector, owner)
        member, explain = self.home.member, lambda values: error_causes.missing_member(*values)
        value = self.attempt(node, self.home.lookup(owner), member, (owner, key), [node.node], explain)
        if isinstance(owner, Handle) and owner.kind == "states":
            if owner.name:
                self.check_allowed(node, "function", "states")
            entity_references.note_state(self.inspector, value)
        if all(isinstance(each, Handle) and each.kind == "attributes" for each in values_of(owner)):
            named = names_inside(node) == {"states"}
            if not hasattr(dict, str(key)):
                entity_references.note_attribute(
                    self.inspector, self.home.catalog, node.node, owner, key, named=named
                )
        if (undefined := where(value, UNDEFINED)) is not FALSE:
            find_cause = partial(_explain_missing, self.home, owner, key)
            # A key that is only sometimes missing is not reported.
            self.note_undefined(node, undefined, find_cause, guarded=guarded or undefined is not TRUE)
        return value

    def _arithmetic(self, node: nodes.BinExpr | nodes.UnaryExpr, *parts: nodes.Node) -> Any:
        name, (left, right) = node.operator, map(self.expression, parts)
        is_unary = isinstance(node, nodes.UnaryExpr)
        if is_unary and value_types.type_of(right) == value_types.type_of(timedelta()):
            left = timedelta()
        if name == "+" and (isinstance(left, str) or isinstance(right, str)):
            left, right = self.spread(left), self.spread(right)
        if isinstance(node, nodes.Sub):
            self.inspector.report_unless_varied(node, constant_tests.explain_difference(node, left, right))
        self.needs_value(node, left)
        if name != "%":
            self.needs_value(node, right)
        operation, explain = partial(operators.arithmetic, name), partial(error_causes.failed_operator, name)
        return self.attempt(node, name, operation, (left, right), parts, explain)

    def test(self, node: nodes.Node) -> Formula:
        """Return the formula for an expression being truthy."""
        return operators.truth(self._checked_test(node, as_test=True), self.text)

    def _checked_test(self, node: nodes.Node, *, as_test: bool, guarded: bool = False) -> Any:
        """Return the value of a whole test, and report it if a mistake leaves it only one outcome."""
        value, (passes, cause) = self._operand(node, as_test=as_test, guarded=guarded)
        if cause and passes is not None and (as_test or _is_boolean(value)):
            self.inspector.constant_test(node, cause, passes=passes)
        else:
            self.inspector.notes.varied.add(id(node))
        return value

    def _operand(
        self, node: nodes.Node, *, as_test: bool, guarded: bool = False
    ) -> tuple[Any, ConstantOutcome]:
        self.spend()
        match node:
            case nodes.And() | nodes.Or():
                return self._and_or(node, as_test, guarded)
            case nodes.Not():
                value, outcome = self._operand(node.node, as_test=True)
                return self._not(value), ~outcome
            case nodes.Compare():
                value = self._compare(node)
            case nodes.Test() | nodes.Call():
                value = self.apply(node)
            case _:
                value, self.constant_cause = self.expression(node, guarded=guarded), None
        if as_test:
            entity_references.note_test(self.inspector, value)
            if mistake := constant_tests.explain_false_text(node, value, self.text):
                self.inspector.report(node, mistake, raises=False)
        if (passes := outcome_of(value)) is None:
            return value, OPEN
        if isinstance(value, bool):
            return value, ConstantOutcome(passes, self.constant_cause)
        cause = constant_tests.explain_truth(node, value, self.home.catalog) if passes else None
        return value, ConstantOutcome(passes, cause)

    def _not(self, value: Any) -> Any:
        if isinstance(value, Choice) and value.test:
            return boolean(~value.test)
        return self.lift("not", lambda each: boolean(~operators.truth(each, self.text)), value)

    def _and_or(
        self, node: nodes.And | nodes.Or, as_test: bool, guarded: bool
    ) -> tuple[Any, ConstantOutcome]:
        left, first = self._operand(node.left, as_test=True)
        test, is_and = operators.truth(left, self.text), isinstance(node, nodes.And)
        if test is (FALSE if is_and else TRUE):
            return left, first
        right, second = self.under(
            test if is_and else ~test, lambda: self._operand(node.right, as_test=as_test, guarded=guarded)
        )
        outcome = first.joined(second, deciding=not is_and)
        if test is TRUE or test is FALSE:
            return right, outcome
        if is_and and not _is_boolean(left):
            left = lift("decided", lambda each: False if isinstance(each, Unknown) else each, left)
        if not (_is_boolean(left) and _is_boolean(right)):
            return either(test, right, left) if is_and else either(test, left, right), outcome
        other = operators.truth(right, self.text)
        if not is_and and (cause := constant_tests.explain_or(test, other)):
            outcome = ConstantOutcome(True, cause)
        return boolean(test & other if is_and else test | other), outcome

    def _compare(self, node: nodes.Compare) -> Any:
        results, previous, left = [], node.expr, self.expression(node.expr)
        for operand in node.ops:
            name, part = _NEGATED.get(operand.op, operand.op), operand.expr
            if isinstance(part, nodes.Name):
                right = self._variable(part, guarded=False, quotes=name == "eq")
            else:
                right = self.expression(part)
            self._note_comparison(node, operand, previous, left, right)
            operation = partial(operators.comparison, name)
            explain = partial(error_causes.failed_operator, name)
            result = self.attempt(node, name, operation, (left, right), (previous, part), explain)
            never = result is False and name in ("eq", "in") and len(node.ops) == 1
            self.constant_cause = constant_tests.explain_comparison(name, left, right) if never else None
            results.append(self._not(result) if operand.op in _NEGATED else result)
            previous, left = part, right
        if len(results) == 1:
            return results[0]
        return boolean(all_of([operators.truth(result, self.text) for result in results]))

    def _note_comparison(
        self, node: nodes.Compare, operand: nodes.Operand, previous: nodes.Node, left: Any, right: Any
    ) -> None:
        name = _NEGATED.get(operand.op, operand.op)
        if name not in ("eq", "in"):
            self.needs_value(node, left)
        if name != "eq":
            self.needs_value(node, right)
        entity_references.note_comparison(self.inspector, name, left, right)
        if name == "eq":
            self.compared.append((operand.expr, left))
        if name == "eq" or (name == "in" and isinstance(right, (list, tuple))):
            self.compared.append((previous, right))
            states = [*right] if name == "in" else [right]
            written = isinstance(operand.expr, (nodes.Const, nodes.List, nodes.Tuple))
            if written and self._is_one_state(previous, left) and all(isinstance(s, str) for s in states):
                self.inspector.notes.states.append((left.var.entity, states, operand.op in _NEGATED))

    def _is_one_state(self, node: nodes.Node, value: Any) -> bool:
        """Whether the node always reads the state of the same entity."""
        # A test that serves several entities may name states that suit only some.
        if not isinstance(value, Ref) or value.kind == "number" or value.var.attribute != STATE:
            return False
        names = names_inside(node) - {"states", "trigger"}
        return not names and not (self.loops and isinstance(node, nodes.Name))


def _explain_missing(home: HomeFunctions, owners: Any, keys: Any) -> ErrorCause:
    pairs = [(owner, key) for owner in values_of(owners) for key in values_of(keys)]
    lacking = (pair for pair in pairs if home.member(*pair) is UNDEFINED)
    return error_causes.missing_member(*next(lacking, pairs[0]))


def _is_boolean(value: Any) -> bool:
    if isinstance(value, Choice):
        return bool(value.test) or all(type(each) is bool for _, each in value.options)
    return type(value) is bool


def _is_domain(name: str) -> bool:
    return name in Platform or is_helper(name) or name in ("group", "person", "sun", "zone")


def _slice(owner: Any, *bounds: Any) -> Any:
    if owner is UNDEFINED:
        return FAILED
    if has_symbols((owner, *bounds)):
        is_text = value_types.type_of(owner) == value_types.TEXT
        return unknown("slice", owner, *bounds, type=value_types.TEXT if is_text else "")
    return operators.constant("slice", lambda: owner[slice(*bounds)])
