"""Who hears what: the behaviours of a home, joined by the entities and events they write."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property

import networkx as nx

from ..logic.formulas import BEFORE, NOW, TRUE, Var, compare
from ..logic.solver import NoWitness, Witness
from ..logic.values import ANYTHING, Values
from ..model.arguments import Named, text
from ..model.behaviour import ANY_STATE, Behaviour, Channel, Effect, Firing, Signal
from ..model.home import Home
from ..read.derived import Definitions
from ..read.shelf import Shelf
from ..read.triggers import earlier
from ..templates.symbols import Ref, Symbol, unknown
from .situations import Situations

type Listener = tuple[Behaviour, Firing]


class Graph:
    """A home, read. It is all that a check gets."""

    def __init__(self, home: Home, shelf: Shelf, *, include_disabled: bool = False) -> None:
        wanted = [routine for routine in home.automations if routine.enabled or include_disabled]
        self.catalog, sources, behaviours, self.skipped = shelf.read(home, (*wanted, *home.scripts))
        self.definitions = Definitions(self.catalog, sources.parser)
        self.situations = Situations(self.catalog, self.definitions)
        self.behaviours = behaviours
        """The automations, then each script on its own."""
        self.automations = [each for each in behaviours if not each.routine.is_script]
        self.unfinished = {each.routine: each.incomplete for each in behaviours if each.incomplete}
        """What was checked only in part, and why."""
        self._listeners: dict[Channel, list[Listener]] = {}
        for behaviour in self.automations:
            for firing in behaviour.firings:
                self._listeners.setdefault(firing.channel, []).append((behaviour, firing))
        self._followers: dict[str, list[Channel]] = {}
        for channel in self._listeners:
            if channel.kind == "state" and (definition := self.definitions.get(channel.name)):
                for source in definition.sources:
                    self._followers.setdefault(source, []).append(channel)
        self._wildcards = [c for c in self._listeners if c.kind == "mqtt" and {"+", "#"} & set(c.name)]
        self._hearers: dict[Channel, list[Listener]] = {}
        self._passed_on: dict[tuple[Firing, str], Firing] = {}

    def settle(self, behaviour: Behaviour, answer: Witness | NoWitness) -> Witness | NoWitness:
        """Pass the solver's answer on. If it gave up, the user is told that something was left open."""
        if answer is NoWitness.OUT_OF_BUDGET:
            self.unfinished[behaviour.routine] = text("limit_solver")
        return answer

    def hearers(self, channel: Channel) -> list[Listener]:
        """The triggers that something on this channel can fire, also through groups and wildcards."""
        if (found := self._hearers.get(channel)) is None:
            found = list(self._listeners.get(channel, ()))
            if channel.kind == "state" and channel != ANY_STATE:
                found += self._listeners.get(ANY_STATE, ())
                for follower in self._followers.get(channel.name, ()):
                    found += [
                        (behaviour, self._pass_on(firing, channel.name))
                        for behaviour, firing in self._listeners[follower]
                    ]
            elif channel.kind == "mqtt":
                for wildcard in self._wildcards:
                    if wildcard != channel and _covers(wildcard.name, channel.name):
                        found += self._listeners[wildcard]
            self._hearers[channel] = found
        return found

    def origins(self, firing: Firing) -> Iterator[tuple[Channel, Firing]]:
        """Each channel on which a firing can coincide with another, and what it is there."""
        yield firing.channel, firing
        kind, name = firing.channel
        if kind == "state" and (definition := self.definitions.get(name)):
            for source in sorted(definition.sources):
                yield Channel("state", source), self._pass_on(firing, source)
        elif firing.channel in self._wildcards:
            for channel in self._listeners:
                if channel.kind == "mqtt" and channel != firing.channel and _covers(name, channel.name):
                    yield channel, firing

    def _pass_on(self, firing: Firing, source: str) -> Firing:
        """A firing on a group or template entity, as a firing on one of its sources."""
        if (firing, source) not in self._passed_on:
            var = Var(firing.channel.name)
            definition = self.definitions.get(var.entity)
            if definition is None or definition.value is None or firing.attribute:
                key = (var, firing.test.summary[0], source)
                change = unknown(key, Ref(Var(source)), Ref(Var(source, when=BEFORE)))
                test = change.test(text("unread_follower", source=Named(source), entity=Named(var.entity)))
            else:
                now, before = definition.equation(var), earlier(definition.equation(var.at(BEFORE)), source)
                test = firing.test & now & before & compare(var.at(BEFORE), "!=", var.at(NOW))
            self._passed_on[firing, source] = replace(
                firing,
                channel=Channel("state", source),
                test=test,
                attribute=None,
                accepts=ANYTHING,
                through=var.entity,
            )
        return self._passed_on[firing, source]

    def started_by(self, action: Effect | Signal) -> Iterator[Listener]:
        """The triggers that an effect or signal may fire at once, judging by its value alone."""
        for behaviour, firing in self.hearers(action.channel):
            if not firing.hold and (isinstance(action, Signal) or _may_fire(action, firing)):
                yield behaviour, firing

    @cached_property
    def writers(self) -> dict[Var, dict[Behaviour, list[Effect]]]:
        """Who sets each property, in the order of their steps."""
        found: dict[Var, dict[Behaviour, list[Effect]]] = {}
        for behaviour in self.automations:
            for effect in behaviour.effects:
                found.setdefault(effect.var, {}).setdefault(behaviour, []).append(effect)
        return found

    @cached_property
    def network(self) -> nx.DiGraph[Hashable]:
        """Automations lead to the changes they make at once, and changes to those they may start."""
        network: nx.DiGraph[Hashable] = nx.DiGraph()
        for behaviour in self.automations:
            for action in behaviour.actions:
                if action.step.late is TRUE or not self.hearers(action.channel):
                    continue
                change = (action.var, action.value) if isinstance(action, Effect) else action.channel
                if change not in network:
                    network.add_edges_from((change, hearer) for hearer, _ in self.started_by(action))
                network.add_edge(behaviour, change)
        return network

    def release(self) -> None:
        """Take it apart piece by piece. Freed in one go, a large graph would hold up every other thread."""
        self.network.clear()
        for index in (self.writers, self._hearers, self._listeners):
            while index:
                index.popitem()
        for behaviour in self.behaviours:
            behaviour.forget_views()

    def knots(self) -> list[list[Behaviour]]:
        """Sets of automations that might start each other. They are only suspects."""
        order = {behaviour: index for index, behaviour in enumerate(self.automations)}
        knots = [
            sorted((node for node in component if isinstance(node, Behaviour)), key=order.__getitem__)
            for component in nx.strongly_connected_components(self.network)
            if len(component) > 1
        ]
        return sorted(knots, key=lambda knot: order[knot[0]])


def _may_fire(effect: Effect, firing: Firing) -> bool:
    if firing.attribute is None:
        return True
    if firing.attribute != effect.attribute:
        return False
    value = effect.value
    return (
        bool(value & firing.accepts)
        if isinstance(value, Values)
        else isinstance(value, Symbol) or value in firing.accepts
    )


def _covers(pattern: str, topic: str) -> bool:
    """Whether an MQTT subscription receives a topic."""
    wanted, levels = pattern.split("/"), topic.split("/")
    if wanted[-1] == "#":
        wanted, levels = wanted[:-1], levels[: len(wanted) - 1]
    return len(wanted) == len(levels) and all(
        w in ("+", level) for w, level in zip(wanted, levels, strict=True)
    )
