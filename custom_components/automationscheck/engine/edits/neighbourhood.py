"""Finds the automations and scripts whose findings an edit can change, which are checked again."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from ..model.behaviour import ANY_STATE, Behaviour, Channel
from ..model.catalog import Catalog, closure
from ..templates.evaluate.symbols import Ref

_EVERYTHING = ("*",)


class Neighbourhoods:
    """Links two routines if one of them changes or runs something that the other changes, reads or hears."""

    def __init__(self, behaviours: Sequence[Behaviour], catalog: Catalog) -> None:
        self._catalog = catalog
        self._behaviours = {each.routine.key: each for each in behaviours}
        self._writers: dict[Hashable, list[Behaviour]] = {}
        self._readers: dict[Hashable, list[Behaviour]] = {}
        for behaviour in behaviours:
            for thing in set(_written(behaviour)):
                self._writers.setdefault(thing, []).append(behaviour)
            for thing in self._read(behaviour):
                self._readers.setdefault(thing, []).append(behaviour)

    def of(self, keys: Iterable[str], edited: Iterable[Behaviour]) -> frozenset[str]:
        """Return the keys of all routines that are linked, at any distance, with these or the edited."""
        written: set[Hashable] = set()
        read: set[Hashable] = set()

        def linked(behaviour: Behaviour) -> list[Behaviour]:
            writes, reads = set(_written(behaviour)) - written, self._read(behaviour) - read
            written.update(writes)
            read.update(reads)
            writers = (each for thing in writes | reads for each in self._writers.get(thing, ()))
            return [*writers, *(each for thing in writes for each in self._readers.get(thing, ()))]

        own = filter(None, map(self._behaviours.get, keys := list(keys)))
        starts = [*own, *edited, *self._readers.get(_EVERYTHING, ())]
        return frozenset(keys).union(each.routine.key for each in closure(starts, linked))

    def _read(self, behaviour: Behaviour) -> set[Hashable]:
        awaited = (firing for each in behaviour.wait_steps for firing in each.until or ())
        firings = [*behaviour.firings, *awaited]
        formulas = {
            behaviour.gate,
            *(each.test for each in firings),
            *(each.guard for each in behaviour.steps),
        }
        formulas.update(each.test for each in behaviour.branches)
        formulas.update(each.test for each in behaviour.wait_steps if each.test)
        names = {var.entity for formula in formulas for var in formula.reads}
        names.update(each.value.var.entity for each in behaviour.effects if isinstance(each.value, Ref))
        names.update(name for each in behaviour.snapshots for name in each.entities or ())
        names.update(each.channel.name for each in firings if each.channel.kind == "state")
        return {*closure(names, self._catalog.followed), *(_thing(each.channel) for each in firings)}


def _written(behaviour: Behaviour) -> Iterator[Hashable]:
    yield from (each.entity_id for each in (behaviour.routine, *behaviour.called))
    yield from (each.entity for each in behaviour.effects)
    yield from (_thing(each.channel) for each in behaviour.signals)
    yield from (each.scene for each in behaviour.snapshots)
    yield from behaviour.reshapes


def _thing(channel: Channel) -> Hashable:
    """Return what a channel links. All MQTT topics count as one, since subscriptions have wildcards."""
    if channel in (ANY_STATE, Channel("event", "automation_triggered")):
        return _EVERYTHING
    return channel.kind if channel.kind == "mqtt" else channel
