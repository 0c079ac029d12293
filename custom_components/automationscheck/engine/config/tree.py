"""Parses an automation or script into a tree of nodes. It accepts any shape, even an invalid one."""

from collections.abc import Mapping
from typing import Any

from homeassistant.helpers import config_validation as cv

from .tree_nodes import Block, Config, Node, Parse, path_to
from .walk import Keys

type _Blocks = Mapping[str, Block]
type _Parts = tuple[tuple[str, Parse], ...]

INVALID = "invalid"
JUNCTIONS = ("and", "or", "not")
_NO_BLOCKS: _Blocks = {}


def parse(config: Config) -> Node:
    """Return the tree of an automation or script, whose blueprint must already be filled in."""
    blocks = {}
    if (key := "triggers" if "triggers" in config else "trigger") in config:
        blocks["triggers"] = _triggers(config[key], "triggers", (key,))
    if (key := "conditions" if "conditions" in config else "condition") in config:
        blocks["conditions"] = Block("conditions", (key,), config[key], _condition)
    if (key := "actions" if "actions" in config else "action") in config:
        blocks["actions"] = Block("actions", (key,), config[key], _step)
    if "sequence" in config:
        blocks["sequence"] = Block("sequence", ("sequence",), config["sequence"], _step)
    return Node("routine", "", "", (), config, blocks)


def _items(value: Any, keys: Keys) -> list[tuple[Any, Keys]]:
    if isinstance(value, (list, tuple)):
        return [(item, (*keys, index)) for index, item in enumerate(value)]
    return [] if value is None else [(value, keys)]


def _triggers(value: Any, path: str, keys: Keys) -> Block:
    """Parse a list of triggers, flattening `- triggers: [...]` one level deep as Home Assistant does."""
    items = []
    for item, at in _items(value, keys):
        if isinstance(item, dict) and len(item) == 1 and "triggers" in item:
            items += _items(item["triggers"], (*at, "triggers"))
        else:
            items.append((item, at))
    nodes = [_trigger(item, path_to(path, n), at) for n, (item, at) in enumerate(items)]
    return Block(path, keys, None, None, tuple(nodes))


def _blocks(config: Any, path: str, keys: Keys, parts: _Parts) -> _Blocks:
    if not isinstance(config, dict):
        return _NO_BLOCKS
    return {
        name: Block(path_to(path, name), (*keys, name), config[name], parse_item)
        for name, parse_item in parts
        if name in config
    }


def _trigger(config: Any, path: str, keys: Keys) -> Node:
    if not isinstance(config, dict):
        return Node("trigger", INVALID, path, keys, {}, _NO_BLOCKS)
    kind = str(config.get("trigger") or config.get("platform"))
    return Node("trigger", kind, path, keys, config, _NO_BLOCKS)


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
    inner = Block(path_to(path, key), (*keys, key), config.get(key), _condition)
    return Node("condition", kind, path, keys, config, {"conditions": inner})


def _option(config: Any, path: str, keys: Keys) -> Node:
    blocks = _blocks(config, path, keys, (("conditions", _condition), ("sequence", _step)))
    return Node("option", "", path, keys, config if isinstance(config, dict) else {}, blocks)


def _arm(config: Any, path: str, keys: Keys) -> Node:
    """Parse a branch of `parallel`, which can be a bare list of steps."""
    if not isinstance(config, list):
        return _step(config, path, keys)
    steps = {"sequence": Block(path, keys, config, _step)}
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
    elif kind == cv.SCRIPT_ACTION_WAIT_FOR_TRIGGER:
        blocks = {kind: _triggers(config[kind], path_to(path, kind), (*keys, kind))}
    else:
        blocks = _blocks(config, path, keys, _PARTS[kind])
    return Node("step", kind, path, keys, config, blocks)


_PARTS: dict[str, _Parts] = {
    cv.SCRIPT_ACTION_CHOOSE: (("choose", _option), ("default", _step)),
    cv.SCRIPT_ACTION_IF: (("if", _condition), ("then", _step), ("else", _step)),
    cv.SCRIPT_ACTION_PARALLEL: (("parallel", _arm),),
    cv.SCRIPT_ACTION_REPEAT: (("while", _condition), ("sequence", _step), ("until", _condition)),
    cv.SCRIPT_ACTION_SEQUENCE: (("sequence", _step),),
    cv.SCRIPT_ACTION_WAIT_FOR_TRIGGER: (),
}
