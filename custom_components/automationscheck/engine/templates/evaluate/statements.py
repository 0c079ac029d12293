"""Evaluates a template's statements: its output, assignments, branches and loops."""

from collections.abc import Iterable
from typing import Any

from jinja2 import nodes

from ... import limits
from ...config.jinja import names_inside, per_node
from ...logic.formulas import FALSE, TRUE, Formula
from ...model.findings import Severity
from ...model.messages import text
from ..lint import constant_tests, misused_calls
from ..lint.inspector import ErrorCause
from . import operators, value_types
from .base import UnreadableError
from .calls import Macro, fields_of, lets_none_through
from .expressions import ExpressionEvaluator
from .symbols import UNDEFINED, Choice, Handle, Ref, Symbol, mapping, unknown


class StatementEvaluator(ExpressionEvaluator):
    """Evaluates the statements of one template's syntax tree to find what it prints."""

    def block(self, body: Iterable[nodes.Node]) -> Any:
        pieces: list[Any] = []
        for node in body:
            match node:
                case nodes.Output():
                    pieces += map(self._output, node.nodes)
                case nodes.If():
                    pieces.append(self._branch([node, *node.elif_], node.else_, TRUE))
                case nodes.For(recursive=False):
                    pieces.append(self._loop(node))
                case nodes.With():
                    pieces.append(self._with(node))
                case nodes.Break() | nodes.Continue():
                    self.inspector.path = FALSE
                case _:
                    self._define(node)
        return self.joined(pieces)

    def _output(self, node: nodes.Node) -> Any:
        if isinstance(node, nodes.TemplateData):
            self.spend()
            return node.data
        value = self.expression(node)
        if value_types.type_of(value) == value_types.FUNCTION:
            cause = ErrorCause(text("prints_function"), text("not_called_advice"))
            self.inspector.report(node, cause, raises=False)
        elif isinstance(node, nodes.Filter) and self.is_generator(node):
            reason, advice = text("prints_generator", name=node.name), text("prints_generator_advice")
            self.inspector.report(node, ErrorCause(reason, advice, word=node.name), raises=False)
        elif isinstance(value, Ref) and lets_none_through(node) and not self._tests(value.var.entity):
            reason, advice = text("hollow_printed"), text("hollow_default_advice")
            cause = ErrorCause(reason, advice, Severity.NOTE, word="default", fragile=True)
            self.inspector.report(node, cause, raises=False)
        return value

    def _tests(self, entity_id: str) -> bool:
        """Whether the template has tested an entity on the way to the current node."""
        return any(var.entity == entity_id for var in self.inspector.path.reads)

    def _define(self, node: nodes.Node) -> None:
        match node:
            case nodes.Assign():
                self._assign(node.target, self.expression(node.node, guarded=True), node.node)
            case nodes.AssignBlock(filter=None):
                self._assign(node.target, self.printed([self.block(node.body)]))
            case nodes.Macro():
                self.locals[node.name] = Macro(unknown((self.text, node.name)).key, node=node)
            case nodes.Import():
                self.locals[node.target] = unknown((repr(node.template), ""), when=self.home.when)
            case nodes.FromImport():
                for each in node.names:
                    name, alias = each if isinstance(each, tuple) else (each, each)
                    self.locals[alias] = unknown((repr(node.template), name), when=self.home.when)
            case _:
                raise UnreadableError

    def _assign(self, target: nodes.Node, value: Any, source: nodes.Node | None = None) -> None:
        match target:
            case nodes.Name(name=name):
                self.locals[name] = value
                self.lost_in_loop.discard(name)
                (self.generators.add if self.is_generator(source) else self.generators.discard)(name)
                if find_cause := self.cause_of(source):
                    self.causes[name] = find_cause
            case nodes.NSRef() if isinstance(owner := self.name(target.name), Handle):
                self.locals[f"{owner.name}.{target.attr}"] = value
            case nodes.Tuple() if isinstance(value, (list, tuple)) and len(value) == len(target.items):
                for part, item in zip(target.items, value, strict=True):
                    self._assign(part, item)
            case nodes.Tuple() if isinstance(value, Symbol):
                for position, part in enumerate(target.items):
                    self._assign(part, unknown("item", value, position))
            case _:
                raise UnreadableError

    def _with(self, node: nodes.With) -> Any:
        outer, values = self.locals, [self.expression(value, guarded=True) for value in node.values]
        self.locals = dict(outer)
        for target, value in zip(node.targets, values, strict=True):
            self._assign(target, value)
        result = self.block(node.body)
        self.locals = outer | fields_of(self.locals)
        return result

    def _branch(self, tests: list[nodes.If], otherwise: list[nodes.Node], turn: Formula) -> Any:
        """Evaluate an `if`/`elif` chain. `turn` is the formula for all earlier tests having failed."""
        if not tests:
            return self.block(otherwise)
        node = tests[0]
        test = self.test(node.test)
        if turn is not TRUE and constant_tests.is_shadowed(turn, test):
            cause = ErrorCause(text("dead_elif"), text("dead_elif_advice"), word="elif", fragile=True)
            self.inspector.constant_test(node, cause, passes=False)
        else:
            self.inspector.notes.varied.add(id(node))
        return self.fork(
            test,
            lambda: self.block(node.body),
            lambda: self._branch(tests[1:], otherwise, turn & ~test if tests[1:] else turn),
        )

    def _loop(self, node: nodes.For) -> Any:
        items = self.expression(node.iter)
        if items is UNDEFINED:
            items = []
        if misused_calls.is_one_id(items):
            self.inspector.report(node.iter, misused_calls.explain_letters(items), raises=False)
        plain = not (node.test and node.else_) and not _jumps(node)
        lost_in_loop, before = set(self.lost_in_loop), self.locals
        self.loops += 1
        if isinstance(items, (list, tuple, dict)) and plain:
            result = self._unrolled(node, list(items))
        else:
            result = self._summarised(node, items)
        self.loops -= 1
        self.lost_in_loop = lost_in_loop | (_lost_assignments(node) & before.keys())
        return result

    def _unrolled(self, node: nodes.For, items: list[Any]) -> Any:
        pieces = [
            self._iteration(
                node, item, unknown((self.text, index)) if node.test else _loop_variable(items, index)
            )
            for index, item in enumerate(items)
        ]
        return self.joined(pieces) if items else self.block(node.else_)

    def _iteration(self, node: nodes.For, item: Any, position: Any) -> Any:
        outer = self.locals
        self.locals = dict(outer)
        self._assign(node.target, item)
        self.locals["loop"] = position
        selected = self.test(node.test) if node.test else TRUE
        result = self.fork(selected, lambda: self.block(node.body), lambda: "")
        self.locals = outer | {name: _widened(each) for name, each in fields_of(self.locals).items()}
        return result

    def _summarised(self, node: nodes.For, items: Any) -> Any:
        """Evaluate a loop's body once for all items. Namespace fields that it sets become unknown."""
        key, earlier = (self.text, self.budget), fields_of(self.locals)
        fields = self._fields_set(node)
        self.locals = self.locals | {name: unknown((key, name), items, earlier.get(name)) for name in fields}
        some = operators.truth(unknown((key, "any"), items), self.text)
        printed = self.under(some, lambda: self._iteration(node, unknown((key, "item"), items), unknown(key)))
        results = [printed, self.under(~some, lambda: self.block(node.else_))]
        self.locals |= {
            name: unknown((key, name), items, earlier.get(name), self.locals[name]) for name in fields
        }
        silent = all(isinstance(each, str) and not each.strip() for each in results)
        return " " if silent else unknown(key, items, *results)

    def _fields_set(self, node: nodes.For) -> list[str]:
        """Return the namespace fields that a loop may set, which is all of them if there is a macro."""
        if any(isinstance(value, Macro) for value in self.locals.values()):
            return list(fields_of(self.locals))
        owners = ((self.name(each.name), each.attr) for each in node.find_all(nodes.NSRef))
        return [f"{owner.name}.{field}" for owner, field in owners if isinstance(owner, Handle)]


