"""Links the automations of a home through the entities and events that they write and listen to."""

from collections.abc import Callable, Collection, Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from weakref import proxy

import networkx as nx

from ..logic.formulas import BEFORE, NOW, TRUE, Formula, Var, compare
from ..logic.solver import NoWitness, Witness
from ..logic.value_sets import ANYTHING, Values
from ..model.behaviour import ANY_STATE, Behaviour, CallData, Channel, Effect, Firing, Signal, Step
from ..model.home import Routine, Skipped
from ..model.inventory import SchemaError
from ..model.messages import NamedTarget, text
from ..read.cache import ReadHome, read_alone
from ..read.derived_entities import DerivedStates
from ..read.triggers.reader import before_change
from ..templates.evaluate.symbols import Ref, Symbol, unknown
from .command_index import CommandIndex, Commands
from .home_solver import HomeSolver
from .refused_calls import calls_of, refused_calls
from .search_cache import SearchCache, SearchRunner

type Listener = tuple[Behaviour, Firing]


class Graph:
    """The behaviours of a home, indexed by what they write and listen to. It is each check's only input."""

    def __init__(self, read: ReadHome, earlier: SearchCache) -> None:
        self.behaviours, self.budget = read.behaviours, read.sources.budget
        """`behaviours` lists the automations first, then each script on its own."""
        self.automations = [each for each in self.behaviours if not each.routine.is_script]
        self.routine, self._context = read.catalog.routine, read.sources
        self.home, self.skipped = read.home, read.skipped
        """Access to `home` is not recorded, so use it only in work that is never cached."""
        # A weak proxy avoids a reference cycle, which only the garbage collector could free.
        self._neighbours = cache(partial(Graph._find_neighbours, proxy(self)))
        self.searches = SearchRunner(earlier, read.catalog, self._neighbours, self.budget)
        self._cache = earlier
        incomplete = {each.routine: each.incomplete for each in self.behaviours if each.incomplete}
        self.searches.unfinished |= incomplete
        self.catalog = self.searches.catalog
        self.definitions = DerivedStates(self.catalog, read.sources.parser, self.budget)
        self.solver = HomeSolver(self.catalog, self.definitions, self.budget)
        self._writers: dict[Var, Commands] = {}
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
        self._follows: dict[tuple[Var, str], Formula] = {}
        self._source_firings: dict[tuple[Firing, str], Firing] = {}

    def search[F](
        self, involved: Collection[Behaviour], work: Callable[..., Iterable[F]], *args: Hashable
    ) -> Sequence[F]:
        """Return the results of `work(graph, *args)`, run within the budget or taken from the cache."""
        return self.searches.run(involved, partial(work, self, *args), (work, *args))

    def finding[T](self, make: Callable[..., T], *args: Hashable) -> T:
        """Return `make(graph, *args)`, reusing the last check's result so that it is not rendered again."""
        return self.searches.made((make, *args), partial(make, self, *args))

    def read_alone(self, routine: Routine) -> Behaviour | Skipped:
        """Read a routine that the graph leaves out, such as one that is switched off."""
        return read_alone(routine, self.catalog, self._context)

    def each[F](
        self, behaviours: Iterable[Behaviour], work: Callable[[Graph, Behaviour], Iterable[F]]
    ) -> list[F]:
        """Run `work` as a separate search for each behaviour, and return all the results."""
        return [found for behaviour in behaviours for found in self.search((behaviour,), work, behaviour)]

    def settle(self, behaviour: Behaviour, answer: Witness | NoWitness) -> Witness | NoWitness:
        """Return the solver's answer, and mark the behaviour as partly checked if the solver gave up."""
        if answer is NoWitness.OUT_OF_BUDGET:
            self.searches.mark_partly_checked((behaviour,), text("limit_solver"))
        return answer

    def first[T](self, count: int, items: Sequence[T], behaviour: Behaviour) -> Sequence[T]:
        """Return the first `count` items, and mark the behaviour as partly checked if there are more."""
        if len(items) > count:
            self.searches.mark_partly_checked((behaviour,), text("limit_search_depth"))
        return items[:count]

    def _find_neighbours(self, about: Hashable) -> tuple[Behaviour, ...]:
        if not isinstance(about, Channel):
            return tuple(self.commands.by_entity.get(str(about), ()))
        direct, followers = self._reached_from(about)
        return tuple(
            [each for channel in (*direct, *followers) for each, _ in self._listeners.get(channel, ())]
        )

    def listeners_on(self, channel: Channel) -> list[Listener]:
        """Return the triggers that listen to a channel, also through groups and MQTT wildcards."""
        self.searches.asked(channel)
        return self._hearers_of(channel)

    @cached_property
    def indirect(self) -> set[Channel]:
        """The channels whose triggers also fire for others, such as groups and MQTT wildcards."""
        return {ANY_STATE, *self._wildcards}.union(*self._followers.values())

    @cached_property
    def heard_actions(self) -> dict[Behaviour, list[Effect | Signal]]:
        """Each automation's actions that some trigger listens to. Cached searches must not use this."""
        entities = {name for kind, name in self._listeners if kind == "state"} | self._followers.keys()
        everything = ANY_STATE in self._listeners
        found: dict[Behaviour, list[Effect | Signal]] = {}
        for behaviour in self.automations:
            effects = [each for each in self._accepted(behaviour) if everything or each.entity in entities]
            signals = [each for each in behaviour.signals if self._neighbours(each.channel)]
            if effects or signals:
                found[behaviour] = [*effects, *signals]
        return found

    def heard_by_others(self, behaviour: Behaviour) -> list[Effect | Signal]:
        """Return an automation's actions that some other automation's trigger listens to."""
        actions: list[Effect | Signal] = [*self._accepted(behaviour), *behaviour.signals]
        channels = {each.channel for each in actions}
        heard = {
            each for each in channels if any(other is not behaviour for other, _ in self.listeners_on(each))
        }
        return [each for each in actions if each.channel in heard]

    def _hearers_of(self, channel: Channel) -> list[Listener]:
        if (found := self._hearers.get(channel)) is None:
            direct, followers = self._reached_from(channel)
            found = [each for heard in direct for each in self._listeners.get(heard, ())]
            for behaviour, firing in (each for follower in followers for each in self._listeners[follower]):
                found.append((behaviour, self._on_source(firing, channel.name)))
            self._hearers[channel] = found
        return found

    def _reached_from(self, channel: Channel) -> tuple[Sequence[Channel], Sequence[Channel]]:
        """Return the channels that carry the same events, and those of the entities that follow this one."""
        if channel.kind == "state" and channel != ANY_STATE:
            return (channel, ANY_STATE), self._followers.get(channel.name, ())
        wildcards = (each for each in self._wildcards if channel.kind == "mqtt" and each != channel)
        return (channel, *(each for each in wildcards if _covers(each.name, channel.name))), ()

    def origins(
        self, firing: Firing, others: Collection[Channel], shared: Container[str]
    ) -> Iterator[tuple[Channel, Firing]]:
        """Yield each channel on which a firing can coincide with others, with its form on that channel.

        `others` are the channels of the other firings, and `shared` the entities that reach several of them.
        """
        yield firing.channel, firing
        kind, name = firing.channel
        if kind == "state" and (definition := self.definitions.get(name)):
            for source in sorted(source for source in definition.sources if source in shared):
                yield Channel("state", source), self._on_source(firing, source)
        elif firing.channel in self._wildcards:
            for channel in others:
                if channel.kind == "mqtt" and channel != firing.channel and _covers(name, channel.name):
                    yield channel, firing

    def _on_source(self, firing: Firing, source: str) -> Firing:
        """Rewrite a firing on a group or template entity as a firing on one of its sources."""
        if (firing, source) not in self._source_firings:
            var = Var(firing.channel.name)
            definition = self.definitions.get(var.entity)
            if definition is None or definition.value is None or firing.attribute:
                key = (var, firing.test.summary[0], source)
                change = unknown(key, Ref(Var(source)), Ref(Var(source, when=BEFORE)))
                reason = text("unread_follower", source=NamedTarget(source), entity=NamedTarget(var.entity))
                test = change.test(reason)
            else:
                if (var, source) not in self._follows:
                    now = definition.equation(var)
                    before = before_change(definition.equation(var.at(BEFORE)), source)
                    self._follows[var, source] = now & before & compare(var.at(BEFORE), "!=", var.at(NOW))
                    self.budget.spend(now.size)
                test = firing.test & self._follows[var, source]
            channel = Channel("state", source)
            self._source_firings[firing, source] = replace(
                firing, channel=channel, test=test, attribute=None, accepts=ANYTHING, through=var.entity
            )
        return self._source_firings[firing, source]

    def started_by(self, action: Effect | Signal) -> Iterator[Listener]:
        """Yield the triggers that an effect or signal may fire at once, judging by its value alone."""
        listeners = self.listeners_on(action.channel)
        self.budget.spend(len(listeners))
        for behaviour, firing in listeners:
            if not firing.hold and (isinstance(action, Signal) or _may_fire(action, firing)):
                yield behaviour, firing

    def started_at_once(self, behaviour: Behaviour, firing: Firing) -> list[Listener]:
        """Return the triggers that a run may fire before it waits. Conditions are not considered."""

        def started() -> list[Listener]:
            own = (each for each in behaviour.actions if each.guard.firings & firing.bit)
            actions = (each for each in own if each.step.late is not TRUE)
            return list(dict.fromkeys(each for action in actions for each in self.started_by(action)))

        return self.searches.shared(("started at once", firing), started)

    @property
    def called(self) -> dict[Routine, tuple[Routine, ...]]:
        """The scripts and automations that each routine runs."""
        return {each.routine: each.called for each in self.behaviours if each.called}

    @cached_property
    def flawed(self) -> dict[str, list[Behaviour]]:
        """The behaviours in which reading found a flaw, by the flaw's type."""
        found: dict[str, list[Behaviour]] = {}
        for behaviour in self.behaviours:
            for kind in {site.flaw.type for site in behaviour.flaw_sites}:
                found.setdefault(kind, []).append(behaviour)
        return found

    @cached_property
    def commands(self) -> CommandIndex:
        """All effects, by entity and automation. Searches must use `commands_to` or `writers` instead."""
        self._cache.commands = CommandIndex(self.automations, self._refused_steps, self._cache.commands)
        return self._cache.commands

    @cached_property
    def refusals(self) -> dict[CallData, SchemaError]:
        """The forms of call data that Home Assistant rejects, each with its error."""
        return refused_calls(self.behaviours, self.catalog.inventory, self.budget)

    def _accepted(self, behaviour: Behaviour) -> Sequence[Effect]:
        """Return a behaviour's effects, without those of calls that Home Assistant always rejects."""
        if not (refused := self._refused_steps):
            return behaviour.effects
        return [effect for effect in behaviour.effects if effect.step not in refused]

    @cached_property
    def _refused_steps(self) -> set[Step]:
        refusals = self.refusals.keys()
        senders = (each for each in self.behaviours if refusals and not refusals.isdisjoint(calls_of(each)))
        return {step for each in senders for step in each.steps if self.is_refused(step)}

    def is_refused(self, step: Step) -> bool:
        """Whether Home Assistant always rejects a step's call."""
        return any(call.when is TRUE and call in self.refusals for call in step.asked)

    @cached_property
    def _with_attributes(self) -> set[str]:
        return {effect.entity for each in self.automations for effect in each.effects if effect.attribute}

    def commands_to(self, entity_id: str) -> Commands:
        """Return each automation's effects on an entity's state and attributes."""
        self.searches.asked(entity_id)
        return self.commands.by_entity.get(entity_id, {})

    def writers(self, var: Var) -> Commands:
        """Return each automation's effects on one state or attribute."""
        commands = self.commands_to(var.entity)
        if not var.attribute and var.entity not in self._with_attributes:
            return commands
        if (found := self._writers.get(var)) is None:
            found = self._writers[var] = {}
            for behaviour, effects in commands.items():
                if own := [effect for effect in effects if effect.attribute == var.attribute]:
                    found[behaviour] = own
        return found

    def _network(self, relays: dict[Behaviour, list[Effect | Signal]]) -> nx.DiGraph[Hashable]:
        """Link automations to their immediate changes, and those to the automations that they may start."""
        edges: list[tuple[Hashable, Hashable]] = []
        started: dict[Hashable, list[Behaviour]] = {}
        for behaviour, actions in relays.items():
            changes = {change_of(each): each for each in actions if each.step.late is not TRUE}
            for change, action in changes.items():
                if change not in started:
                    started[change] = [hearer for hearer, _ in self.started_by(action) if hearer in relays]
                    edges += ((change, hearer) for hearer in started[change])
                if started[change]:
                    edges.append((behaviour, change))
        network: nx.DiGraph[Hashable] = nx.DiGraph()
        network.add_edges_from(edges)
        return network

    def release(self) -> None:
        """Free the indexes piece by piece, since freeing a large graph at once blocks other threads."""
        for index in (self._writers, self._hearers, self._listeners):
            while index:
                index.popitem()
        for behaviour in self.behaviours:
            behaviour.forget_views()

    def loop_candidates(self) -> list[list[Behaviour]]:
        """Return the sets of automations that might start each other. Conditions are not considered."""
        # Only an automation that both hears a change and makes one can be in a loop.
        channels = {action.channel for actions in self.heard_actions.values() for action in actions}
        hearers = set[Behaviour]().union(*map(self._neighbours, channels))
        relays = {each: actions for each, actions in self.heard_actions.items() if each in hearers}
        key = ("loop candidates", *[(each, *actions) for each, actions in relays.items()])
        return self.searches.made(key, partial(self._components, relays))

    def _components(self, relays: dict[Behaviour, list[Effect | Signal]]) -> list[list[Behaviour]]:
        order = {behaviour: index for index, behaviour in enumerate(relays)}
        network = self._network(relays)
        components = [each for each in nx.strongly_connected_components(network) if len(each) > 1]
        network.clear()  # Its cached views refer back to it, so only the garbage collector would free it.
        found = [sorted(order.keys() & component, key=order.__getitem__) for component in components]
        return sorted(found, key=lambda members: order[members[0]])


def change_of(action: Effect | Signal) -> Hashable:
    """Return a key that is equal for all actions for which `Graph.started_by` gives the same triggers."""
    return (action.var, action.value) if isinstance(action, Effect) else action.channel


def _may_fire(effect: Effect, firing: Firing) -> bool:
    if not firing.watches(effect.attribute):
        return False
    if firing.attribute is None:
        return True
    if isinstance(value := effect.value, Values):
        return bool(value & firing.accepts)
    return isinstance(value, Symbol) or value in firing.accepts


def _covers(pattern: str, topic: str) -> bool:
    """Whether an MQTT subscription receives a topic."""
    wanted, levels = pattern.split("/"), topic.split("/")
    if wanted[-1] == "#":
        wanted, levels = wanted[:-1], levels[: len(wanted) - 1]
    matches = (part in ("+", level) for part, level in zip(wanted, levels, strict=True))
    return len(wanted) == len(levels) and all(matches)
