"""Lays a directed graph out in columns from left to right, so that no line runs through a box."""

from collections.abc import Hashable, Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

import networkx as nx

WIDTH, HEIGHT = 184, 48
_COLUMN_GAP, _ROW_GAP, _LINE_GAP = 64, 12, 8
_SWEEPS = 8

type Point = tuple[int, int]
type Edge = tuple[str, str]


class Layout(NamedTuple):
    """The middle of each box's left side, and the points that each edge passes on its way."""

    boxes: dict[str, Point]
    lines: dict[Edge, list[Point]]


class _Passage(NamedTuple):
    """The room in one column for the lines that lead from one node to later columns."""

    source: str
    column: int
    is_backward: bool


def lay_out(nodes: Sequence[str], edges: Sequence[Edge]) -> Layout:
    """Place the nodes. In a cycle, the edge that comes last in `edges` leads from right to left."""
    forward: nx.DiGraph[str] = nx.DiGraph()
    forward.add_nodes_from(nodes)
    turned = {}
    for source, target in edges:
        turned[source, target] = (
            (target, source) if nx.has_path(forward, target, source) else (source, target)
        )
        forward.add_edge(*turned[source, target])
    column = _columns(forward)
    layered: nx.Graph[Hashable] = nx.Graph()
    layered.add_nodes_from((node, {"column": column[node]}) for node in nodes)
    paths: dict[Edge, list[Hashable]] = {}
    for edge, (left, right) in turned.items():
        passages = [_Passage(left, each, edge[0] != left) for each in range(column[left] + 1, column[right])]
        layered.add_nodes_from((each, {"column": each.column}) for each in passages)
        paths[edge] = [left, *passages, right]
        nx.add_path(layered, paths[edge])
    rows = _rows(layered)
    points = {
        node: (each * (WIDTH + _COLUMN_GAP), rows[node])
        for node, each in nx.get_node_attributes(layered, "column").items()
    }
    lines = {edge: _line([points[each] for each in path], edge[0] != path[0]) for edge, path in paths.items()}
    return Layout({node: points[node] for node in nodes}, lines)


def _columns(forward: nx.DiGraph[str]) -> dict[str, int]:
    column = {
        node: number for number, nodes in enumerate(nx.topological_generations(forward)) for node in nodes
    }
    # A node that leads to more than it comes from stands next to what it leads to, which shortens the lines.
    for node in reversed(list(column)):
        if forward.out_degree[node] > forward.in_degree[node]:
            column[node] = min(column[each] for each in forward.successors(node)) - 1
    return column


def _rows(layered: nx.Graph[Hashable]) -> dict[Hashable, int]:
    """Return the height of each node's middle. Unconnected parts of the graph stand below each other."""
    rows: dict[Hashable, int] = {}
    top = 0.0
    order = {node: number for number, node in enumerate(layered)}
    for part in nx.connected_components(layered):
        own = _rows_of_part(layered, min(part, key=order.__getitem__))
        shift = top - min(own.values()) + HEIGHT / 2
        rows |= {node: round(row + shift) for node, row in own.items()}
        top = max(own.values()) + shift + HEIGHT / 2 + 2 * _ROW_GAP
    return rows


def _rows_of_part(layered: nx.Graph[Hashable], first: Hashable) -> dict[Hashable, float]:
    """Move each node towards its neighbours, column by column and in both directions, to undo crossings."""
    column = nx.get_node_attributes(layered, "column")
    columns: dict[int, list[Hashable]] = {}
    for node in nx.dfs_preorder_nodes(layered, first):
        columns.setdefault(column[node], []).append(node)
    rows = {
        node: row for nodes in columns.values() for node, row in _stacked(dict.fromkeys(nodes, 0)).items()
    }
    for sweep in range(_SWEEPS):
        side = 1 if sweep % 2 else -1
        for number in sorted(columns, reverse=side == 1):
            wanted = {
                node: fmean(
                    [rows[each] for each in layered[node] if column[each] == number + side] or [rows[node]]
                )
                for node in sorted(columns[number], key=rows.__getitem__)
            }
            rows |= _stacked(wanted)
    return rows


def _stacked(wanted: dict[Hashable, float]) -> dict[Hashable, float]:
    """Return the rows that are nearest to the wanted ones while the nodes keep their distance."""
    nodes = sorted(wanted, key=wanted.__getitem__)
    heights = [_LINE_GAP if isinstance(each, _Passage) else HEIGHT + _ROW_GAP for each in nodes]
    offsets = list(accumulate(((above + below) / 2 for above, below in pairwise(heights)), initial=0))
    # Nodes that would overlap form a block, which is centred on what its members want.
    blocks: list[list[float]] = []
    for node, offset in zip(nodes, offsets, strict=True):
        blocks.append([wanted[node] - offset])
        while blocks[1:] and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    shifts = [shift for block in blocks for shift in [fmean(block)] * len(block)]
    return {node: shift + offset for node, shift, offset in zip(nodes, shifts, offsets, strict=True)}


def _line(path: list[Point], is_backward: bool) -> list[Point]:
    """Return the points at which a line leaves and enters columns. A backward one keeps clear of its twin."""
    sides = [side for x, y in path for side in ((x, y), (x + WIDTH, y))][1:-1]
    if not is_backward:
        return sides
    for end in (0, -1):
        sides[end] = (sides[end][0], sides[end][1] + HEIGHT // 4)
    return sides[::-1]
