"""Visits every node of an automation or script once. It takes any shape, also one that is not valid."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any

from homeassistant.helpers import config_validation as cv

from .jinja import Keys
from .nodes import Block, Config, Node

type _Parse = Callable[[Any, str, Keys], Node]
type _Blocks = Mapping[str, Block]

INVALID = "invalid"
JUNCTIONS = ("and", "or", "not")
_OLD_KEYS = {"triggers": "trigger", "conditions": "condition", "actions": "action"}
_NO_BLOCKS: _Blocks = {}


def parse(config: Config) -> Node:
    """The tree of an automation or script, with any blueprint already filled in."""
    blocks = {}
    for name, parse_item in (("triggers", _trigger), ("conditions", _condition), ("actions", _step)):
        if (key := name if name in config else _OLD_KEYS[name]) in config:
            blocks[name] = _block(config[key], name, (key,), parse_item)
    if "sequence" in config:
        blocks["sequence"] = _block(config["sequence"], "sequence", ("sequence",), _step)
    return Node("routine", "", "", (), config, blocks)


def _items(value: Any, keys: Keys) -> list[tuple[Any, Keys]]:
    if isinstance(value, (list, tuple)):
        return [(item, (*keys, index)) for index, item in enumerate(value)]
    return [] if value is None else [(value, keys)]


def _flattened(items: list[tuple[Any, Keys]]) -> Iterator[tuple[Any, Keys]]:
    """Home Assistant opens `- triggers: [...]`, one level deep."""
    for item, keys in items:
        if isinstance(item, dict) and item.keys() == {"triggers"}:
            yield from _items(item["triggers"], (*keys, "triggers"))
        else:
            yield item, keys


def _block(value: Any, path: str, keys: Keys, parse_item: _Parse) -> Block:
    return Block(path, keys, partial(_nodes, value, path, keys, parse_item))


def _nodes(value: Any, path: str, keys: Keys, parse_item: _Parse) -> tuple[Node, ...]:
    items = _flattened(_items(value, keys)) if parse_item is _trigger else _items(value, keys)
    return tuple([parse_item(item, _path(path, n), at) for n, (item, at) in enumerate(items)])


@lru_cache(maxsize=256)
def _path(block: str, position: int) -> str:
    """The same few stand in every automation, and findings keep them."""
    return f"{block}/{position}"


def _blocks(config: Any, path: str, keys: Keys, parts: Mapping[str, _Parse]) -> _Blocks:
    return {
        name: _block(config[name], f"{path}/{name}", (*keys, name), parse_item)
        for name, parse_item in parts.items()
        if isinstance(config, dict) and name in config
    }


def _trigger(config: Any, path: str, keys: Keys) -> Node:
    if not isinstance(config, dict):
        return Node("trigger", INVALID, path, keys, {}, _NO_BLOCKS)
    return Node(
        "trigger", str(config.get("trigger") or config.get("platform")), path, keys, config, _NO_BLOCKS
    )


def _condition(config: Any, path: str, keys: Keys) -> Node:
    if not isinstance(config, dict):
        return Node("condition", "template", path, keys, {"value_template": config}, _NO_BLOCKS)
    kind = config.get("condition")
    if isinstance(kind, str) and "{" in kind:
        settings = {key: value for key, value in config.items() if key != "condition"}
        return Node("condition", "template", path, keys, settings | {"value_template": kind}, _NO_BLOCKS)
    if isinstance(kind, str) and kind not in JUNCTIONS:
        return Node("condition", kind, path, keys, config, _NO_BLOCKS)
    if isinstance(kind, str):
        key = "conditions"
    else:
        # The shorthands `or: [...]` and `condition: [...]`.
        key = next((key for key in JUNCTIONS if key in config), "condition")
        kind = key if key in JUNCTIONS else "and"
    inner = _block(config.get(key), f"{path}/{key}", (*keys, key), _condition)
    return Node("condition", kind, path, keys, config, {"conditions": inner})


def _option(config: Any, path: str, keys: Keys) -> Node:
    blocks = _blocks(config, path, keys, {"conditions": _condition, "sequence": _step})
    return Node("option", "", path, keys, config if isinstance(config, dict) else {}, blocks)


def _arm(config: Any, path: str, keys: Keys) -> Node:
    """A branch of `parallel` can be a bare list of steps."""
    if not isinstance(config, list):
        return _step(config, path, keys)
    steps = {"sequence": _block(config, path, keys, _step)}
    return Node("step", cv.SCRIPT_ACTION_SEQUENCE, path, keys, {}, steps)


def _step(config: Any, path: str, keys: Keys) -> Node:
    try:
        kind = cv.determine_script_action(config) if isinstance(config, dict) else None
    except ValueError:
        kind = INVALID
    if kind is None or kind == cv.SCRIPT_ACTION_CHECK_CONDITION:
        return _condition(config, path, keys)
    if kind not in _PARTS:
        return Node("step", kind, path, keys, config, _NO_BLOCKS)
    if kind == cv.SCRIPT_ACTION_REPEAT:
        blocks = _blocks(config["repeat"], f"{path}/repeat", (*keys, "repeat"), _PARTS[kind])
    else:
        blocks = _blocks(config, path, keys, _PARTS[kind])
    return Node("step", kind, path, keys, config, blocks)


_PARTS: dict[str, dict[str, _Parse]] = {
    cv.SCRIPT_ACTION_CHOOSE: {"choose": _option, "default": _step},
    cv.SCRIPT_ACTION_IF: {"if": _condition, "then": _step, "else": _step},
    cv.SCRIPT_ACTION_PARALLEL: {"parallel": _arm},
    cv.SCRIPT_ACTION_REPEAT: {"while": _condition, "sequence": _step, "until": _condition},
    cv.SCRIPT_ACTION_SEQUENCE: {"sequence": _step},
    cv.SCRIPT_ACTION_WAIT_FOR_TRIGGER: {"wait_for_trigger": _trigger},
}
