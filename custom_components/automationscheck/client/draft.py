"""Reads a draft into the plain JSON data that the editor would send."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date, time
import json
from typing import Any

import yaml

from .exceptions import InvalidYamlError, MultipleAutomationsError

MAX_CHARACTERS = 250_000
MAX_VALUES = 20_000
MAX_DEPTH = 60

type Draft = dict[str, Any]


def parse(source: str | Mapping[str, Any] | list[Any]) -> Draft:
    """One automation from YAML text or data. This can block for a second or two."""
    data = _load(source) if isinstance(source, str) else source
    if isinstance(data, list) and data and all(isinstance(item, Mapping) for item in data):
        if len(data) > 1:
            raise MultipleAutomationsError(f"This is a list of {len(data)} automations; give one at a time")
        data = data[0]
    if not isinstance(data, Mapping) or not data:
        raise InvalidYamlError("An automation must be a mapping with triggers and actions, or use_blueprint")
    _measure(data, _values)
    try:
        encoded = json.dumps(data, allow_nan=False, ensure_ascii=False, default=_plain).encode()
    except (TypeError, ValueError) as err:
        raise InvalidYamlError(f"The automation holds a value that cannot be saved: {err}") from err
    draft: Draft = json.loads(encoded)
    return draft


def _load(text: str) -> object:
    """Not Home Assistant's loader, whose tags would let a draft read files and the environment."""
    if len(text) > MAX_CHARACTERS:
        raise InvalidYamlError(f"The YAML is longer than {MAX_CHARACTERS:,} characters")
    try:
        # A closing `---` starts a document with nothing in it.
        documents = [node for node in yaml.compose_all(text, yaml.SafeLoader) if node.value != ""]
        if len(documents) > 1:
            raise MultipleAutomationsError(f"This is {len(documents)} YAML documents; give one automation")
        if not documents:
            return None
        _measure(documents[0], _nodes)
        return yaml.constructor.SafeConstructor().construct_document(documents[0])
    except yaml.MarkedYAMLError as err:
        # Its own text quotes the line, which can hold a password.
        line = f" on line {err.problem_mark.line + 1}" if err.problem_mark else ""
        raise InvalidYamlError(f"Invalid YAML{line}: {err.problem}") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as err:
        # PyYAML lets the last three escape for a value that does not fit its tag.
        raise InvalidYamlError(f"Invalid YAML: {err}") from err
    except RecursionError:
        raise InvalidYamlError(f"The automation is nested more than {MAX_DEPTH} levels deep") from None


def _measure(root: Any, children: Callable[[Any], Iterable[Any]]) -> None:
    """An alias counts each time it is used, so a short text cannot unfold without bound."""
    pending, count, characters = [(root, 1)], 1, 0
    while pending:
        item, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise InvalidYamlError(f"The automation is nested more than {MAX_DEPTH} levels deep")
        inner = [(child, depth + 1) for child in children(item)]
        count += len(inner)
        characters += len(item) if isinstance(item, str) else 0
        if count > MAX_VALUES or characters > MAX_CHARACTERS:
            raise InvalidYamlError(
                f"The automation has over {MAX_VALUES:,} keys and values or {MAX_CHARACTERS:,} characters"
            )
        pending += inner


def _values(item: object) -> Iterable[object]:
    if isinstance(item, Mapping):
        return [*item, *item.values()]
    return item if isinstance(item, list | tuple) else ()


def _nodes(node: yaml.Node) -> Iterable[yaml.Node]:
    line = node.start_mark.line + 1
    if node.tag.startswith("!"):
        raise InvalidYamlError(f"The editor cannot save {node.tag} (line {line}); write the value itself")
    if isinstance(node, yaml.MappingNode):
        if node.flow_style and any(isinstance(key, yaml.MappingNode) for key, _ in node.value):
            raise InvalidYamlError(f"The template on line {line} needs quotes round it")
        keys = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        if len(set(keys)) < len(keys):
            raise InvalidYamlError(f"The mapping on line {line} repeats a key, so one value would be lost")
        return [part for pair in node.value for part in pair]
    return node.value if isinstance(node, yaml.SequenceNode) else ()


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, date | time):
        return str(value)
    raise TypeError(type(value).__name__)
