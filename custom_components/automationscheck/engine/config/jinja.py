"""Finds the templates in configuration, parses them with Jinja, and lists the names that they read."""

from collections.abc import Callable, Container, Mapping
from functools import cache, wraps
import re
from typing import Any, NamedTuple, TypeGuard, cast

from homeassistant.helpers.template import TemplateEnvironment, is_template_string
from jinja2 import Environment, TemplateSyntaxError, meta, nodes, pass_context
from jinja2.parser import Parser
from jinja2.sandbox import SandboxedEnvironment

from .. import limits
from .walk import Keys, strings, walk

_WORD = re.compile(r"\w+")


class TemplateSite(NamedTuple):
    """A template, and the keys that lead to it within its node's settings."""

    keys: Keys
    text: str


def is_template(value: object) -> TypeGuard[str]:
    """Whether Home Assistant would render this value."""
    return isinstance(value, str) and "{" in value and is_template_string(value)


def has_template(config: Any) -> bool:
    """Whether the configuration contains a template at any depth."""
    return is_template(config) if isinstance(config, str) else any(map(is_template, strings(config)))


def templates_in(
    config: Any, labels: Container[str] = (), blocks: Container[Keys] = ()
) -> tuple[TemplateSite, ...]:
    """Return the templates at any depth, except those under the top-level `labels` and in `blocks`."""
    if not isinstance(config, (dict, list, tuple)):
        return (TemplateSite((), config),) if is_template(config) else ()

    def skip(keys: Keys) -> bool:
        return keys in blocks or (len(keys) == 1 and keys[0] in labels)

    found = walk(config, skip=skip if labels or blocks else None)
    return tuple(TemplateSite(keys, value) for keys, value in found if is_template(value))


def words_in(config: Any) -> frozenset[str]:
    """Return every word in the configuration's templates, which includes all variables that they read."""
    return frozenset(_WORD.findall(" ".join(filter(is_template, strings(config)))))


@pass_context
def _never_called(*_: Any) -> None:
    """Stand for every filter and test. Jinja does not precompute a filter that needs the context."""


class _AnyName(dict[str, Any]):
    def get(self, *_: Any) -> Any:
        return _never_called


@cache
def _environment() -> Environment:
    """Return an environment that parses like Home Assistant's, but in which Jinja can evaluate nothing."""
    # Jinja goes through all extensions for each template, and only those with tags take part in parsing.
    extensions = [type(each) for each in TemplateEnvironment(None).extensions.values() if each.tags]
    environment = SandboxedEnvironment(extensions=extensions)
    environment.intercepted_binops = frozenset(environment.default_binop_table)
    environment.filters = environment.tests = _AnyName()
    environment.globals = {}
    return environment


def per_node[N: nodes.Node, T](find: Callable[[N], T]) -> Callable[[N], T]:
    """Decorate a search of a syntax tree, so that its result is kept with the node."""

    @wraps(find)
    def cached(node: N) -> T:
        if find.__name__ not in (known := vars(node)):
            known[find.__name__] = find(node)
        return cast(T, known[find.__name__])

    return cached


@per_node
def names_inside(node: nodes.Node) -> frozenset[str]:
    """Return the names that occur anywhere inside a node."""
    return frozenset(each.name for each in node.find_all(nodes.Name))


class TemplateParser:
    """Parses each template once, however many automations share it."""

    def __init__(self, parsed: Mapping[str, nodes.Template]) -> None:
        self._trees: dict[str, nodes.Template | None] = dict(parsed)
        self._names: dict[str, tuple[str, ...]] = {}
        self._words: dict[str, frozenset[str]] = {}

    def tree(self, text: str) -> nodes.Template | None:
        """Return the syntax tree of a template, or None if it is too long or not valid."""
        if len(text := text.strip()) > limits.TEMPLATE_LENGTH:
            return None
        if text not in self._trees:
            try:
                # `parse` would go on to walk the tree, only to note the environment in each node.
                self._trees[text] = nodes.Template(Parser(_environment(), text).subparse(), lineno=1)
            except TemplateSyntaxError, RecursionError, ValueError:
                self._trees[text] = None
        return self._trees[text]

    def words(self, text: str) -> frozenset[str]:
        """Return every word in a template. This is a superset of `names`, and much cheaper."""
        if text not in self._words:
            self._words[text] = words_in(text)
        return self._words[text]

    def names(self, text: str) -> tuple[str, ...]:
        """Return the variables and functions that a template reads without setting them itself."""
        if text not in self._names:
            self._names[text] = tuple(sorted(_undeclared(tree))) if (tree := self.tree(text)) else ()
        return self._names[text]


def _undeclared(tree: nodes.Template) -> set[str]:
    analysis = meta.TrackingCodeGenerator(_environment())
    analysis.optimizer = None
    try:
        analysis.visit(tree)
    except TemplateSyntaxError, RecursionError:
        return set(names_inside(tree))
    return analysis.undeclared_identifiers
