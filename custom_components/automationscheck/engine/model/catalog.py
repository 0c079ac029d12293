"""Answers questions about a home, such as an entity's states or a target's entities, and records them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, wraps
from itertools import chain
from typing import Any, cast

from homeassistant.core import valid_entity_id
from homeassistant.helpers.normalized_name_base_registry import normalize_name

from ..config.entity_ids import entity_ids_in_code
from ..config.key_spellings import TARGET_KEYS
from ..config.tree_nodes import Config, as_list
from ..domains.states import CLOSED_STATES, GROUP_STATES, ON_OFF, domain_of
from .created_entities import MADE_DOMAINS, made_by
from .daylight import USUAL, Daylight, daylight_at
from .home import Entity, Home, PurposeSpec, Routine
from .inventory import ACTION, EVERYTHING, ActionInfo, Inventory

type Question = tuple[Any, ...]
"""A call to `Catalog`: the method, followed by its arguments."""
type Answer = tuple[Question, Any]

_UNKNOWN = Entity(exists=False)


def _question[F: Callable[..., Any]](method: F) -> F:
    """Decorate a method that reads the home, so that its answer is cached and recorded in `answers`."""

    @wraps(method)
    def ask(self: Catalog, *args: Hashable) -> Any:
        key = (ask, *args)
        if (known := self._known.get(key)) is None:
            known = self._known[key] = (key, method(self._parent or self, *args))
        self.answers[known[0]] = known
        return known[1]

    # Most questions name one thing, and Python calls a function with fixed arguments much faster.
    @wraps(method)
    def ask_of(self: Catalog, name: str) -> Any:
        if (known := self._known.get(key := (ask_of, name))) is None:
            known = self._known[key] = (key, method(self._parent or self, name))
        self.answers[known[0]] = known
        return known[1]

    return cast(F, ask_of if method.__code__.co_argcount == 2 else ask)


def closure[T](entity_ids: Iterable[T], members: Callable[[T], Sequence[T]]) -> list[T]:
    """Return these entities and their members at any depth, each once, even if a group contains itself."""
    found: dict[T, None] = {}
    todo = list(entity_ids)[::-1]
    while todo:
        if (entity_id := todo.pop()) not in found:
            found[entity_id] = None
            todo += members(entity_id)[::-1]
    return list(found)


class Catalog:
    """The engine's only access to a home. A cached result stays valid while its answers stay the same."""

    def __init__(self, home: Home, reshaped: frozenset[str] = frozenset()) -> None:
        """`reshaped` are the selects and groups that an action gives other options or members."""
        self._home, self._reshaped = home, reshaped
        self._known: dict[Question, Answer] = {}
        self._parent: Catalog | None = None
        self._by_name: dict[str, dict[str, list[str]]] = {}
        self.answers: dict[Question, Answer] = {}

    def noting(self) -> Catalog:
        """Return a copy of the catalog whose `answers` records only the questions asked from now on."""
        noting = Catalog(self._home, self._reshaped)
        noting._parent, noting._known = self, self._known
        return noting

    def consulted(self) -> frozenset[str]:
        """Return every entity id and other name that any question has mentioned."""
        parts = set(chain.from_iterable(self._known))
        return frozenset([part for part in parts if isinstance(part, str)])

    def agrees(self, answers: Iterable[Answer]) -> bool:
        """Whether this catalog gives the same answers to these questions."""
        known = self._known
        for key, answer in answers:
            now = known[key][1] if key in known else key[0](self, *key[1:])
            if now is not answer and now != answer:
                return False
        return True

    @_question
    def __getitem__(self, entity_id: str) -> Entity:
        return self._home.entities.get(entity_id, _UNKNOWN)

    @_question
    def knows(self, entity_id: str) -> bool:
        """Whether the entity has a state or a registry entry."""
        return entity_id in self._home.entities

    @_question
    def is_missing(self, kind: str, name: str) -> bool:
        """Whether something certainly does not exist. `kind` is `ACTION` or a target key (`area_id`)."""
        inventory, domain = self._home.inventory, domain_of(name)
        if kind not in inventory.complete and (kind, domain) not in inventory.complete_domains:
            return kind == "entity_id" and (name in inventory.disabled or name in inventory.deleted)
        if kind not in (ACTION, "entity_id"):
            return name not in inventory.things.get(kind, ())
        if kind == ACTION:
            there = name in inventory.actions or name in self._scripts
        else:
            there = name in self._home.entities or name in self._routines or self._is_made(name)
        may_come = not inventory.awaited.isdisjoint((name, domain, EVERYTHING))
        return not there and (name in inventory.long_gone or not may_come)

    @_question
    def is_a_name(self, kind: str, name: str) -> bool:
        """Whether a text is the name or alias of an area, floor or label, which templates accept."""
        return normalize_name(name) in self._home.inventory.called.get(kind, ())

    @_question
    def alternatives(self, kind: str, domain: str) -> dict[str, str]:
        """Map existing names and ids of a kind to their ids, for suggestions. Only ids have a domain."""
        inventory = self._home.inventory
        if kind in (ACTION, "entity_id"):
            return {name: name for name in self._ids_of_domain(kind, domain)}
        ids = sorted(inventory.things.get(kind, ()))
        named = {name: item for item in ids if (name := self._home.names.get((kind, item)))}
        return named | {item: item for item in ids}

    @_question
    def namesakes(self, kind: str, name: str) -> list[str]:
        """Return the actions or entities of any domain that have this name after the dot."""
        if kind not in self._by_name:
            self._by_name[kind] = defaultdict(list)
            for each in self._ids(kind):
                self._by_name[kind][each.partition(".")[2]].append(each)
        return sorted(self._by_name[kind].get(name, ()))

    def _ids(self, kind: str) -> Iterable[str]:
        return (*self._home.inventory.actions, *self._scripts) if kind == ACTION else self._home.entities

    def _ids_of_domain(self, kind: str, domain: str) -> list[str]:
        prefix = f"{domain}."
        return sorted([each for each in self._ids(kind) if each.startswith(prefix)])

    @_question
    def disabled_or_renamed(self, entity_id: str) -> tuple[bool, str | None]:
        """Return whether a missing entity is disabled, and its new id if it was renamed."""
        return entity_id in self._home.inventory.disabled, self._home.inventory.renamed.get(entity_id)

    @_question
    def action(self, name: str) -> ActionInfo | None:
        """Return what is known of a registered action, or None if it is not registered."""
        return self._home.inventory.actions.get(name)

    @_question
    def is_template_name(self, name: str) -> bool:
        """Whether an integration has added a global of this name to templates."""
        return name in self._home.inventory.template_names

    @property
    def inventory(self) -> Inventory:
        """The home's inventory. Access is not recorded, so use it only in work that is never cached."""
        return self._home.inventory

    @_question
    def cycle(self, entity_id: str) -> tuple[str, ...]:
        """Return groups that contain each other in a cycle, if there is one in or below this group."""
        todo: list[tuple[str, ...]] = [(entity_id,)]
        seen = set()
        self_cycle: tuple[str, ...] = ()
        while todo:
            path = todo.pop()
            for member in self[path[-1]].members if path[-1] not in seen else ():
                if member == path[-1] and domain_of(member) == "group":
                    # Calls survive a group that contains itself, so any other cycle is reported first.
                    self_cycle = (member,)
                    continue
                if member in path:
                    cycle = path[path.index(member) :]
                    start = cycle.index(min(cycle))
                    return cycle[start:] + cycle[:start]
                todo.append((*path, member))
            seen.add(path[-1])
        return self_cycle

    @_question
    def is_reshaped(self, entity_id: str) -> bool:
        """Whether some action changes the options of this select or the members of this group."""
        return entity_id in self._reshaped

    @_question
    def states(self, entity_id: str) -> tuple[str, ...] | None:
        """Return every state that an entity can have while available, or None if that is not known."""
        if entity_id in self._reshaped:
            return None
        domain = domain_of(entity_id)
        if domain == "group":
            return self.group_states(entity_id)
        return CLOSED_STATES.get(domain) or self._home.entities.get(entity_id, _UNKNOWN).options

    @_question
    def group_states(self, entity_id: str) -> tuple[str, ...] | None:
        """Return a group's off and on states, or None if its members' domains do not determine them."""
        pairs = {GROUP_STATES.get(domain_of(leaf)) for leaf in self.leaves(entity_id)}
        if not pairs or None in pairs:
            return None
        return pairs.pop() if len(pairs) == 1 else ON_OFF

    @_question
    def leaves(self, entity_id: str) -> tuple[str, ...]:
        """Return a group's non-group members at any depth, or the entity itself if it is not a group."""
        if not self._home.entities.get(entity_id, _UNKNOWN).members:
            return (entity_id,)
        reached = closure([entity_id], lambda each: self[each].members)
        return tuple(sorted(each for each in reached if not self[each].members))

    @_question
    def registered(self, registry_id: str) -> str | None:
        """Return the entity id for an id of the entity registry, or None if there is none."""
        return self._home.registry_ids.get(registry_id)

    @_question
    def of_domain(self, domain: str) -> list[str]:
        """Return the sorted ids of all entities in a domain, which `entity_id: all` targets."""
        return self._ids_of_domain("entity_id", domain)

    @_question
    def reached(self, key: str, item: str, primary_only: bool) -> list[str] | None:
        """Return the entities of an area, floor, label or device, or None if it does not exist."""
        if (primary := self._home.targets.get((key, item))) is None:
            return None
        return sorted(primary) + ([] if primary_only else sorted(self._home.secondary.get((key, item), ())))

    @_question
    def listed(self, function: str, item: str) -> list[str] | None:
        """Return the result of a template function such as `area_entities`, or None for an unknown item."""
        found = self._home.listed.get((function, item))
        return None if found is None else list(found)

    @_question
    def scene(self, entity_id: str) -> Mapping[str, Config] | None:
        """Return the state and attributes that a scene sets for each entity, or None if not known."""
        return self._home.scenes.get(entity_id)

    @_question
    def meaning(self, role: str, kind: str) -> PurposeSpec | None:
        """Return the specification of a purpose-specific trigger or condition type, if there is one."""
        return (self._home.triggers if role == "trigger" else self._home.conditions).get(kind)

    @_question
    def temperature_unit(self) -> str | None:
        """Return the unit of the temperatures in entity attributes."""
        return self._home.temperature_unit

    @_question
    def daylight(self) -> Daylight:
        """Return the ranges of times at which the sun rises and sets at the home."""
        return daylight_at(self._home.site) if self._home.site else USUAL

    @_question
    def routine(self, entity_id: str) -> Routine | None:
        """Return the automation or script with this entity id, if there is one."""
        return self._routines.get(entity_id)

    @_question
    def script(self, action: str) -> Routine | None:
        """Return the script that an action name calls. That name survives a rename of the entity."""
        return self._scripts.get(action)

    @cached_property
    def _routines(self) -> dict[str, Routine]:
        return {routine.entity_id: routine for routine in (*self._home.automations, *self._home.scripts)}

    @cached_property
    def _made(self) -> list[str]:
        return [pattern for routine in self._routines.values() for pattern in made_by(routine)]

    @cached_property
    def _scripts(self) -> dict[str, Routine]:
        return {f"script.{script.config_id}": script for script in self._home.scripts}

    def _is_made(self, entity_id: str) -> bool:
        patterns = self._made if domain_of(entity_id) in MADE_DOMAINS else ()
        return any(fnmatchcase(entity_id, each) for each in patterns)

    def followed(self, entity_id: str) -> list[str]:
        """Return what an entity's state follows directly: group members, template inputs, a source switch."""
        entity = self[entity_id]
        switch = [entity.switch_as_x.switch] if entity.switch_as_x else []
        return [*entity.members, *sorted(entity_ids_in_code(entity.template or "")), *switch]

    def entity_ids(self, value: Any) -> list[str]:
        """Return the entity ids in a list or comma-separated text of entity ids and registry ids."""
        if isinstance(value, str) and valid_entity_id(value):
            return [value]
        items = value.split(",") if isinstance(value, str) else as_list(value)
        names = [str(item).strip().lower() for item in items]
        return [found for name in names if (found := name if "." in name else self.registered(name))]

    def select(
        self, target: Mapping[str, Any], *, primary_only: bool = True, expand: bool = True
    ) -> list[str]:
        """Return the entities, of any domain, that a target names. `expand` expands groups as actions do."""
        found = self.entity_ids(target.get("entity_id"))
        if expand:
            found = self._expand_groups(found)
        for key in TARGET_KEYS[1:]:
            if key in target:
                for item in map(str, as_list(target[key])):
                    found += self.reached(key, item, primary_only) or ()
        if isinstance(exclude := target.get("exclude"), Mapping):
            excluded = set(self.select(exclude, primary_only=False, expand=expand))
            found = [entity_id for entity_id in found if entity_id not in excluded]
        return list(dict.fromkeys(found))

    def _expand_groups(self, entity_ids: Iterable[str]) -> list[str]:

        # Other kinds of group stay whole here: they pass commands on by themselves, past any `exclude`.
        def members(entity_id: str) -> tuple[str, ...]:
            return self[entity_id].members if entity_id.startswith(("group.", "lock.")) else ()

        return [each for each in closure(entity_ids, members) if not members(each)]
