"""Finds templates in configuration, and has Jinja parse them and say which names they read."""

from collections.abc import Container, Mapping
from functools import cache
import re
from typing import Any, NamedTuple, TypeGuard

from homeassistant.helpers.template import TemplateEnvironment, is_template_string
from jinja2 import Environment, TemplateSyntaxError, meta, nodes, pass_context

from .. import limits

type Keys = tuple[str | int, ...]
"""The way to a value in the configuration as it is written."""

_WORD = re.compile(r"\w+")


class Site(NamedTuple):
    """A template, and where it stands in its node's settings."""

    keys: Keys
    text: str


def is_template(value: object) -> TypeGuard[str]:
    """Whether Home Assistant would render this value."""
    return isinstance(value, str) and is_template_string(value)


def has_template(config: Any) -> bool:
    """At any depth."""
    if isinstance(config, str):
        return "{" in config and is_template_string(config)
    if isinstance(config, dict):
        return any(map(has_template, config.values()))
    return isinstance(config, list) and any(map(has_template, config))


def sites_in(config: Any, labels: Container[str] = (), blocks: Container[Keys] = ()) -> tuple[Site, ...]:
    """The templates at any depth, apart from those under the top-level `labels` and in `blocks`."""
    if not isinstance(config, (dict, list)):
        return (Site((), config),) if is_template(config) else ()
    found: list[Site] = []
    _collect(config, (), labels, blocks, found)
    return tuple(found)


def words_in(config: Any) -> frozenset[str]:
    """All that could be the name of a variable which a template reads."""
    return frozenset(_WORD.findall(" ".join({site.text for site in sites_in(config)})))


def _collect(
    config: dict[Any, Any] | list[Any],
    keys: Keys,
    labels: Container[str],
    blocks: Container[Keys],
    found: list[Site],
) -> None:
    for key, item in config.items() if isinstance(config, dict) else enumerate(config):
        if isinstance(item, str):
            if "{" in item and is_template_string(item) and key not in labels and (*keys, key) not in blocks:
                found.append(Site((*keys, key), item))
        elif isinstance(item, (dict, list)) and key not in labels and (*keys, key) not in blocks:
            _collect(item, (*keys, key), (), blocks, found)


@pass_context
def _never_called(*_: Any) -> None:
    """Jinja does not work a filter out in advance if it needs the context."""


class _AnyName(dict[str, Any]):
    def get(self, *_: Any) -> Any:
        return _never_called


@cache
def _environment() -> Environment:
    """Parses as Home Assistant does. Jinja's analysis works constants out, so here it can run nothing."""
    environment = TemplateEnvironment(None)
    environment.intercepted_binops = frozenset(environment.default_binop_table)
    environment.filters = environment.tests = _AnyName()
    environment.globals = {}
    return environment


class Parser:
    """Parses each template once, however many automations share it."""

    def __init__(self, parsed: Mapping[str, nodes.Template]) -> None:
        self._trees: dict[str, nodes.Template | None] = dict(parsed)
        self._names: dict[str, tuple[str, ...]] = {}
        self._words: dict[str, frozenset[str]] = {}

    def tree(self, text: str) -> nodes.Template | None:
        """None if it is too long or not valid."""
        if len(text := text.strip()) > limits.TEMPLATE_LENGTH:
            return None
        if text not in self._trees:
            try:
                self._trees[text] = _environment().parse(text)
            except TemplateSyntaxError, RecursionError, ValueError:
                self._trees[text] = None
        return self._trees[text]

    def words(self, text: str) -> frozenset[str]:
        """Its `names` and more, for far less work."""
        if text not in self._words:
            self._words[text] = words_in(text)
        return self._words[text]

    def names(self, text: str) -> tuple[str, ...]:
        """The variables and functions that it reads without setting them itself."""
        if text not in self._names:
            self._names[text] = tuple(sorted(_undeclared(tree))) if (tree := self.tree(text)) else ()
        return self._names[text]


def _undeclared(tree: nodes.Template) -> set[str]:
    analysis = meta.TrackingCodeGenerator(_environment())
    analysis.optimizer = None
    try:
        analysis.visit(tree)
    except TemplateSyntaxError, RecursionError:
        return {node.name for node in tree.find_all(nodes.Name)}
    return analysis.undeclared_identifiers
