"""Provides the template evaluator's base class: name lookup, branching, and operations that can fail."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from itertools import islice, product
from math import prod
from typing import Any

from jinja2 import nodes

from ... import limits
from ...logic.formulas import FALSE, TRUE, Formula, any_of, equals
from ...model.findings import Severity
from ...model.messages import AttributeName, NamedTarget, quoted, text
from ..lint import error_causes
from ..lint.constant_tests import values_of
from ..lint.inspector import ErrorCause, Inspector, TemplateNotes, where
from . import builtins, operators, signatures, value_types
from .memo import NOT_GIVEN, TemplateInputs
from .symbols import (
    ANY_NAME,
    FAILED,
    UNDEFINED,
    Choice,
    Handle,
    Ref,
    Symbol,
    Unknown,
    choice,
    either,
    lift,
    unknown,
)

_WORDS_OF_A_NAME = 3
_OPTIONS_PER_OPERATION = 4
_ITEMS_PER_OPERATION = 16
_COMBINATIONS = 256

type CauseFinder = Callable[[], ErrorCause]
"""A function that explains an undefined value. It is lazy, since most such values are guarded."""


class UnreadableError(Exception):
    """Raised when a template is too complex to evaluate, so that its whole result is unknown."""


class EvaluatorBase(ABC):
    """Holds the variables, path condition and budget while one template is evaluated."""

    def __init__(self, text: str, inputs: TemplateInputs, notes: TemplateNotes) -> None:
        self.text, self.inputs, self.home = text, inputs, inputs.home
        self.inspector = Inspector(text, inputs.variables, notes)
        self.locals: dict[str, Any] = {}
        """The variables that the template sets. A namespace's fields are stored as `name.field`."""
        self.causes: dict[int | str, CauseFinder] = {}
        """The reason why a value is undefined, by the id of its node or by its local name."""
        self.generators: set[str] = set()
        """The local names that hold a generator, such as the result of `map` or `select`."""
        self.maybe_none: set[int] = set()
        """The keys of the unknown attributes whose `default` lets None through."""
        self.loops = 0
        """The number of loops and macros around the current node."""
        self.budget = limits.TEMPLATE_WORK

    @abstractmethod
    def expression(self, node: nodes.Node, *, guarded: bool = False) -> Any:
        """Return an expression's value. `guarded` means that being undefined is harmless here."""

    @abstractmethod
    def block(self, body: Iterable[nodes.Node]) -> Any:
        """Return what a list of statements prints. A lone expression keeps its type."""

    def name(self, name: str) -> Any:
        """Return the value of a local, a run variable or a global, or UNDEFINED."""
        if name in self.locals:
            return self.locals[name]
        if (value := self.inputs.variable(name)) is not NOT_GIVEN:
            return value
        if name == "states":
            return Handle("states", "", self.home.when)
        # A script that is read on its own may be given any variable.
        if self.inputs.variable(ANY_NAME) is not NOT_GIVEN:
            return unknown(("given", name))
        if (known := signatures.global_names().get(name)) is not None:
            if not callable(known):
                return known
            return unknown(("global", name), type=value_types.FUNCTION)
        return unknown(("global", name)) if self.home.catalog.is_template_name(name) else UNDEFINED

    def check_allowed(self, node: nodes.Node, kind: str, name: str) -> None:
        """Report a function, filter or test that does not work because the template is a limited one."""
        if self.home.limited and signatures.is_unsupported_if_limited(kind, name):
            is_constant = all(isinstance(each, nodes.Const) for each in node.iter_child_nodes())
            is_frozen = kind == "filter" and is_constant and signatures.is_precomputed(name)
            reason = text("limited_frozen" if is_frozen else "limited", name=quoted(name))
            self.inspector.report(
                node, ErrorCause(reason, text("limited_advice"), word=name), raises=not is_frozen
            )

    def spend(self, work: int = 1) -> None:
        """Charge work to the template's budget, and raise `UnreadableError` once that is used up."""
        self.budget -= work
        if self.budget < 0:
            raise UnreadableError

    def lift(self, name: Any, operation: Callable[..., Any], *operands: Any) -> Any:
        """Apply an operation to each combination of its operands' alternatives, and charge the budget."""
        work = 1
        for each in operands:
            if isinstance(each, Choice) and not each.test:
                # An operation on a list copies it, so its items count too.
                items = sum(len(option) for _, option in each.options if isinstance(option, list))
                work += len(each.options) // _OPTIONS_PER_OPERATION + items // _ITEMS_PER_OPERATION
        self.spend(work)
        return lift(name, operation, *operands)

    def spread(self, value: Any) -> Any:
        """Expand an entity's state into a choice of its possible states, where those are known."""
        return lift("spread", self.home.spread, value) if isinstance(value, Symbol) else value

    def attempt(
        self,
        node: nodes.Node,
        name: Any,
        operation: Callable[..., Any],
        operands: Sequence[Any],
        parts: Sequence[nodes.Node | None],
        explain: Callable[[tuple[Any, ...]], ErrorCause],
    ) -> Any:
        """Apply an operation, report the cases in which it raises, and return its other results."""
        # `parts` are the nodes that the operands come from.
        result = self.lift(name, operation, *operands)
        if (fails := where(result, FAILED)) is FALSE:
            return result
        combinations = islice(product(*map(values_of, operands)), _COMBINATIONS)
        # If no combination fails, the failure came from another template and is reported there.
        if (values := next((each for each in combinations if operation(*each) is FAILED), None)) is not None:
            undefined = (part for part, value in zip(parts, values, strict=False) if value is UNDEFINED)
            find_cause = next(filter(None, map(self.cause_of, undefined)), None)
            self.inspector.report(node, find_cause() if find_cause else explain(values), fails, raises=True)
        alternatives = result.options if isinstance(result, Choice) else ()
        rest = [each for each in alternatives if each[1] is not FAILED]
        return choice(rest) if rest else unknown(("failed", self.text))

    def cause_of(self, node: nodes.Node | None) -> CauseFinder | None:
        """Return the function that explains why a node's value is undefined, if there is one."""
        match node:
            case nodes.CondExpr():
                return self.cause_of(node.expr1) or self.cause_of(node.expr2)
            case nodes.And() | nodes.Or():
                return self.cause_of(node.right)
        return self.causes.get(id(node))

    def note_undefined(
        self, node: nodes.Node, undefined: Formula, find_cause: CauseFinder | None, *, guarded: bool
    ) -> None:
        """Remember why a name or key can be undefined, and report that unless the use is guarded."""
        # A name that is only sometimes undefined gives a note, unless it stands for such a key.
        if find_cause is None:
            return
        self.causes[id(node)] = find_cause
        if not guarded and (self.inspector.path & undefined).firings:
            cause = find_cause()
            if undefined is not TRUE:
                cause = cause._replace(severity=Severity.NOTE if cause.name else None)
            self.inspector.report(node, cause, undefined, raises=False)

    def needs_value(self, node: nodes.Node, value: Any) -> None:
        """Report an operation on an attribute that may be None, since the operation then raises."""
        if isinstance(value, Unknown) and value.key in self.maybe_none:
            cause = ErrorCause(text("hollow_any"), text("hollow_default_advice"), word="default")
            self.inspector.report_possible(
                node, cause, unknown("none", value).test(self.text), only_if_certain=False
            )
        if not isinstance(value, Ref) or value.kind != "any" or not value.var.attribute:
            return
        var = value.var
        guard = self.inspector.notes.unguarded.get(var.at(0))
        names = {"attribute": AttributeName(var), "entity": NamedTarget(var.entity)}
        if guard:
            reason, advice = text(f"hollow_{guard}", **names), text(f"hollow_{guard}_advice")
        elif var.attribute == "brightness" and var.entity.startswith("light."):
            reason, advice = text("none_while_off", **names), text("hollow_default_advice")
        else:
            return
        cause = ErrorCause(reason, advice, word=var.attribute, of_entity=True)
        self.inspector.report_possible(node, cause, equals(var, None), only_if_certain=not guard)

    def under[T](self, test: Formula, work: Callable[[], T]) -> T:
        """Run `work` with the path condition narrowed to where the test holds."""
        before = self.inspector.path
        self.inspector.path = before & test
        try:
            return work()
        finally:
            self.inspector.path = before

    def fork(self, test: Formula, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        """Evaluate both branches of a test, and merge their results and assignments."""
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
        # A `break` or `continue` ends a path.
        ends.append(inspector.path)
        inspector.path = start if ends == [entered, other] else any_of(ends)
        skipped = self.locals
        self.locals |= {
            name: either(test, taken[name] if name in taken else self.name(name), self.name(name))
            for name in taken | skipped
            if taken.get(name, UNDEFINED) is not skipped.get(name, UNDEFINED)
        }
        # The whitespace that a block of assignments prints is not worth a choice.
        both = first + second if isinstance(first, str) and isinstance(second, str) else ""
        if "\n" in both and not both.strip():
            return " "
        return either(test, first, second)

    def joined(self, pieces: list[Any]) -> Any:
        """Concatenate printed pieces into one value. A lone symbol keeps its type."""
        if len(pieces) < 2:
            return pieces[0] if pieces else ""
        texts = [piece.strip() for piece in pieces if isinstance(piece, str)]
        if sum(map(bool, texts)) > _WORDS_OF_A_NAME and len(texts) < len(pieces):
            # A sentence, not a name: its exact wording decides nothing.
            return unknown("~", *pieces, type=value_types.TEXT)
        if any(texts):
            pieces = [self.spread(piece) for piece in pieces]
        sizes = [len(piece.options) for piece in pieces if isinstance(piece, Choice)]
        if len(sizes) > 2 and prod(sizes) > limits.ALTERNATIVES:
            return unknown("~", *pieces)
        return reduce(partial(self.lift, "~", operators.concatenation), pieces)

    def printed(self, pieces: list[Any]) -> Any:
        """Concatenate pieces into one value that is always text, even if there is only one."""
        return lift("printed", value_types.as_text, self.joined(["", *pieces]))

    def undefined_name(self, name: str, *, quotes: bool) -> CauseFinder | None:
        """Return the function that explains an undefined name. A local inherits its source's cause."""
        if name in self.locals and name in self.causes:
            return self.causes[name]
        if self.locals.get(name) is UNDEFINED:
            return None
        known = [*self.locals, *self.inputs.variables]
        return partial(error_causes.undefined_name, name, known, quotes=quotes)


def bounded(value: Any) -> Any:
    """Return the value unchanged, or raise `UnreadableError` if it is too large."""
    try:
        builtins.size(value)
    except builtins.TooCostlyError as error:
        raise UnreadableError from error
    return value
