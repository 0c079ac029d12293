"""The part of a home that matters to one knot, and the values worth trying in it."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from ...logic.formulas import STATE, TRUE, Atom, Compare, In, Var
from ...logic.values import MISSING, NUMBERS, Values
from ...model.behaviour import ANY_STATE, Behaviour, Channel, Effect, Signal
from ...model.messages import text
from ...templates.evaluate.symbols import Ref, options
from ..graph import Graph, Listener

type StateKey = tuple[str, str]
"""A variable without its time."""

# Automations from outside the knot that are played along, because they write what it reads.
_BYSTANDERS = 20
# Two quick changes, and the value before them.
_DISTINCT_VALUES = 3
# The kinds of value told apart for one variable.
_CELLS = 64


class OutsideChange(NamedTuple):
    """Something from outside that sets the knot going."""

    channel: Channel
    attribute: str
    hold: float | str


class LoopScope:
    """Leaves out every step that can neither start a member nor change what one reads."""

    def __init__(self, graph: Graph, knot: Sequence[Behaviour]) -> None:
        self.graph, self.knot = graph, knot
        members = set(knot)
        driving = {
            behaviour: [a for a in _immediate(behaviour) if any(r in members for r, _ in graph.started_by(a))]
            for behaviour in knot
        }
        carried = {action.channel: None for actions in driving.values() for action in actions}
        read = {
            var.entity
            for behaviour in knot
            for var in _reads(behaviour, driving[behaviour])
            if "." in var.entity
        } | {behaviour.routine.entity_id for behaviour in knot}
        for entity_id in list(read):
            if definition := graph.definitions.get(entity_id):
                read |= definition.sources
        matters = carried.keys() | {Channel("state", entity_id) for entity_id in read}

        writers = {
            behaviour for channel in matters for behaviour in graph.writers(Var(channel.name))
        } - members
        bystanders = sorted(writers, key=lambda behaviour: behaviour.routine.key)[:_BYSTANDERS]
        if len(writers) > _BYSTANDERS:
            graph.searches.leave_open(knot, text("limit_search_depth"))
        self.actions = {
            behaviour: [a for a in _immediate(behaviour) if a.channel in matters]
            for behaviour in (*knot, *bystanders)
        }
        self.starts = self._starts(carried, bystanders)
        self._hearers: dict[Channel, list[Listener]] = {}
        self._candidates: dict[StateKey, list[Hashable]] = {}
        self.tests: dict[StateKey, list[Atom]] = {}
        """The atoms on each variable."""
        for behaviour, actions in self.actions.items():
            formulas = [
                behaviour.gate,
                behaviour.waits,
                *(f.test for f in behaviour.firings),
                *(a.guard for a in actions),
            ]
            self._index(atom for formula in formulas for atom in formula.atoms)
        for entity_id in {entity_id for entity_id, _ in self.tests} | {
            f.subject or "" for r in knot for f in r.firings
        }:
            if (definition := graph.definitions.get(entity_id)) and definition.value is not None:
                self._index(atom for guard, _ in options(definition.value) for atom in guard.atoms)
        self.attributes = {attribute for _, attribute in self.tests}

    def _index(self, atoms: Iterable[Atom]) -> None:
        for atom in dict.fromkeys(atoms):
            for var in atom.variables:
                self.tests.setdefault(var[:2], []).append(atom)

    def _starts(self, carried: dict[Channel, None], bystanders: list[Behaviour]) -> list[OutsideChange]:
        """Changes that the knot itself makes come first: any cycle passes through one."""
        starts = {
            OutsideChange(action.channel, action.attribute if isinstance(action, Effect) else STATE, 0): None
            for behaviour in self.knot
            for action in self.actions[behaviour]
            if action.channel in carried
        }
        # A bystander adds something new only if its trigger brings two commands at once.
        commands: dict[Channel, int] = {}
        for behaviour, actions in self.actions.items():
            for channel in {firing.channel for firing in behaviour.firings}:
                commands[channel] = commands.get(channel, 0) + sum(
                    action.channel in carried for action in actions
                )
        for behaviour in self.actions:
            for firing in behaviour.firings:
                if firing.channel != ANY_STATE and (
                    behaviour not in bystanders or commands[firing.channel] > 1
                ):
                    definition = self.graph.definitions.get(firing.channel.name)
                    sources = (
                        sorted(definition.sources) if definition and definition.value is not None else ()
                    )
                    for channel in [Channel("state", source) for source in sources] or [firing.channel]:
                        starts[
                            OutsideChange(
                                channel, STATE if sources else firing.attribute or STATE, firing.hold
                            )
                        ] = None
        return list(starts)

    def hearers(self, channel: Channel) -> list[Listener]:
        """Those of the graph's that are on stage."""
        if (found := self._hearers.get(channel)) is None:
            found = self._hearers[channel] = [
                each for each in self.graph.hearers(channel) if each[0] in self.actions
            ]
        return found

    def candidates(self, key: StateKey) -> list[Hashable]:
        """One value for each way in which the tests can come out, and a few to tell apart."""
        if (found := self._candidates.get(key)) is None:
            atoms = [atom for atom in self.tests.get(key, ()) if type(atom) is In]
            universe = self.graph.solver.usual(Var(*key))
            ordered = any(
                isinstance(atom, Compare) and "<" in atom.relation for atom in self.tests.get(key, ())
            )
            if (ordered or any(atom.numeric for atom in atoms)) and universe & NUMBERS:
                universe &= NUMBERS
            cells = _cells(universe, {atom.values: None for atom in atoms})
            found = [cell.samples(1)[0] for cell in cells]
            states = self.graph.catalog.states(key[0]) if key[1] == STATE else None
            # The first two states of a closed set are its resting ones.
            spare = [*states[:2]] if states else (universe & NUMBERS or universe).samples(_DISTINCT_VALUES)
            found = list(dict.fromkeys([*(each for each in spare if each in universe), *found]))
            self._candidates[key] = found = [
                each for each in found if each is None or each not in MISSING
            ] or found
        return found


def _cells(universe: Values, tests: Iterable[Values]) -> list[Values]:
    cells = [universe]
    for values in tests:
        if len(cells) < _CELLS:
            cells = [part for cell in cells for part in (cell & values, cell & ~values) if part]
    return cells


def _immediate(behaviour: Behaviour) -> list[Effect | Signal]:
    return [action for action in behaviour.actions if action.step.late is not TRUE]


def _reads(behaviour: Behaviour, actions: list[Effect | Signal]) -> Iterable[Var]:
    for formula in {
        behaviour.gate,
        *(firing.test for firing in behaviour.firings),
        *(action.guard for action in actions),
    }:
        yield from formula.reads
    yield from (a.value.var for a in actions if isinstance(a, Effect) and isinstance(a.value, Ref))
