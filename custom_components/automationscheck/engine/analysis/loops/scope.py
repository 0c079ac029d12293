"""Selects the part of a home that matters to one loop candidate, and the values to try in it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ...logic.formulas import STATE, TRUE, Atom, Compare, In, Var
from ...logic.special_variables import CONTEXT, LAST_UPDATED
from ...logic.value_sets import MISSING, NUMBERS, Values
from ...model.behaviour import ANY_STATE, Behaviour, Channel, Effect, Signal
from ...model.messages import text
from ...templates.evaluate.symbols import Ref, options
from ..graph import Graph, Listener

type StateKey = tuple[str, str]
"""An entity id and an attribute: a `Var` without its time."""

# The most automations from outside the candidate that are simulated too, because they write what it reads.
_BYSTANDERS = 20
# Two quick changes, and the value before them.
_DISTINCT_VALUES = 3
# The most classes of value that are distinguished for one variable.
_VALUE_CLASSES = 64


class OutsideChange(NamedTuple):
    """A change or event from outside the automations, with which a simulation starts."""

    channel: Channel
    attribute: str
    hold: float | str


class LoopScope:
    """The automations and actions to simulate: those that can start a member or change what one reads."""

    def __init__(self, graph: Graph, loop: Sequence[Behaviour]) -> None:
        self.graph, self.loop = graph, loop
        members = set(loop)
        driving = {
            behaviour: [a for a in _immediate(behaviour) if any(r in members for r, _ in graph.started_by(a))]
            for behaviour in loop
        }
        carried = {action.channel: None for actions in driving.values() for action in actions}
        variables = (var for behaviour in loop for var in _reads(behaviour, driving[behaviour]))
        read = {var.entity for var in variables if "." in var.entity}
        read |= {behaviour.routine.entity_id for behaviour in loop}
        for entity_id in list(read):
            if definition := graph.definitions.get(entity_id):
                read |= definition.sources
        matters = carried.keys() | {Channel("state", entity_id) for entity_id in read}

        writers = {each for channel in matters for each in graph.writers(Var(channel.name))} - members
        bystanders = sorted(writers, key=lambda behaviour: behaviour.routine.key)[:_BYSTANDERS]
        if len(writers) > _BYSTANDERS:
            graph.searches.mark_partly_checked(loop, text("limit_search_depth"))
        self.actions = {
            behaviour: [action for action in _immediate(behaviour) if action.channel in matters]
            for behaviour in (*loop, *bystanders)
        }
        self._hearers: dict[Channel, list[Listener]] = {}
        self._candidates: dict[StateKey, list[Hashable]] = {}
        self.tests: dict[StateKey, list[Atom]] = {}
        """The atoms that test each variable."""
        for behaviour, actions in self.actions.items():
            tests, guards = [each.test for each in behaviour.firings], [each.guard for each in actions]
            formulas = [behaviour.gate, behaviour.waits, *tests, *guards]
            self._index(atom for formula in formulas for atom in formula.atoms)
        subjects = {firing.subject or "" for behaviour in loop for firing in behaviour.firings}
        for entity_id in {entity_id for entity_id, _ in self.tests} | subjects:
            if (definition := graph.definitions.get(entity_id)) and definition.value is not None:
                self._index(atom for guard, _ in options(definition.value) for atom in guard.atoms)
        self.attributes = {attribute for _, attribute in self.tests}
        self._drop_unnoticed_effects()
        self.starts = self._starts(carried, bystanders)

    def _drop_unnoticed_effects(self) -> None:
        """Leave out the changes of attributes that nothing tests, copies or listens to."""
        noticed = self.tests.keys() | {var[:2] for behaviour in self.actions for var in _all_reads(behaviour)}
        # The time and the context of an update change with every attribute, and so may a template entity.
        sensitive = {each for each, name in noticed if name == LAST_UPDATED or name.startswith(CONTEXT)}
        definitions = filter(None, map(self.graph.definitions.get, {each for each, _ in noticed}))
        sensitive.update(*(each.sources for each in definitions if _copies_an_attribute(each.value)))

        def is_noticed(action: Effect | Signal) -> bool:
            if isinstance(action, Signal) or action.attribute == STATE:
                return True
            listeners = self.listeners_on(action.channel)
            is_heard = any(firing.watches(action.attribute) for _, firing in listeners)
            return is_heard or action.var[:2] in noticed or action.entity in sensitive

        self.actions = {each: list(filter(is_noticed, actions)) for each, actions in self.actions.items()}

    def _index(self, atoms: Iterable[Atom]) -> None:
        for atom in dict.fromkeys(atoms):
            for var in atom.variables:
                self.tests.setdefault(var[:2], []).append(atom)

    def _starts(self, carried: dict[Channel, None], bystanders: list[Behaviour]) -> list[OutsideChange]:
        """Return the outside changes to try. The members' own come first, since every cycle includes one."""
        starts = {
            OutsideChange(action.channel, action.attribute if isinstance(action, Effect) else STATE, 0): None
            for behaviour in self.loop
            for action in self.actions[behaviour]
            if action.channel in carried
        }
        # A bystander adds something new only if its trigger brings two commands at once.
        commands: Counter[Channel] = Counter()
        for behaviour, actions in self.actions.items():
            bits: defaultdict[Channel, int] = defaultdict(int)
            for firing in behaviour.firings:
                bits[firing.channel] |= firing.bit
            for channel, own in bits.items():
                commands[channel] += sum(bool(a.guard.firings & own) for a in actions if a.channel in carried)
        for behaviour in self.actions:
            for firing in behaviour.firings:
                if firing.channel == ANY_STATE or (behaviour in bystanders and commands[firing.channel] <= 1):
                    continue
                definition = self.graph.definitions.get(firing.channel.name)
                sources = sorted(definition.sources) if definition and definition.value is not None else ()
                attribute = STATE if sources else firing.attribute or STATE
                for channel in [Channel("state", source) for source in sources] or [firing.channel]:
                    starts[OutsideChange(channel, attribute, firing.hold)] = None
        return list(starts)

    def listeners_on(self, channel: Channel) -> list[Listener]:
        """Return the triggers on a channel that belong to the simulated automations."""
        if channel not in self._hearers:
            self._hearers[channel] = [
                each for each in self.graph.listeners_on(channel) if each[0] in self.actions
            ]
        return self._hearers[channel]

    def derived_value(self, key: StateKey) -> Any:
        """Return how a state follows from other entities, as that of a group does, or None if it does not."""
        definition = self.graph.definitions.get(key[0]) if key[1] == STATE else None
        return definition.value if definition else None

    def candidates(self, key: StateKey) -> list[Hashable]:
        """Return the values to try for a variable: one for each outcome of its tests, and a few spares."""
        if (found := self._candidates.get(key)) is None:
            tests = self.tests.get(key, ())
            atoms = [atom for atom in tests if type(atom) is In]
            universe = self.graph.solver.usual(Var(*key))
            ordered = any(isinstance(atom, Compare) and "<" in atom.relation for atom in tests)
            if (ordered or any(atom.numeric for atom in atoms)) and universe & NUMBERS:
                universe &= NUMBERS
            cells = _partition(universe, {atom.values: None for atom in atoms})
            found = [cell.samples(1)[0] for cell in cells]
            states = self.graph.catalog.states(key[0]) if key[1] == STATE else None
            # The first two states of a closed set are its resting ones.
            spare = [*states[:2]] if states else (universe & NUMBERS or universe).samples(_DISTINCT_VALUES)
            found = list(dict.fromkeys([*(each for each in spare if each in universe), *found]))
            available = [each for each in found if each is None or each not in MISSING]
            self._candidates[key] = found = available or found
        return found


