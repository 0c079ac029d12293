"""Provides `TemplateEvaluator`, the entry point for evaluating templates symbolically."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any

from homeassistant.helpers.template import RESULT_WRAPPERS, _parse_result, result_as_boolean
from jinja2 import nodes

from ... import limits
from ...budget import Budget
from ...config.entity_ids import entity_ids_in_code
from ...config.jinja import TemplateParser, is_template, per_node
from ...logic.formulas import FALSE, TRUE, Formula, any_of, equals
from ...logic.special_variables import AFTER_TEMPLATE_ERROR
from ...model.messages import text
from ..lint.constant_tests import never_passes, never_true
from ..lint.inspector import TemplateNotes
from . import builtins, value_types
from .base import UnreadableError
from .home_functions import HomeFunctions
from .memo import Evaluation, TemplateInputs, TemplateMemo
from .operators import truth
from .statements import StatementEvaluator
from .symbols import (
    FAILED,
    UNDEFINED,
    Choice,
    Ref,
    Symbol,
    Unknown,
    all_of_entity,
    either,
    lift,
    mapping,
    options,
    sequence,
    unknown,
)

# Following a template costs several times what an operation of the solver does.
_OPERATION = 5
# The words that a state can hold and `result_as_boolean` takes for true.
_TRUE_WORDS = ("1", "enable", "on", "true", "yes")


class TemplateEvaluator:
    """Evaluates the templates of one routine symbolically, and collects notes on their flaws."""

    def __init__(self, parser: TemplateParser, budget: Budget, memo: TemplateMemo | None = None) -> None:
        self.parser, self._budget, self._memo = parser, budget, memo or TemplateMemo()
        self._nests = False
        self.too_large = False
        """Whether any value was treated as unknown because it grew too large."""
        self.work = 0
        """The number of template operations evaluated so far."""
        self.id_names: set[str] = set()
        """The names of the variables that hold `trigger.id`."""
        self.tested_ids: list[str] = []
        """The texts that `trigger.id` was compared with since this list was last cleared."""
        self.notes = TemplateNotes()

    def value(self, config: Any, variables: Mapping[str, Any], home: HomeFunctions) -> Any:
        """Return a piece of configuration with the templates in it evaluated."""
        if is_template(config):
            return self._single(config, variables, home)
        self._nests = False
        value = self._inside(config, variables, home)
        if self._nests:
            # Lists of variables that hold lists can double at every level.
            try:
                builtins.size(value)
            except builtins.TooCostlyError:
                self.too_large = True
                return unknown(("overgrown", repr(config)), when=home.when)
        return value

    def _inside(self, config: Any, variables: Mapping[str, Any], home: HomeFunctions) -> Any:
        if isinstance(config, dict):
            return mapping({key: self._inside(item, variables, home) for key, item in config.items()})
        if isinstance(config, list):
            return sequence([self._inside(item, variables, home) for item in config])
        if not is_template(config):
            return config
        nests, value = self._nests, self._single(config, variables, home)
        self._nests = nests or isinstance(value, (dict, list, tuple, Choice))
        return value

    def _single(self, template: str, variables: Mapping[str, Any], home: HomeFunctions) -> Any:
        result = self.rendered(template, variables, home)
        return result if isinstance(result, Choice) and result.test else lift("native", native, result)

    def test(
        self, template: str, variables: Mapping[str, Any], home: HomeFunctions, *, lenient: bool = False
    ) -> Formula:
        """Return the formula for a template being true. `lenient` also accepts "on" or 1, as triggers do."""
        result = self.rendered(template, variables, home)
        if isinstance(result, Choice) and result.test:
            return result.test
        if not lenient and (reason := never_true(result, home.catalog)):
            self.notes.flaws.append((never_passes(template, reason), None))
        return any_of([guard & _says_true(value, template, lenient) for guard, value in options(result)])

    def rendered(self, template: str, variables: Mapping[str, Any], home: HomeFunctions) -> Any:
        """Return what a template prints, before Home Assistant parses that into a native type."""
        if (tree := self.parser.tree(template)) is None:
            return unknown(template, when=home.when)
        if self.work > limits.TEMPLATES_WORK:
            raise limits.TooLargeError(text("limit_templates"))
        # A useless `default` or `is defined` in an earlier template can make a flaw in this one.
        found = None if self.notes.unguarded else self._memo.find(template, variables, home)
        found = found or self._evaluate(template, tree, TemplateInputs(variables, home))
        self.notes.add(found.notes)
        self.notes.raises |= found.raises
        home.catalog.answers |= found.answers
        self.tested_ids += [item for name, item in found.compared if name is None or name in self.id_names]
        # Charging a remembered evaluation too keeps the result independent of the order of routines.
        self.work += found.work
        self._budget.spend(found.work * _OPERATION)
        return found.result

    def _evaluate(self, template: str, tree: nodes.Template, inputs: TemplateInputs) -> Evaluation:
        notes, home = TemplateNotes(self.notes.unguarded), inputs.home
        evaluator = StatementEvaluator(template, inputs, notes)

        def ended_with(result: Any) -> Evaluation:
            raises, work = evaluator.inspector.raises, limits.TEMPLATE_WORK - evaluator.budget
            compared = _compared(evaluator)
            return Evaluation(_unless(raises, result), raises, notes, compared, home.catalog.answers, work)

        try:
            done = ended_with(evaluator.block(tree.body))
            self._memo.keep(template, inputs, done)
        except UnreadableError, RecursionError:
            read = (inputs.variable(name) for name in self.parser.names(template) if name in inputs.variables)
            result = unknown(template, *read, when=home.when)
            named = (all_of_entity(entity_id, home.when) for entity_id in entity_ids_in_code(template))
            return ended_with(replace(result, reads=result.reads.union(*named)))
        return done


def _compared(evaluator: StatementEvaluator) -> list[tuple[str | None, str]]:
    """Return the texts that a template compared with a variable of the run, or with `trigger.id`."""
    found: list[tuple[str | None, str]] = []
    for node, value in evaluator.compared if "trigger" not in evaluator.locals else ():
        name = node.name if isinstance(node, nodes.Name) else None
        is_run_variable = name is not None and name not in evaluator.locals
        if is_run_variable or _is_trigger_id(node):
            items = value if isinstance(value, (list, tuple)) else [value]
            found += [(name, item) for item in items if item and isinstance(item, str)]
    return found


@per_node
def written_ids(tree: nodes.Template) -> tuple[str | None, ...]:
    """Return the texts that a template compares `trigger.id` with, and None for each that is calculated."""
    comparisons = ([each.expr, *(op.expr for op in each.ops)] for each in tree.find_all(nodes.Compare))
    others = [
        item
        for sides in comparisons
        if any(map(_is_trigger_id, sides))
        for side in sides
        if not _is_trigger_id(side)
        for item in (side.items if isinstance(side, (nodes.List, nodes.Tuple)) else [side])
    ]
    return tuple(str(each.value) if isinstance(each, nodes.Const) else None for each in others)


def _unless(raises: Formula, result: Any) -> Any:
    """Return the result, as FAILED where the template raises, unless that condition is unreadable."""
    return result if raises.opaque else either(raises, FAILED, result)


def _is_trigger_id(node: nodes.Node) -> bool:
    match node:
        case nodes.Filter(name="default" | "d" | "string", node=nodes.Node() as inner):
            has_no_default = all(isinstance(arg, nodes.Const) and not arg.value for arg in node.args[:1])
            return has_no_default and _is_trigger_id(inner)
        case nodes.Getattr(node=nodes.Name(name="trigger"), attr="id"):
            return True
        case nodes.Getitem(node=nodes.Name(name="trigger"), arg=nodes.Const(value="id")):
            return True
    return False


def _says_true(value: Any, template: str, lenient: bool) -> Formula:
    if value is FAILED:
        return AFTER_TEMPLATE_ERROR
    match value:
        case Unknown() | Ref(kind="number") if lenient or isinstance(value, Unknown):
            return truth(value, template)
        case Ref(kind="any" | "text"):
            words = [True, "True", *(_TRUE_WORDS if lenient else ["true"])]
            return any_of(equals(value.var, word) for word in words)
        case Symbol():
            return FALSE
    holds = result_as_boolean(native(value)) if lenient else str(value).strip().lower() == "true"
    return TRUE if holds else FALSE


def native(value: Any) -> Any:
    """Convert a rendered result as Home Assistant does: text that looks like a literal becomes one."""
    if value is UNDEFINED:
        return ""
    if isinstance(value, str):
        return _parse_result(value.strip())
    if value is None or isinstance(value, (int, float)):
        return value
    if isinstance(value, (timedelta, builtins.RangeItems)):
        return str(value)
    if value_types.type_of(value) in (value_types.MOMENT, value_types.NAIVE_MOMENT):
        return value_types.as_text(value)
    items = value if isinstance(value, list) else [value]
    if value_types.STATE_OBJECT in map(value_types.type_of, items):
        # A printed state object is no literal, so it stays text, and so does a list that holds one.
        return unknown("printed", value, type=value_types.TEXT, pattern="<state …>")
    if isinstance(value, Ref) and value_types.type_of(value) == value_types.TEXT:
        return replace(value, kind="any" if value.kind == "text" else value.kind, type=None)
    if isinstance(value, Unknown) and value.type in (value_types.TEXT, value_types.FUNCTION):
        return value if value_types.is_wordy(value) else replace(value, type="", pattern="")
    for kind, wrapper in RESULT_WRAPPERS.items():
        if isinstance(value, kind) and not isinstance(value, Symbol):
            # A printed list or mapping keeps its text, for a field that wants text.
            return wrapper(value, render_result=str(value))
    return value