def _widened(value: Any) -> Any:
    """Give up a value whose alternatives multiply in a loop, unless they could be targets or settings."""
    if not isinstance(value, Choice) or len(value.options) <= limits.ACCUMULATED:
        return value
    items = (item for _, each in value.options for item in (each if isinstance(each, list) else [each]))
    if all(isinstance(each, (str, int, float)) for each in items):
        return value
    return unknown("choice", value)


@per_node
def _jumps(loop: nodes.For) -> bool:
    """Whether a loop has a `break` or a `continue`."""
    return bool(loop.find(nodes.Break) or loop.find(nodes.Continue))


@per_node
def _lost_assignments(loop: nodes.For) -> set[str]:
    """Return the names that a loop accumulates in, or sets and never reads. Each iteration resets them."""
    read = {name.name for name in loop.find_all(nodes.Name) if name.ctx == "load"}
    assigned = [
        (a.target.name, a.node) for a in loop.find_all(nodes.Assign) if isinstance(a.target, nodes.Name)
    ]
    return {name for name, value in assigned if name not in read or name in names_inside(value)}


def _loop_variable(items: list[Any], index: int) -> dict[str, Any]:
    """Return Jinja's `loop` variable for one iteration."""
    left = len(items) - index - 1
    position = {"index": index + 1, "index0": index, "revindex": left + 1, "revindex0": left}
    position |= {"first": not index, "last": not left, "length": len(items), "depth": 1, "depth0": 0}
    if index:
        position["previtem"] = items[index - 1]
    if left:
        position["nextitem"] = items[index + 1]
    return mapping(position)
