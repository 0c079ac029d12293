"""Indexes the effects of a home's automations by entity. Each check updates only what has changed."""

from collections.abc import Callable, Hashable, Iterable, Sequence, Set

from ..model.behaviour import Behaviour, Effect, Step

type Commands = dict[Behaviour, list[Effect]]
"""Each automation's effects on one entity or property, in the order of its steps."""


class CommandIndex:
    """Holds each automation's effects by entity, without those of the steps that Home Assistant refuses."""

    def __init__(
        self, automations: Sequence[Behaviour], refused: Set[Step], earlier: CommandIndex | None
    ) -> None:
        """Build the index, sharing with an `earlier` one all entities that the same automations set."""
        if earlier and earlier._refused != refused:
            earlier = None
        self._refused: Set[Step] = refused
        self._order: dict[Behaviour, int] = {each: place for place, each in enumerate(automations)}
        before: dict[Behaviour, int] = earlier._order if earlier else {}
        by_entity: dict[str, Commands] = dict(earlier.by_entity) if earlier else {}
        added = self._indexed(each for each in automations if each not in before)
        removed = before.keys() - self._order.keys()
        self._changed = added.keys() | {effect.entity for each in removed for effect in each.effects}
        for entity_id in self._changed:
            commands = added.get(entity_id, {})
            if old := by_entity.pop(entity_id, None):
                both = old | commands
                commands = {
                    each: both[each] for each in sorted(both.keys() - removed, key=self._order.__getitem__)
                }
            if commands:
                by_entity[entity_id] = commands
        self.by_entity: dict[str, Commands] = by_entity
        self._groups: dict[Hashable, dict[str, Hashable]] = {}
        self._earlier_groups: dict[Hashable, dict[str, Hashable]] = earlier._groups if earlier else {}

    def grouped(self, name: Hashable, group_of: Callable[[str, Commands], Hashable]) -> list[list[str]]:
        """Return the sorted entities of each group. `group_of` gives an entity's group, or None for none.

        Its answers are kept under `name`, so they must depend only on that name and on its arguments.
        """
        earlier = self._earlier_groups.get(name)
        found = {each: group for each, group in (earlier or {}).items() if each not in self._changed}
        for entity_id in self.by_entity if earlier is None else self.by_entity.keys() & self._changed:
            if (group := group_of(entity_id, self.by_entity[entity_id])) is not None:
                found[entity_id] = group
        self._groups[name] = found
        groups: dict[Hashable, list[str]] = {}
        for entity_id in sorted(found):
            groups.setdefault(found[entity_id], []).append(entity_id)
        return list(groups.values())

    def _indexed(self, automations: Iterable[Behaviour]) -> dict[str, Commands]:
        found: dict[str, Commands] = {}
        for behaviour in automations:
            for effect in behaviour.effects:
                if effect.step not in self._refused:
                    found.setdefault(effect.entity, {}).setdefault(behaviour, []).append(effect)
        return found
