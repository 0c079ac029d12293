"""Finds the node that a path of a trace stands for."""

from itertools import batched

from .tree_nodes import Node

_BLOCKS = {"action": "actions", "condition": "conditions", "trigger": "triggers"}


def node_at(root: Node, path: str) -> Node:
    """Return the deepest node on a trace's path. Traces have extra levels, such as one for each entity."""
    node = root
    for name, position in batched(_parts(path), 2, strict=True):
        nodes = node.block(_BLOCKS.get(name, name)).nodes
        if int(position) < len(nodes):
            node = nodes[int(position)]
        elif name != "sequence":  # A lone step in `parallel` is traced as a sequence of one.
            break
    return node


def _parts(path: str) -> list[str]:
    """Split a trace's path into alternating block names and positions."""
    parts: list[str] = []
    for part in path.replace("if/condition/", "if/").split("/"):
        if not part.isdecimal() and len(parts) % 2:
            parts[-1] = part  # As after `repeat`.
        elif part.isdecimal() == bool(len(parts) % 2):
            parts.append(part)
    return parts[: len(parts) // 2 * 2]
