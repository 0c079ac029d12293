"""Builds the network of who starts whom and who sets what, and picks the part of it that a map shows."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import networkx as nx

from ..model.behaviour import ANY_STATE, Behaviour, Channel, Firing
from ..model.catalog import Catalog, closure
from ..model.home import Routine
from ..model.messages import Argument

MOST_NODES = 150
_AT_ONCE = 15
"""How many neighbours one widening adds."""
_READABLE = 36
"""How many nodes a map has before the user widens it."""

type Link = Literal["runs", "sets", "starts", "feeds"]


class Occasion(NamedTuple):
    """A trigger or an event that is no entity, with an automation that names it."""

    kind: Literal["trigger", "event"]
    label: Argument
    routine: Routine


class Connections:
    """A directed graph whose nodes are entity ids, and the keys of `occasions`. Each edge has a `link`."""

    def __init__(self, behaviours: Sequence[Behaviour], catalog: Catalog) -> None:
        self.graph: nx.DiGraph[str] = nx.DiGraph()
        self.occasions: dict[str, Occasion] = {}
        self.routines = {each.routine.entity_id: each.routine for each in behaviours}
        self.graph.add_nodes_from(self.routines)
        heard = {firing.channel for each in behaviours for firing in each.firings}
        self._sent = heard & {signal.channel for each in behaviours for signal in each.signals}
        for behaviour in behaviours:
            self._add(behaviour)
        watched = sorted(name for kind, name in heard - {ANY_STATE} if kind == "state")
        for follower in closure(watched, catalog.followed):
            for source in catalog.followed(follower):
                if not self.graph.has_edge(follower, source):
                    self._link(source, follower, "feeds")

    def _add(self, behaviour: Behaviour) -> None:
        own = behaviour.routine.entity_id
        for firing in behaviour.firings:
            self._link(self._origin(firing, behaviour.routine), own, "starts")
        for step in behaviour.steps:
            for caller, called in pairwise((own, *step.via)):
                self._link(caller, called, "runs")
        for effect in behaviour.effects:
            last = (own, *effect.step.via)[-1]
            path = filter(None, (last, effect.through, effect.switch_as_x, effect.entity))
            for setter, target in pairwise(path):
                self._link(setter, target, "sets")
        for signal in behaviour.signals:
            if signal.channel in self._sent:
                event = self._event(signal.channel, behaviour.routine)
                self._link((own, *signal.step.via)[-1], event, "sets")

    def _origin(self, firing: Firing, routine: Routine) -> str:
        if firing.channel.kind == "state" and firing.channel != ANY_STATE:
            return firing.channel.name
        if firing.channel in self._sent:
            return self._event(firing.channel, routine)
        settings = {key: value for key, value in firing.settings.items() if key not in ("id", "alias")}
        key = repr((firing.channel, firing.kind or routine.key, settings))
        self.occasions.setdefault(key, Occasion("trigger", firing, routine))
        return key

    def _event(self, channel: Channel, routine: Routine) -> str:
        self.occasions.setdefault(repr(channel), Occasion("event", channel.name, routine))
        return repr(channel)

    def _link(self, source: str, target: str, link: Link) -> None:
        if source != target and not self.graph.has_edge(source, target):
            self.graph.add_edge(source, target, link=link)

    def neighbours(self, node: str) -> list[str]:
        """Return all that a node is linked with: automations and scripts first, then the best connected."""
        graph = self.graph
        linked = set(nx.all_neighbors(graph, node))
        return sorted(linked, key=lambda each: (each not in self.routines, -graph.degree[each], each))

    def around(self, starts: Iterable[str], opened: Iterable[str]) -> list[str]:
        """Return the nodes that a map shows. Each mention in `opened` adds more of a node's neighbours."""
        starts = [each for each in starts if each in self.graph]
        shown = dict.fromkeys(starts[:MOST_NODES])
        for node in starts:
            self._widen(shown, node, max(_READABLE, 2 * len(starts)))
        # An automation means little without its triggers and targets.
        for node in [each for each in shown if each in self.routines and each not in starts]:
            if len(shown.keys() | self.neighbours(node)) <= _READABLE:
                shown |= dict.fromkeys(self.neighbours(node))
        for node in opened:
            if node in shown:
                self._widen(shown, node, MOST_NODES)
        return list(shown)

    def _widen(self, shown: dict[str, None], node: str, most: int) -> None:
        room = min(_AT_ONCE, max(min(most, MOST_NODES) - len(shown), 0))
        shown |= dict.fromkeys([each for each in self.neighbours(node) if each not in shown][:room])

    def worth_seeing(self, troubled: Iterable[Sequence[str]]) -> list[str]:
        """Return where a map starts unless the user says: with the routines of the worst findings."""
        if len(self.graph) <= _READABLE:
            return list(self.routines)
        busiest = sorted(self.routines, key=lambda each: -self.graph.degree[each])
        starts: dict[str, None] = {}
        covered: set[str] = set()
        for group in (*troubled, *([each] for each in busiest)):
            own = [each for each in group if each in self.graph]
            covered.update(own, *map(self.neighbours, own))
            if starts and len(covered) > _READABLE:
                break
            starts |= dict.fromkeys(own)
        return list(starts)