def _partition(universe: Values, tests: Iterable[Values]) -> list[Values]:
    cells = [universe]
    for values in tests:
        if len(cells) < _VALUE_CLASSES:
            cells = [part for cell in cells for part in (cell & values, cell & ~values) if part]
    return cells


def _immediate(behaviour: Behaviour) -> list[Effect | Signal]:
    return [action for action in behaviour.actions if action.step.late is not TRUE]


def _reads(behaviour: Behaviour, actions: list[Effect | Signal]) -> Iterable[Var]:
    tests = (firing.test for firing in behaviour.firings)
    for formula in {behaviour.gate, *tests, *(action.guard for action in actions)}:
        yield from formula.reads
    yield from (a.value.var for a in actions if isinstance(a, Effect) and isinstance(a.value, Ref))


def _all_reads(behaviour: Behaviour) -> Iterator[Var]:
    """Yield what any step tests or copies, since that decides whether a second run repeats its work."""
    guards = {each.guard for each in behaviour.steps} | {each.guard for each in behaviour.effects}
    for formula in guards | {step.late for step in behaviour.steps}:
        yield from formula.reads
    yield from (each.value.var for each in behaviour.effects if isinstance(each.value, Ref))


def _copies_an_attribute(value: Any) -> bool:
    return any(isinstance(each, Ref) and each.var.attribute != STATE for _, each in options(value))
