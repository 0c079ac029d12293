"""The way into the template evaluator."""

from ast import literal_eval
from collections.abc import Mapping
from dataclasses import replace
import re
from typing import Any

from homeassistant.helpers.template import is_template_string
from jinja2 import TemplateSyntaxError, nodes

from .. import limits
from ..logic.formulas import FALSE, TRUE, Formula, Var, any_of, equals
from ..logic.values import canonical, is_number
from . import builtins
from .evaluator import Evaluator, UnreadableError
from .operators import truth
from .symbols import UNDEFINED, Ref, Symbol, Unknown, forced, lift, mapping, options, sequence, unknown
from .world import World

_ENTITY_ID = re.compile(r"(?:['\"]|states\.)([a-z_]+\.[a-z0-9_]+)")
_WORD = re.compile(r"\w+")
_TRUE_WORDS = frozenset({"true", "yes", "on", "enable", "1"})


def is_template(value: object) -> bool:
    """Whether Home Assistant would render this value."""
    return isinstance(value, str) and is_template_string(value)


class Templates:
    """Parses each template once, however many automations share it."""

    def __init__(self, parsed: Mapping[str, nodes.Template]) -> None:
        self._trees: dict[str, nodes.Template | None] = dict(parsed)
        self._words: dict[str, tuple[str, ...]] = {}
        self._names: dict[str, list[str]] = {}
        self.work = 0
        """Operations spent since this was last reset."""
        self.id_names: set[str] = set()
        """Variables that hold `trigger.id`."""
        self.tested_ids: list[str] = []
        """What `trigger.id` was compared with, since this list was last emptied."""
        self.named_states: list[tuple[str, Any]] = []
        """The entities and states that the last template spells out."""

    def value(self, config: Any, variables: Mapping[str, Any], world: World) -> Any:
        """A piece of configuration with the templates in it evaluated."""
        if isinstance(config, str):
            return (
                lift("native", native, self.rendered(config, variables, world))
                if is_template(config)
                else config
            )
        if isinstance(config, dict):
            return mapping({key: self.value(item, variables, world) for key, item in config.items()})
        if isinstance(config, list):
            return sequence([self.value(item, variables, world) for item in config])
        return config

    def test(
        self, text: str, variables: Mapping[str, Any], world: World, *, lenient: bool = False
    ) -> Formula:
        """When a template comes out true. A condition needs the word; triggers are `lenient`."""
        result = self.rendered(text, variables, world)
        return any_of([guard & _says_true(value, text, lenient) for guard, value in options(result)])

    def rendered(self, text: str, variables: Mapping[str, Any], world: World) -> Any:
        """What a template prints, before Home Assistant parses it."""
        if (tree := self._parse(text)) is None:
            self.named_states = []
            return unknown(text, when=world.when)
        if self.work > limits.TEMPLATES_WORK:
            raise limits.TooLargeError("Its templates take too much work to follow")
        evaluator = Evaluator(text, variables, world)
        try:
            return evaluator.block(tree.body)
        except UnreadableError, RecursionError:
            if (names := self._names.get(text)) is None:
                names = self._names[text] = sorted({node.name for node in tree.find_all(nodes.Name)})
            result = unknown(
                text, *(forced(variables[name]) for name in names if name in variables), when=world.when
            )
            named = {Var(entity_id, when=world.when) for entity_id in _ENTITY_ID.findall(text)}
            return replace(result, reads=result.reads | named)
        finally:
            self.named_states = evaluator.named_states
            self.work += limits.TEMPLATE_WORK - evaluator.budget
            if "trigger" not in evaluator.locals:
                self.tested_ids += [
                    item
                    for node, value in evaluator.compared
                    if _is_trigger_id(node)
                    or (
                        isinstance(node, nodes.Name)
                        and node.name in self.id_names
                        and node.name not in evaluator.locals
                    )
                    for item in (value if isinstance(value, list) else [value])
                    if item and isinstance(item, str)
                ]

    def words(self, text: str) -> tuple[str, ...]:
        """All that could be a variable's name, found without parsing."""
        if text not in self._words:
            self._words[text] = tuple(dict.fromkeys(_WORD.findall(text.replace("\\n", " "))))
        return self._words[text]

    def _parse(self, text: str) -> nodes.Template | None:
        if len(text := text.strip()) > limits.TEMPLATE_LENGTH:
            return None
        if text not in self._trees:
            try:
                self._trees[text] = builtins.environment().parse(text)
            except TemplateSyntaxError, RecursionError, ValueError:
                self._trees[text] = None
        return self._trees[text]


def _is_trigger_id(node: nodes.Node) -> bool:
    match node:
        case nodes.Filter(name="default" | "d" | "string", node=nodes.Node() as inner):
            return all(
                isinstance(arg, nodes.Const) and not arg.value for arg in node.args[:1]
            ) and _is_trigger_id(inner)
        case nodes.Getattr(node=nodes.Name(name="trigger"), attr="id"):
            return True
        case nodes.Getitem(node=nodes.Name(name="trigger"), arg=nodes.Const(value="id")):
            return True
    return False


def _says_true(value: Any, text: str, lenient: bool) -> Formula:
    match value:
        case Unknown() | Ref(kind="number") if lenient or isinstance(value, Unknown):
            return truth(value, text)
        case Ref(kind="any" | "text"):
            words = [True, "True", *sorted(_TRUE_WORDS if lenient else ["true"])]
            return any_of(equals(value.var, word) for word in words)
        case Symbol():
            return FALSE
    word = str(value).strip().lower()
    holds = word == "true" or (lenient and (word in _TRUE_WORDS or (is_number(n := native(word)) and n != 0)))
    return TRUE if holds else FALSE


def native(value: Any) -> Any:
    """What Home Assistant makes of a rendered result: text that looks like a literal becomes one."""
    if value is UNDEFINED:
        return ""
    if isinstance(value, Ref) and value.kind == "text":
        return replace(value, kind="any")
    if not isinstance(value, str):
        return value
    text = value.strip()
    if is_number(number := canonical(text)):
        return number
    if text in ("True", "False", "None") or text.startswith(("[", "{", "(")):
        try:
            return literal_eval(text)
        except ValueError, TypeError, SyntaxError, MemoryError:
            pass
    return text
