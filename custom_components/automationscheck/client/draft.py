"""Parses a draft automation into plain data: JSON's types, except that keys keep their YAML types."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, time
import json
from typing import Any

import yaml
from yaml.constructor import SafeConstructor

from ..engine.config.walk import Keys, path_text, walk
from .exceptions import InvalidYamlError, MultipleAutomationsError

MAX_CHARACTERS = 250_000
MAX_VALUES = 20_000
MAX_DEPTH = 60
_NOT_TEXT = {f"tag:yaml.org,2002:{kind}" for kind in ("bool", "float", "int", "null")}

type Draft = dict[str, Any]


def parse(source: str | Mapping[str, Any] | list[Any]) -> Draft:
    """Parse and size-check one automation from YAML text or data. This can block for a second or two."""
    data = _load(source) if isinstance(source, str) else source
    if isinstance(data, list) and data and all(isinstance(item, Mapping) for item in data):
        if len(data) > 1:
            raise MultipleAutomationsError(f"This is a list of {len(data)} automations; give one at a time")
        data = data[0]
    if not isinstance(data, Mapping) or not data:
        raise InvalidYamlError("An automation must be a mapping with triggers and actions, or use_blueprint")
    _check_size(data, _values)
    draft: Draft = _plain(data, ())
    return draft


def key_that_is_not_text(draft: Draft) -> Keys | None:
    """Return the path of the first key that is not a string. JSON would turn `1` into the key `'1'`."""
    mappings = ((path, value) for path, value in walk(draft) if isinstance(value, dict))
    return next(((*path, key) for path, keys in mappings for key in keys if not isinstance(key, str)), None)


def _load(text: str) -> object:
    """Load YAML safely. Home Assistant's loader would let a draft read files and the environment."""
    if len(text) > MAX_CHARACTERS:
        raise InvalidYamlError(f"The YAML is longer than {MAX_CHARACTERS:,} characters")
    try:
        # A closing `---` starts a document with nothing in it.
        documents = [node for node in yaml.compose_all(text, yaml.SafeLoader) if node.value != ""]
        if len(documents) > 1:
            raise MultipleAutomationsError(f"This is {len(documents)} YAML documents; give one automation")
        if not documents:
            return None
        _check_size(documents[0], _nodes)
        return SafeConstructor().construct_document(documents[0])
    except yaml.MarkedYAMLError as err:
        # Its own text quotes the line, which can hold a password.
        line = f" on line {err.problem_mark.line + 1}" if err.problem_mark else ""
        raise InvalidYamlError(f"Invalid YAML{line}: {err.problem}") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError, OverflowError) as err:
        # PyYAML lets Python's own errors escape for a value that does not fit its tag.
        raise InvalidYamlError(f"Invalid YAML: {err}") from err
    except RecursionError:
        raise InvalidYamlError(f"The automation is nested more than {MAX_DEPTH} levels deep") from None


def _check_size(root: Any, children: Callable[[Any], Iterable[Any]]) -> None:
    """Raise `InvalidYamlError` if the data is too large or deep. An alias counts each time it is used."""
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
        keys = [_read_key(key) for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        if len(set(keys)) < len(keys):
            raise InvalidYamlError(f"The mapping on line {line} repeats a key, so one value would be lost")
        return [part for pair in node.value for part in pair]
    return node.value if isinstance(node, yaml.SequenceNode) else ()


def _read_key(node: yaml.ScalarNode) -> object:
    """Return a key as YAML reads it: `on` and `true` are one key, while `1` and `'1'` are two."""
    return SafeConstructor().construct_document(node) if node.tag in _NOT_TEXT else node.value


def _plain(value: object, path: Keys) -> Any:
    """Return a deep copy in built-in types, in which no part is shared."""
    if isinstance(value, Mapping):
        # A date is no key: Home Assistant would load it, and then fail to store its traces.
        return {_scalar(key, "key", path): _plain(inner, (*path, key)) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner, (*path, index)) for index, inner in enumerate(value)]
    return str(value) if isinstance(value, date | time) else _scalar(value, "value", path)


def _scalar(value: object, role: str, path: Keys) -> Any:
    if isinstance(value, str | int | float | None):
        with suppress(ValueError):
            return json.loads(json.dumps(value, allow_nan=False, ensure_ascii=False).encode())
    raise InvalidYamlError(f"A {role} of type {type(value).__name__} in {path_text(path)} cannot be saved")
