"""Questions about a home: its entities' states and members, what a target reaches, what a step can call."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, wraps
from typing import Any, cast

from homeassistant.core import valid_entity_id
from homeassistant.helpers.normalized_name_base_registry import normalize_name

from ..config.keys import TARGET_KEYS
from ..config.nodes import Config, as_list
from ..domains.states import CLOSED_STATES, GROUP_STATES, ON_OFF, domain_of
from .created_entities import MADE_DOMAINS, made_by
from .daylight import USUAL, Daylight, daylight_at
from .home import Entity, Home, PurposeSpec, Routine
from .inventory import ACTION, EVERYTHING, ActionInfo, Inventory

type Question = tuple[Hashable, ...]
"""A method of `Catalog`, and its arguments."""
type Answer = tuple[Question, Any]

_UNKNOWN = Entity(exists=False)


def _question[F: Callable[..., Any]](method: F) -> F:
    """Marks a method that looks at the home itself. Its answer is worked out once, and can be noted."""

    @wraps(method)
    def ask(self: Catalog, *args: Hashable) -> Any:
        key = (ask, *args)
        if (known := self._known.get(key)) is None:
            known = self._known[key] = (key, method(self._silent or self, *args))
        self.answers[known[0]] = known
        return known[1]

    # Most questions name one thing, and Python calls a function with fixed arguments much faster.
    @wraps(method)
    def ask_of(self: Catalog, name: str) -> Any:
        if (known := self._known.get(key := (ask_of, name))) is None:
            known = self._known[key] = (key, method(self._silent or self, name))
        self.answers[known[0]] = known
        return known[1]

    return cast(F, ask_of if method.__code__.co_argcount == 2 else ask)


def closure(entity_ids: Iterable[str], members: Callable[[str], Sequence[str]]) -> list[str]:
    """Return these entities and their members at any depth, each once, even if a group contains itself."""
    found: dict[str, None] = {}
    todo = list(entity_ids)[::-1]
    while todo:
        if (entity_id := todo.pop()) not in found:
            found[entity_id] = None
            todo += members(entity_id)[::-1]
    return list(found)


class Catalog:
    """All that reading learns of the home. So a reading holds for as long as its answers do."""

    def __init__(self, home: Home, reshaped: frozenset[str] = frozenset()) -> None:
        """`reshaped` are the selects and groups that an action gives other options or members."""
        self._home, self._reshaped = home, reshaped
        self._known: dict[Question, Answer] = {}
        self._silent: Catalog | None = None
        self.answers: dict[Question, Answer] = {}

    def noting(self) -> Catalog:
        """The same catalog, whose `answers` are only those that it is asked for from now on."""
        noting = Catalog(self._home, self._reshaped)
        noting._silent, noting._known = self, self._known
        return noting

    def consulted(self) -> frozenset[str]:
        """All that any question has named."""
        return frozenset({part for key in self._known for part in key if isinstance(part, str)})

    def agrees(self, answers: Iterable[Answer]) -> bool:
        """Whether it would answer these questions in the same way."""
        for key, answer in answers:
            known = self._known.get(key)
            if (known[1] if known else cast(Any, key[0])(self, *key[1:])) != answer:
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
        """Whether it is certain that there is no such thing. The kind is `ACTION` or the key of a target."""
        inventory, domain = self._home.inventory, domain_of(name)
        if kind not in inventory.complete and (kind, domain) not in inventory.complete_domains:
            return name in inventory.disabled and kind == "entity_id"
        if kind not in (ACTION, "entity_id"):
            return name not in inventory.things.get(kind, ())
        if kind == ACTION:
            there = name in inventory.actions or name in self._scripts
        else:
            there = name in self._home.entities or name in self._routines or self._is_made(name)
        return not there and (
            name in inventory.long_gone or inventory.awaited.isdisjoint((name, domain, EVERYTHING))
        )

    @_question
    def is_a_name(self, kind: str, name: str) -> bool:
        """Whether templates find an area, floor or label by it."""
        return normalize_name(name) in self._home.inventory.called.get(kind, ())

    @_question
    def alternatives(self, kind: str, domain: str) -> dict[str, str]:
        """What could have been meant, by what may have been written for it. No domain stands for all."""
        inventory = self._home.inventory
        if kind in (ACTION, "entity_id"):
            names = (*inventory.actions, *self._scripts) if kind == ACTION else self._home.entities
            return {name: name for name in sorted(names) if name.startswith(f"{domain}." if domain else "")}
        ids = sorted(inventory.things.get(kind, ()))
        named = {name: item for item in ids if (name := self._home.names.get((kind, item)))}
        return named | {item: item for item in ids}

    @_question
    def fate(self, entity_id: str) -> tuple[bool, str | None]:
        """Whether a missing entity is disabled, and its new id if it was renamed."""
        return entity_id in self._home.inventory.disabled, self._home.inventory.renamed.get(entity_id)

    @_question
    def action(self, name: str) -> ActionInfo | None:
        """What is known of a registered action."""
        return self._home.inventory.actions.get(name)

    @_question
    def is_template_name(self, name: str) -> bool:
        """Whether an integration has given templates such a global."""
        return name in self._home.inventory.template_names

    @property
    def inventory(self) -> Inventory:
        """For work that is done anew in every check."""
        return self._home.inventory

    @_question
    def cycle(self, entity_id: str) -> tuple[str, ...]:
        """Groups that contain each other in a ring, if there is one in or below this group."""
        todo: list[tuple[str, ...]] = [(entity_id,)]
        seen = set()
        mild: tuple[str, ...] = ()
        while todo:
            way = todo.pop()
            for member in self[way[-1]].members if way[-1] not in seen else ():
                if member == way[-1] and domain_of(member) == "group":
                    # Calls get past this one, so any other ring comes first.
                    mild = (member,)
                    continue
                if member in way:
                    ring = way[way.index(member) :]
                    start = ring.index(min(ring))
                    return ring[start:] + ring[:start]
                todo.append((*way, member))
            seen.add(way[-1])
        return mild

    @_question
    def is_reshaped(self, entity_id: str) -> bool:
        """Whether its options or members can be others than it has now."""
        return entity_id in self._reshaped

    @_question
    def states(self, entity_id: str) -> tuple[str, ...] | None:
        """Every state it can have while available, if that is a closed set."""
        return self._states(entity_id, self._home.entities.get(entity_id, _UNKNOWN))

    def _states(self, entity_id: str, entity: Entity) -> tuple[str, ...] | None:
        if entity_id in self._reshaped:
            return None
        domain = domain_of(entity_id)
        if domain == "group":
            return self.group_states(entity_id)
        return CLOSED_STATES.get(domain) or entity.options

    @_question
    def group_states(self, entity_id: str) -> tuple[str, ...] | None:
        """A group's off and on state, if its members are of kinds for which that is known."""
        pairs = {GROUP_STATES.get(domain_of(leaf)) for leaf in self.leaves(entity_id)}
        if not pairs or None in pairs:
            return None
        return pairs.pop() if len(pairs) == 1 else ON_OFF

    @_question
    def leaves(self, entity_id: str) -> tuple[str, ...]:
        """The entity itself or, for a group, the members at any depth that are no groups."""
        if not self._home.entities.get(entity_id, _UNKNOWN).members:
            return (entity_id,)
        reached = closure([entity_id], lambda each: self[each].members)
        return tuple(sorted(each for each in reached if not self[each].members))

    @_question
    def registered(self, registry_id: str) -> str | None:
        """The entity id behind an id of the entity registry."""
        return self._home.registry_ids.get(registry_id)

    @_question
    def of_domain(self, domain: str) -> list[str]:
        """What `entity_id: all` reaches."""
        return sorted(entity_id for entity_id in self._home.entities if domain_of(entity_id) == domain)

    @_question
    def reached(self, key: str, item: str, primary_only: bool) -> list[str] | None:
        """The entities of an area, floor, label or device. None if there is no such thing."""
        if (primary := self._home.targets.get((key, item))) is None:
            return None
        return sorted(primary) + ([] if primary_only else sorted(self._home.secondary.get((key, item), ())))

    @_question
    def listed(self, function: str, item: str) -> list[str] | None:
        """What a template function such as `area_entities` gives. None if there is no such thing."""
        found = self._home.listed.get((function, item))
        return None if found is None else list(found)

    @_question
    def scene(self, entity_id: str) -> Mapping[str, Config] | None:
        """What a scene sets, if it tells."""
        return self._home.scenes.get(entity_id)

    @_question
    def meaning(self, role: str, kind: str) -> PurposeSpec | None:
        """Of a purpose-specific trigger or condition type."""
        return (self._home.triggers if role == "trigger" else self._home.conditions).get(kind)

    @_question
    def temperature_unit(self) -> str | None:
        """Of temperatures in attributes."""
        return self._home.temperature_unit

    @_question
    def daylight(self) -> Daylight:
        """When the sun can rise and set."""
        return daylight_at(self._home.site) if self._home.site else USUAL

    @_question
    def routine(self, entity_id: str) -> Routine | None:
        """An automation or script."""
        return self._routines.get(entity_id)

    @_question
    def script(self, action: str) -> Routine | None:
        """By the name of its action, which stays when its entity is renamed."""
        return self._scripts.get(action)

    @cached_property
    def _routines(self) -> dict[str, Routine]:
        return {routine.entity_id: routine for routine in (*self._home.automations, *self._home.scripts)}

    @cached_property
    def _made(self) -> list[str]:
        return [pattern for routine in self._routines.values() for pattern in made_by(routine.config)]

    @cached_property
    def _scripts(self) -> dict[str, Routine]:
        return {f"script.{script.config_id}": script for script in self._home.scripts}

    def _is_made(self, entity_id: str) -> bool:
        return domain_of(entity_id) in MADE_DOMAINS and any(
            fnmatchcase(entity_id, each) for each in self._made
        )

    def entity_ids(self, value: Any) -> list[str]:
        """Read a list or comma-separated text of entity ids and registry ids."""
        if isinstance(value, str) and valid_entity_id(value):
            return [value]
        items = value.split(",") if isinstance(value, str) else as_list(value)
        names = [str(item).strip().lower() for item in items]
        return [found for name in names if (found := name if "." in name else self.registered(name))]

    def select(
        self, target: Mapping[str, Any], *, primary_only: bool = True, expand: bool = True
    ) -> list[str]:
        """The entities of any domain that a target names. `expand` opens the groups that actions open."""
        found = self.entity_ids(target.get("entity_id"))
        if expand:
            found = self._opened(found)
        for key in TARGET_KEYS[1:]:
            if key in target:
                for item in map(str, as_list(target[key])):
                    found += self.reached(key, item, primary_only) or ()
        if isinstance(exclude := target.get("exclude"), Mapping):
            excluded = set(self.select(exclude, primary_only=False, expand=expand))
            return [entity_id for entity_id in dict.fromkeys(found) if entity_id not in excluded]
        return list(dict.fromkeys(found))

    def _opened(self, entity_ids: Iterable[str]) -> list[str]:
        """Other groups stay whole here: they pass commands on by themselves, past any `exclude`."""

        def members(entity_id: str) -> tuple[str, ...]:
            return self[entity_id].members if entity_id.startswith(("group.", "lock.")) else ()

        return [each for each in closure(entity_ids, members) if not members(each)]
