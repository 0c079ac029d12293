"""Walks one template's syntax tree."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from math import prod
from typing import Any

from jinja2 import nodes

from .. import limits
from ..logic.formulas import FALSE, TRUE, Formula, all_of
from . import builtins, operators, subsets
from .functions import call
from .symbols import (
    ANY_NAME,
    FAILED,
    UNDEFINED,
    Choice,
    Handle,
    Symbol,
    Unknown,
    boolean,
    either,
    forced,
    lift,
    mapping,
    options,
    sequence,
    unknown,
)
from .world import World

_WORDS_OF_A_NAME = 3
_OPTIONS_PER_OPERATION = 4
_IIF = ("value", "if_true", "if_false", "if_none")
_NEGATED = {"ne": "eq", "notin": "in"}
_ON_TEXT = frozenset({"lower", "upper", "title", "capitalize", "replace", "split", "startswith", "endswith"})


class UnreadableError(Exception):
    """The template as a whole is given up."""


class Evaluator:
    """Evaluates a template as far as constants allow."""

    def __init__(self, text: str, variables: Mapping[str, Any], world: World) -> None:
        self.text, self.variables, self.world = text, variables, world
        self.locals: dict[str, Any] = {}
        """Set by the template. A namespace's fields are here as `its name.field`."""
        self.compared: list[tuple[nodes.Node, Any]] = []
        """Each expression that was tested for being a constant, or among constants."""
        self.named_states: list[tuple[str, Any]] = []
        """Each entity that the text itself pairs with a state."""
        self.budget = limits.TEMPLATE_WORK

    def block(self, body: Iterable[nodes.Node]) -> Any:
        """What statements print. A lone expression keeps its type."""
        pieces: list[Any] = []
        for node in body:
            match node:
                case nodes.Output():
                    pieces += map(self.expression, node.nodes)
                case nodes.If():
                    pieces.append(self._branch([node, *node.elif_], node.else_))
                case nodes.For(recursive=False):
                    pieces.append(self._loop(node))
                case nodes.Assign():
                    self._assign(node.target, self.expression(node.node))
                case nodes.AssignBlock(filter=None):
                    self._assign(node.target, self._joined(["", self.block(node.body)]))
                case _:
                    raise UnreadableError
        return self._joined(pieces)

    def _joined(self, pieces: list[Any]) -> Any:
        texts = [piece.strip() for piece in pieces if isinstance(piece, str)]
        if sum(map(bool, texts)) > _WORDS_OF_A_NAME and len(texts) < len(pieces):
            # A sentence, not a name: its exact wording decides nothing.
            return unknown("~", *pieces)
        if any(texts):
            pieces = [self._spread(piece) for piece in pieces]
        sizes = [len(piece.options) for piece in pieces if isinstance(piece, Choice)]
        if len(sizes) > 2 and prod(sizes) > limits.ALTERNATIVES:
            return unknown("~", *pieces)
        return reduce(partial(self._lift, "~", operators.concatenation), pieces) if pieces else ""

    def _branch(self, tests: list[nodes.If], otherwise: list[nodes.Node]) -> Any:
        if not tests:
            return self.block(otherwise)
        return self._fork(
            self._truth(tests[0].test),
            lambda: self.block(tests[0].body),
            lambda: self._branch(tests[1:], otherwise),
        )

    def _fork(self, test: Formula, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        if test is TRUE or test is FALSE:
            return then() if test is TRUE else otherwise()
        before = dict(self.locals)
        first = then()
        taken, self.locals = self.locals, before
        second = otherwise()
        self.locals = {
            name: either(test, taken[name] if name in taken else self._name(name), self._name(name))
            for name in taken | self.locals
        }
        # The space that a block of assignments prints is not worth a choice.
        if (
            isinstance(first, str)
            and isinstance(second, str)
            and "\n" in first + second
            and not (first + second).strip()
        ):
            return " "
        return either(test, first, second)

    def _loop(self, node: nodes.For) -> Any:
        items = self.expression(node.iter)
        if items is UNDEFINED:
            items = []
        if not isinstance(items, (list, tuple, dict)) or (node.test and node.else_):
            raise UnreadableError
        outer, pieces, items = self.locals, [], list(items)
        for index, item in enumerate(items):
            self.locals = dict(outer)
            self._assign(node.target, item)
            self.locals["loop"] = unknown((self.text, index)) if node.test else _position(items, index)
            test = self._truth(node.test) if node.test else TRUE
            pieces.append(self._fork(test, lambda: self.block(node.body), lambda: ""))
            # Only a namespace's fields outlive an iteration.
            outer = outer | {name: value for name, value in self.locals.items() if "." in name}
        self.locals = outer
        return self._joined(pieces) if items else self.block(node.else_)

    def _assign(self, target: nodes.Node, value: Any) -> None:
        match target:
            case nodes.Name():
                self.locals[target.name] = value
            case nodes.NSRef() if isinstance(owner := self._name(target.name), Handle):
                self.locals[f"{owner.name}.{target.attr}"] = value
            case nodes.Tuple() if isinstance(value, (list, tuple)) and len(value) == len(target.items):
                for part, item in zip(target.items, value, strict=True):
                    self._assign(part, item)
            case _:
                raise UnreadableError

    def _name(self, name: str) -> Any:
        if name in self.locals:
            return self.locals[name]
        if name in self.variables:
            return forced(self.variables[name])
        if name == "states":
            return Handle("states", "", self.world.when)
        # A script that is read on its own may be given any variable.
        return (
            unknown(("given", name))
            if ANY_NAME in self.variables or name in ("pi", "e", "tau")
            else UNDEFINED
        )

    def _truth(self, node: nodes.Node) -> Formula:
        return operators.truth(self.expression(node), self.text)

    def _spread(self, value: Any) -> Any:
        return lift("spread", self.world.spread, value)

    def _lift(self, name: Any, operation: Callable[..., Any], *operands: Any) -> Any:
        self.budget -= 1 + sum(
            len(o.options) // _OPTIONS_PER_OPERATION for o in operands if isinstance(o, Choice)
        )
        if self.budget < 0:
            raise UnreadableError
        return lift(name, operation, *operands)

    def expression(self, node: nodes.Node) -> Any:
        """The value of an expression."""
        self.budget -= 1
        if self.budget < 0:
            raise UnreadableError
        match node:
            case nodes.Const():
                return node.value
            case nodes.TemplateData():
                return node.data
            case nodes.Name():
                return self._name(node.name)
            case nodes.Getattr():
                return self._member(self.expression(node.node), node.attr)
            case nodes.Getitem(arg=nodes.Slice() as part):
                bounds = [each and self.expression(each) for each in (part.start, part.stop, part.step)]
                return self._lift("slice", _slice, self.expression(node.node), *bounds)
            case nodes.Getitem():
                return self._member(self.expression(node.node), self._spread(self.expression(node.arg)))
            case nodes.Compare():
                return self._compare(node)
            case nodes.Not():
                return self._not(self.expression(node.node))
            case nodes.And() | nodes.Or():
                return self._connect(node)
            case nodes.CondExpr():
                return self._fork(
                    self._truth(node.test),
                    lambda: self.expression(node.expr1),
                    lambda: self.expression(node.expr2) if node.expr2 else UNDEFINED,
                )
            case nodes.BinExpr():
                return self._arithmetic(
                    node.operator, self.expression(node.left), self.expression(node.right)
                )
            case nodes.UnaryExpr():
                return self._arithmetic(node.operator, 0, self.expression(node.node))
            case nodes.Concat():
                return self._joined(["", *map(self.expression, node.nodes)])
            case nodes.List() | nodes.Tuple():
                items = _bounded(sequence([self.expression(item) for item in node.items]))
                return tuple(items) if isinstance(node, nodes.Tuple) and type(items) is list else items
            case nodes.Dict():
                pairs = [(self.expression(pair.key), self.expression(pair.value)) for pair in node.items]
                if all(isinstance(key, (str, int)) for key, _ in pairs):
                    return _bounded(mapping(dict(pairs)))
            case nodes.Filter() | nodes.Test() | nodes.Call() if node.node:
                return self._apply(node)
        raise UnreadableError

    def _member(self, owner: Any, key: Any) -> Any:
        if isinstance(owner, Handle) and owner.kind == "namespace":
            return self.locals.get(f"{owner.name}.{key}", UNDEFINED)
        return self._lift(self.world.lookup(owner), self.world.member, owner, key)

    def _arithmetic(self, name: str, left: Any, right: Any) -> Any:
        if name == "+" and (isinstance(left, str) or isinstance(right, str)):
            left, right = self._spread(left), self._spread(right)
        return self._lift(name, partial(operators.arithmetic, name), left, right)

    def _not(self, value: Any) -> Any:
        return self._lift("not", lambda each: boolean(~operators.truth(each, self.text)), value)

    def _connect(self, node: nodes.And | nodes.Or) -> Any:
        left = self.expression(node.left)
        test, is_and = operators.truth(left, self.text), isinstance(node, nodes.And)
        if left is FAILED or test is (FALSE if is_and else TRUE):
            return left
        right = self.expression(node.right)
        if test is TRUE or test is FALSE:
            return right
        left = lift("decided", lambda each: False if is_and and isinstance(each, Unknown) else each, left)
        if all(isinstance(value, bool) for side in (left, right) for _, value in options(side)):
            other = operators.truth(right, self.text)
            return boolean(test & other if is_and else test | other)
        return either(test, right, left) if is_and else either(test, left, right)

    def _compare(self, node: nodes.Compare) -> Any:
        results, previous, left = [], node.expr, self.expression(node.expr)
        for operand in node.ops:
            right = self.expression(operand.expr)
            name = _NEGATED.get(operand.op, operand.op)
            if name == "eq" or (name == "in" and isinstance(right, (list, tuple))):
                self.compared.append((previous, right))
                match previous, operand.expr:
                    case nodes.Call(
                        node=nodes.Name(name="states"), args=[nodes.Const(value=str(entity_id))]
                    ), (nodes.Const() | nodes.List()):
                        self.named_states.append((entity_id, right))
            if name == "eq":
                self.compared.append((operand.expr, left))
            result = self._lift(name, partial(operators.comparison, name), left, right)
            results.append(self._not(result) if operand.op in _NEGATED else result)
            previous, left = operand.expr, right
        if len(results) == 1:
            return results[0]
        return boolean(all_of([operators.truth(result, self.text) for result in results]))

    def _apply(self, node: nodes.Filter | nodes.Test | nodes.Call) -> Any:
        args = [self.expression(arg) for arg in node.args]
        keywords = {str(pair.key): self.expression(pair.value) for pair in node.kwargs}
        more = self.expression(node.dyn_args) if node.dyn_args else []
        named = self.expression(node.dyn_kwargs) if node.dyn_kwargs else {}
        if not isinstance(more, (list, tuple)) or not isinstance(named, dict):
            raise UnreadableError
        args, keywords = [*args, *more], keywords | {str(key): value for key, value in named.items()}
        match node:
            case nodes.Call(node=nodes.Name(name="dict")) if len(args) < 2 and all(
                isinstance(a, dict) for a in args
            ):
                return _bounded(mapping(dict(*args, **keywords)))
            case nodes.Call(node=nodes.Name(name="namespace")):
                return self._namespace(args, keywords)
            case nodes.Call(node=nodes.Name(name=name)):
                kind = "function"
            case nodes.Call(node=nodes.Getattr(node=owner, attr=name)):
                kind, args = "method", [self.expression(owner), *args]
            case nodes.Filter(node=nodes.Node() as subject, name=name) | nodes.Test(node=subject, name=name):
                kind, args = (
                    "filter" if isinstance(node, nodes.Filter) else "test",
                    [self.expression(subject), *args],
                )
            case _:
                raise UnreadableError
        if (
            name == "is_state"
            and len(node.args) == 2
            and all(type(a) in (nodes.Const, nodes.List) for a in node.args)
        ):
            self.named_states.append((str(args[0]), args[1]))
        if name == "iif" and args:
            return self._iif(dict(zip(_IIF, args, strict=False)) | keywords)
        if name in subsets.FILTERS:
            # Each member of one list may be compared with each of another.
            self.budget -= (
                prod(len(subsets.members_of(arg) or [arg]) for arg in args if isinstance(arg, Symbol)) - 1
            )
        if name in _ON_TEXT and args:
            args[0] = self._spread(args[0])

        def apply(*values: Any) -> Any:
            return call(
                self.world,
                self.text,
                kind,
                name,
                values[: len(args)],
                dict(zip(keywords, values[len(args) :], strict=True)),
            )

        return self._lift((kind, name, self.world.when, *keywords), apply, *args, *keywords.values())

    def _namespace(self, args: list[Any], keywords: dict[str, Any]) -> Handle:
        if len(args) > 1 or not all(isinstance(arg, dict) for arg in args):
            raise UnreadableError
        # What is left of the budget tells it from every other namespace.
        handle = Handle("namespace", str(self.budget))
        self.locals |= {f"{handle.name}.{key}": value for key, value in dict(*args, **keywords).items()}
        return handle

    def _iif(self, given: dict[str, Any]) -> Any:
        value = given["value"]
        if any(each is FAILED for each in given.values()):
            return FAILED
        result = either(
            operators.truth(value, self.text), given.get("if_true", True), given.get("if_false", False)
        )
        if "if_none" not in given:
            return result
        is_none = self._lift(
            "none", lambda each: call(self.world, self.text, "test", "none", (each,), {}), value
        )
        return either(operators.truth(is_none, self.text), given["if_none"], result)


def _position(items: list[Any], index: int) -> dict[str, Any]:
    """The variable `loop`."""
    left = len(items) - index - 1
    position = {"index": index + 1, "index0": index, "revindex": left + 1, "revindex0": left}
    position |= {"first": not index, "last": not left, "length": len(items), "depth": 1, "depth0": 0}
    if index:
        position["previtem"] = items[index - 1]
    if left:
        position["nextitem"] = items[index + 1]
    return mapping(position)


def _slice(owner: Any, *bounds: Any) -> Any:
    if any(isinstance(each, Symbol) for each in (owner, *bounds)):
        return unknown("slice", owner, *bounds)
    return operators.constant("slice", lambda: owner[slice(*bounds)])


def _bounded(value: Any) -> Any:
    try:
        builtins.size(value)
    except builtins.RefusedError as error:
        raise UnreadableError from error
    return value
