"""Defines the nodes and blocks that make up the tree of an automation or script."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from .jinja import TemplateSite, templates_in
from .key_spellings import LABEL_KEYS
from .walk import Keys

type Config = Mapping[str, Any]
type Role = Literal["routine", "trigger", "condition", "step", "option"]
type Parse = Callable[[Any, str, Keys], Node]
"""A function that builds a node from a piece of configuration, its path and its keys."""

# Home Assistant never renders templates under these keys.
_LABELS = LABEL_KEYS | {"fields"}


# Blocks and nodes are never changed, but not frozen: that triples the cost of making one.
@dataclass(slots=True, eq=False)
class Block:
    """A list of triggers, conditions, steps or options."""

    path: str
    keys: Keys
    _written: Any = None
    _parse: Parse | None = None
    _nodes: tuple[Node, ...] = ()

    @property
    def nodes(self) -> tuple[Node, ...]:
        """The block's nodes. They are parsed lazily, since inputs switch off most of a large blueprint."""
        if parse := self._parse:
            written, path, keys = self._written, self.path, self.keys
            if isinstance(written, (list, tuple)):
                nodes = [parse(item, path_to(path, n), (*keys, n)) for n, item in enumerate(written)]
                self._nodes = tuple(nodes)
            elif written is not None:
                self._nodes = (parse(written, path_to(path, 0), keys),)
            self._parse = None
        return self._nodes


NO_BLOCK = Block("", ())


@lru_cache(maxsize=256)
def path_to(outer: str, key: str | int) -> str:
    """Append a key to a path. It is cached, so that all automations share the same few strings."""
    return f"{outer}/{key}"


@dataclass(slots=True, eq=False)
class Node:
    """A trigger, condition, step or option, or the automation or script itself."""

    role: Role
    kind: str
    """A trigger's or condition's type, or the kind of step as Home Assistant names it."""
    path: str
    """The node's path in the form that `Location.path` describes."""
    keys: Keys
    config: Config
    """The node's settings. A condition that is only a template has it under `value_template`."""
    blocks: Mapping[str, Block]

    def block(self, name: str) -> Block:
        """Return an inner block by its key in today's spelling, or an empty block if it is absent."""
        return self.blocks.get(name, NO_BLOCK)

    @property
    def templates(self) -> tuple[TemplateSite, ...]:
        """The templates in the node's own settings, without those in its inner blocks."""
        inner = [block.keys[len(self.keys) :] for block in self.blocks.values()]
        return templates_in(self.config, _LABELS, inner)

    def walk(self) -> Iterator[Node]:
        """Yield this node and all nodes inside it, including disabled ones, in reading order."""
        todo = [self]
        while todo:
            yield (node := todo.pop())
            todo += [inner for block in node.blocks.values() for inner in block.nodes][::-1]

    def keys_of(self, path: str) -> Keys:
        """Convert a finding's path to the keys as written. Parts below the deepest node pass unchanged."""
        reached: Node | Block = self
        while inner := [each for each in _parts(reached) if f"{path}/".startswith(f"{each.path}/")]:
            reached = inner[0]
        rest = path.removeprefix(reached.path).split("/")
        return (*reached.keys, *(int(part) if part.isdecimal() else part for part in rest if part))


def _parts(whole: Node | Block) -> tuple[Node | Block, ...]:
    return whole.nodes if isinstance(whole, Block) else tuple(whole.blocks.values())


def as_list(value: Any) -> list[Any]:
    """Return a value as a list. As in Home Assistant, a single value is a list of one and None is empty."""
    if isinstance(value, list):
        return value
    if isinstance(value, tuple):
        return list(value)
    return [] if value is None else [value]


def with_options(config: Config) -> Config:
    """Return a trigger's or condition's settings, with those under `options` merged into the top level."""
    return {**config, **config["options"]} if isinstance(config.get("options"), dict) else config
