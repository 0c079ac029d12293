"""Recognises an edit that only makes a second copy of a trigger or a list item."""

from typing import Any

from ..config.tree import parse
from ..config.tree_nodes import Config
from ..config.walk import Keys
from ..read.conditions.reader import identity
from .operations import Proposal, Put, at, edited

_EXTRA_KEYS = ("id", "variables")


def repeats_an_item(proposal: Proposal) -> bool:
    """Whether a corrected value makes a trigger, a condition or an item of a list equal to one beside it."""
    for routine, edits in proposal.edits.items():
        if proposal.guard or not all(isinstance(edit, Put) for edit in edits):
            continue
        after = edited(routine.config, edits)
        if any(_repeats(after, edit.keys) > _repeats(routine.config, edit.keys) for edit in edits):
            return True
    return False


def _repeats(config: Config, keys: Keys) -> int:
    """Count the duplicates in the lists that hold the value at these keys. Duplicate steps do not count."""
    blocks = (block.nodes for node in parse(config).walk() for block in node.blocks.values())
    lists: list[list[Any]] = [
        [(identity(each.config), *(str(each.config.get(key)) for key in _EXTRA_KEYS)) for each in nodes]
        for nodes in blocks
        if all(each.role in ("trigger", "condition") for each in nodes)
        and any(keys[: len(each.keys)] == each.keys for each in nodes)
    ]
    if isinstance(keys[-1], int):
        lists.append(list(map(str, at(config, keys[:-1]))))
    return sum(len(items) - len(set(items)) for items in lists)
