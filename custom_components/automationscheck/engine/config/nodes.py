"""The tree's parts. They are never changed, but too many to freeze: that triples the cost of making one."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from .jinja import TemplateSite, templates_in
from .keys import LABEL_KEYS
from .walk import Keys

type Config = Mapping[str, Any]
type Role = Literal["routine", "trigger", "condition", "step", "option"]
type Parse = Callable[[Any, str, Keys], Node]
"""Makes a node of what is written at a path."""


# Shown to people, and never rendered.
_LABELS = LABEL_KEYS | {"fields"}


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
        """Made when first asked for, since most of a large blueprint is switched off by its inputs."""
        if parse := self._parse:
            written, path, keys = self._written, self.path, self.keys
            if isinstance(written, (list, tuple)):
                self._nodes = tuple(
                    [parse(item, path_to(path, n), (*keys, n)) for n, item in enumerate(written)]
                )
            elif written is not None:
                self._nodes = (parse(written, path_to(path, 0), keys),)
            self._parse = None
        return self._nodes


NO_BLOCK = Block("", ())


@lru_cache(maxsize=256)
def path_to(outer: str, key: str | int) -> str:
    """The same few stand in every automation, and findings keep them."""
    return f"{outer}/{key}"


@dataclass(slots=True, eq=False)
class Node:
    """A trigger, condition, step or option, or the automation or script itself."""

    role: Role
    kind: str
    """A trigger's or condition's type, or the kind of step as Home Assistant names it."""
    path: str
    """As findings give it: see `Location`."""
    keys: Keys
    config: Config
    """Its settings. A condition that is only a template has it under `value_template`."""
    blocks: Mapping[str, Block]

    def block(self, name: str) -> Block:
        """By its key in today's spelling. An absent one is empty."""
        return self.blocks.get(name, NO_BLOCK)

    @property
    def templates(self) -> tuple[TemplateSite, ...]:
        """Those outside its blocks."""
        inner = [block.keys[len(self.keys) :] for block in self.blocks.values()]
        return templates_in(self.config, _LABELS, inner)

    def walk(self) -> Iterator[Node]:
        """Itself and all nodes inside it, disabled ones too, in reading order."""
        todo = [self]
        while todo:
            yield (node := todo.pop())
            todo += [inner for block in node.blocks.values() for inner in block.nodes][::-1]

    def keys_of(self, path: str) -> Keys:
        """A path as it is written. What lies past the deepest node or block on it is passed through."""
        reached: Node | Block = self
        while inner := next(
            (each for each in _parts(reached) if f"{path}/".startswith(f"{each.path}/")), None
        ):
            reached = inner
        rest = path.removeprefix(reached.path).split("/")
        return (*reached.keys, *(int(part) if part.isdecimal() else part for part in rest if part))


def _parts(whole: Node | Block) -> tuple[Node | Block, ...]:
    return whole.nodes if isinstance(whole, Block) else tuple(whole.blocks.values())


def as_list(value: Any) -> list[Any]:
    """Home Assistant takes a single value for a list of one."""
    if isinstance(value, list):
        return value
    if isinstance(value, tuple):
        return list(value)
    return [] if value is None else [value]


def with_options(config: Config) -> Config:
    """A trigger's or condition's settings, whether they stand under `options` or beside it."""
    return {**config, **config["options"]} if isinstance(config.get("options"), dict) else config
