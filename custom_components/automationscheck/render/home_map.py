"""Renders a part of the home's connections as the page's map: named boxes and lines, marked with findings."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import pairwise
from typing import Any, get_args

from ..engine.analysis.connections import MOST_NODES, Connections, Link
from ..engine.domains.states import domain_of
from ..engine.model.findings import Finding
from ..engine.model.messages import NamedTarget
from .finding import RenderedFinding
from .map_layout import HEIGHT, WIDTH, lay_out
from .renderer import Renderer

_MOST_FINDINGS = 20
# A cycle is drawn backward at its last kind of link in this order.
_LINKS = get_args(Link.__value__)


def _key(node: str) -> str:
    """Return the name of a node in addresses. An entity id or a trigger can hold a secret."""
    return sha256(node.encode()).hexdigest()[:8]


def _marked(finding: Finding) -> list[str]:
    on_the_way = (node.entity_id for route in finding.routes for node in route if node.kind != "trigger")
    routines = (each.entity_id for each in finding.sources)
    return list(dict.fromkeys(filter(None, (*routines, *on_the_way, *finding.extent.entities))))


class HomeMap:
    """Draws maps of one checked home. Its methods block."""

    def __init__(
        self, connections: Connections, renderer: Renderer, findings: Sequence[RenderedFinding]
    ) -> None:
        """`findings` are the ones to mark, worst first."""
        self._connections, self._renderer, self._findings = connections, renderer, findings
        self._by_node: dict[str, list[RenderedFinding]] = {}
        for rendered in findings:
            for node in _marked(rendered.finding):
                self._by_node.setdefault(node, []).append(rendered)

    def reply(self, starts: Sequence[str] | None, opened: Iterable[str]) -> dict[str, Any]:
        """Return the map around some entities, or around what is most worth seeing if `starts` is None."""
        connections, graph = self._connections, self._connections.graph
        troubled = ([source.entity_id for source in each.finding.sources] for each in self._findings)
        first = connections.worth_seeing(troubled) if starts is None else starts
        by_key = {_key(node): node for node in graph}
        shown = connections.around(first, (by_key[each] for each in opened if each in by_key))
        visible = set(shown)
        links = {(a, b): graph[a][b]["link"] for a, b in graph.edges(shown) if b in visible}
        layout = lay_out(shown, sorted(links, key=lambda edge: _LINKS.index(links[edge])))
        return {
            "box": {"width": WIDTH, "height": HEIGHT},
            "nodes": [
                self._node(node)
                | {"x": x, "y": y, "hidden": len(set(connections.neighbours(node)) - visible)}
                | {"is_start": node in (starts or ())}
                for node, (x, y) in sorted(layout.boxes.items(), key=lambda each: each[1])
            ],
            "edges": [
                {"from": _key(a), "to": _key(b), "link": links[a, b], "points": points}
                | {"severity": self._severity(a, b)}
                for (a, b), points in layout.lines.items()
            ],
            "routines": len(connections.routines),
            "shown_routines": len(visible & connections.routines.keys()),
            "is_full": len(shown) >= MOST_NODES,
        }

    def _node(self, node: str) -> dict[str, Any]:
        connections, names = self._connections, self._renderer.names
        findings = [
            {"id": each.id, "title": each.title, "severity": each.finding.severity.value}
            for each in self._by_node.get(node, ())[:_MOST_FINDINGS]
        ]
        # The name of an entity or an event can come from a secret of any routine that uses it.
        users = filter(None, map(connections.routines.get, (node, *connections.neighbours(node))))
        occasion = connections.occasions.get(node)
        words = self._renderer.words([*users, *([occasion.routine] if occasion else ())], {})
        if occasion:
            own = {
                "kind": occasion.kind,
                "name": words.plain(occasion.label),
                "entity_id": None,
                "link": None,
            }
        else:
            domain, is_hidden = (
                domain_of(node),
                words.redactor.name(node) != node or words.redactor.entity(node),
            )
            own = {
                "kind": domain if domain in ("automation", "scene", "script") else "entity",
                "name": words.plain(NamedTarget(node)),
                "entity_id": None if is_hidden else node,
                "link": None if is_hidden else names.link(NamedTarget(node)),
            }
        return {"key": _key(node), "findings": findings, **own}

    def _severity(self, source: str, target: str) -> str | None:
        """Return the severity of the worst finding whose diagram leads along this edge, if there is one."""
        for rendered in self._by_node.get(target, ()):
            for route in rendered.finding.routes:
                path = [each.entity_id for each in route if each.entity_id]
                is_cycle = rendered.finding.type in ("loop", "self_trigger")
                if (source, target) in pairwise(path + path[:1] * is_cycle):
                    return rendered.finding.severity.value
        return None
