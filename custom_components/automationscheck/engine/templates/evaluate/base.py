"""The ground that the template evaluator stands on: names, forks, and operations that can fail."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, reduce
from itertools import islice, product
from math import prod
from typing import Any

from jinja2 import nodes

from ... import limits
from ...logic.formulas import FALSE, TRUE, Formula, any_of, equals
from ...model.findings import Severity
from ...model.messages import AttributeName, NamedTarget, text
from ..lint import error_causes
from ..lint.constant_tests import values_of
from ..lint.inspector import ErrorCause, Inspector, TemplateNotes, where
from . import builtins, operators, signatures, value_types
from .home_functions import HomeFunctions
from .symbols import ANY_NAME, FAILED, UNDEFINED, Choice, Handle, Ref, choice, either, forced, lift, unknown

_WORDS_OF_A_NAME = 3
_OPTIONS_PER_OPERATION = 4
_COMBINATIONS = 256

type CauseFinder = Callable[[], ErrorCause]
"""Worked out only if it is needed, since most undefined values are guarded."""


class UnreadableError(Exception):
    """The template as a whole is given up."""


class EvaluatorBase(ABC):
    """What is known at one point of a template."""

    def __init__(
        self, text: str, variables: Mapping[str, Any], world: HomeFunctions, notes: TemplateNotes
    ) -> None:
        self.text, self.variables, self.world = text, variables, world
        self.inspector = Inspector(text, variables, notes)
        self.locals: dict[str, Any] = {}
        """Set by the template. A namespace's fields are here as `its name.field`."""
        self.blames: dict[int | str, CauseFinder] = {}
        """Why a node, by its identity, or a local name is undefined."""
        self.generators: set[str] = set()
        """The local names that hold a filter's items one by one."""
        self.loops = 0
        """How many loops and macros it is inside."""
        self.budget = limits.TEMPLATE_WORK

    @abstractmethod
    def expression(self, node: nodes.Node, *, guarded: bool = False) -> Any:
        """The value of an expression. It is `guarded` where being undefined does no harm yet."""

    @abstractmethod
    def block(self, body: Iterable[nodes.Node]) -> Any:
        """What statements print. A lone expression keeps its type."""

    def name(self, name: str) -> Any:
        """The value of a variable or a global."""
        if name in self.locals:
            return self.locals[name]
        if name in self.variables:
            return forced(self.variables[name])
        if name == "states":
            return Handle("states", "", self.world.when)
        # A script that is read on its own may be given any variable.
        if ANY_NAME in self.variables:
            return unknown(("given", name))
        if (known := signatures.global_names().get(name)) is not None:
            return (
                value_types.typed(unknown(("global", name)), value_types.FUNCTION)
                if callable(known)
                else known
            )
        return unknown(("global", name)) if self.world.catalog.is_template_name(name) else UNDEFINED

    def known_names(self) -> list[str]:
        """For suggestions."""
        return [*self.locals, *self.variables]

    def spend(self, work: int = 1) -> None:
        """Raises once the template has had its share."""
        self.budget -= work
        if self.budget < 0:
            raise UnreadableError

    def lift(self, name: Any, operation: Callable[..., Any], *operands: Any) -> Any:
        """As `symbols.lift`."""
        self.spend(
            1 + sum(len(o.options) // _OPTIONS_PER_OPERATION for o in operands if isinstance(o, Choice))
        )
        return lift(name, operation, *operands)

    def spread(self, value: Any) -> Any:
        """As `HomeFunctions.spread`."""
        return lift("spread", self.world.spread, value)

    def attempt(
        self,
        node: nodes.Node,
        name: Any,
        operation: Callable[..., Any],
        operands: Sequence[Any],
        parts: Sequence[nodes.Node | None],
        explain: Callable[[tuple[Any, ...]], ErrorCause],
    ) -> Any:
        """An operation that may raise. That is noted, and the result is what it gives otherwise.

        `parts` are the nodes that the operands come from.
        """
        result = self.lift(name, operation, *operands)
        if (fails := where(result, FAILED)) is FALSE:
            return result
        combinations = islice(product(*map(values_of, operands)), _COMBINATIONS)
        # Without such values, it has only passed on what another template failed to give.
        if (values := next((each for each in combinations if operation(*each) is FAILED), None)) is not None:
            undefined = (part for part, value in zip(parts, values, strict=False) if value is UNDEFINED)
            blame = next(filter(None, map(self.blame_of, undefined)), None)
            self.inspector.report(node, blame() if blame else explain(values), fails, raises=True)
        rest = (
            [each for each in result.options if each[1] is not FAILED] if isinstance(result, Choice) else []
        )
        return choice(rest) if rest else unknown(("failed", self.text))

    def blame_of(self, node: nodes.Node | None) -> CauseFinder | None:
        """Why a node's value is undefined, if that is known."""
        match node:
            case nodes.CondExpr():
                return self.blame_of(node.expr1) or self.blame_of(node.expr2)
            case nodes.And() | nodes.Or():
                return self.blame_of(node.right)
        return self.blames.get(id(node))

    def looked_up(
        self, node: nodes.Node, undefined: Formula, blame: CauseFinder | None, *, guarded: bool
    ) -> None:
        """A name or key is `undefined` then. Unless something raises, one that is mostly there is let be."""
        if blame is None:
            return
        self.blames[id(node)] = blame
        if not guarded and (self.inspector.path & undefined).firings:
            cause = blame()
            if undefined is not TRUE:
                cause = cause._replace(harm=Severity.NOTE if cause.name else None)
            self.inspector.report(node, cause, undefined, raises=False)

    def needs_value(self, node: nodes.Node, value: Any) -> None:
        """Something is done to a value that raises if it is None."""
        if not isinstance(value, Ref) or value.kind != "any" or not value.var.attribute:
            return
        var = value.var
        guard = self.inspector.notes.unguarded.get(var.at(0))
        names = {"attribute": AttributeName(var), "entity": NamedTarget(var.entity)}
        if guard:
            cause = ErrorCause(
                text(f"hollow_{guard}", **names), text(f"hollow_{guard}_advice"), word=var.attribute
            )
            self.inspector.doubt(node, cause, equals(var, None), only_if_certain=False)
        elif var.attribute == "brightness" and var.entity.startswith("light."):
            cause = ErrorCause(
                text("none_while_off", **names), text("hollow_default_advice"), word=var.attribute
            )
            self.inspector.doubt(node, cause, equals(var, None), only_if_certain=True)

    def under[T](self, test: Formula, work: Callable[[], T]) -> T:
        """Work on a part that is only reached if the test holds."""
        before = self.inspector.path
        self.inspector.path = before & test
        try:
            return work()
        finally:
            self.inspector.path = before

    def fork(self, test: Formula, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        """One part or another, with what each assigns."""
        if test is TRUE or test is FALSE:
            return then() if test is TRUE else otherwise()
        inspector, before = self.inspector, dict(self.locals)
        start, generators = inspector.path, set(self.generators)
        entered = inspector.path = start & test
        first = then()
        taken, self.locals, ends = self.locals, before, [inspector.path]
        generators, self.generators = self.generators, generators
        other = inspector.path = start & ~test
        second = otherwise()
        self.generators &= generators
        # A `break` or `continue` ends a way.
        ends.append(inspector.path)
        inspector.path = start if ends == [entered, other] else any_of(ends)
        changed = [
            name
            for name in taken | self.locals
            if taken.get(name, UNDEFINED) is not self.locals.get(name, UNDEFINED)
        ]
        self.locals |= {
            name: either(test, taken[name] if name in taken else self.name(name), self.name(name))
            for name in changed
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

    def joined(self, pieces: list[Any]) -> Any:
        """Pieces of text as one. A lone symbol keeps its type."""
        texts = [piece.strip() for piece in pieces if isinstance(piece, str)]
        if sum(map(bool, texts)) > _WORDS_OF_A_NAME and len(texts) < len(pieces):
            # A sentence, not a name: its exact wording decides nothing.
            return value_types.typed(unknown("~", *pieces), value_types.TEXT)
        if any(texts):
            pieces = [self.spread(piece) for piece in pieces]
        sizes = [len(piece.options) for piece in pieces if isinstance(piece, Choice)]
        if len(sizes) > 2 and prod(sizes) > limits.ALTERNATIVES:
            return unknown("~", *pieces)
        return reduce(partial(self.lift, "~", operators.concatenation), pieces) if pieces else ""

    def printed(self, pieces: list[Any]) -> Any:
        """Pieces of text as one, which is text whatever they are."""
        return lift("printed", value_types.as_text, self.joined(["", *pieces]))

    def undefined_name(self, name: str, *, quotes: bool) -> CauseFinder | None:
        """A local name is undefined for the same reason as what it was given."""
        if name in self.locals and name in self.blames:
            return self.blames[name]
        if self.locals.get(name) is UNDEFINED:
            return None
        return partial(error_causes.undefined_name, name, self.known_names(), quotes=quotes)


def bounded(value: Any) -> Any:
    """Raises if it is too large."""
    try:
        builtins.size(value)
    except builtins.TooCostlyError as error:
        raise UnreadableError from error
    return value
