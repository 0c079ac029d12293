"""Questions about a home's entities: their states, members and names, and what a target reaches."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from homeassistant.core import valid_entity_id
from homeassistant.util import slugify

from .home import Entity, Home

ON_OFF = ("off", "on")
_MOVING = ("closed", "open", "closing", "opening")
_CLOSED_STATES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(
        (
            "automation", "binary_sensor", "calendar", "fan", "humidifier", "input_boolean", "light",
            "remote", "schedule", "script", "siren", "switch", "update",
        ),
        ON_OFF,
    ),
    "alarm_control_panel": (
        "disarmed", "armed_away", "armed_home", "armed_night", "armed_vacation", "armed_custom_bypass",
        "arming", "disarming", "pending", "triggered",
    ),
    "climate": ("off", "heat", "cool", "heat_cool", "auto", "dry", "fan_only"),
    "cover": _MOVING,
    "lock": ("locked", "unlocked", "locking", "unlocking", "open", "opening", "jammed"),
    "media_player": ("off", "on", "idle", "playing", "paused", "standby", "buffering"),
    "sun": ("below_horizon", "above_horizon"),
    "timer": ("idle", "active", "paused"),
    "vacuum": ("docked", "cleaning", "idle", "paused", "returning", "error"),
    "valve": _MOVING,
}  # fmt: skip

# The off and on state of a group whose members are all of one kind.
_GROUP_STATES = {
    "cover": ("closed", "open"),
    "device_tracker": ("not_home", "home"),
    "lock": ("locked", "unlocked"),
    "person": ("not_home", "home"),
}
# Home Assistant itself holds these, so they change before the action returns.
_HELPERS = frozenset(
    {
        "automation", "counter", "input_boolean", "input_button", "input_datetime", "input_number",
        "input_select", "input_text", "scene", "script", "timer",
    }
)  # fmt: skip
TARGET_KEYS = ("entity_id", "device_id", "area_id", "floor_id", "label_id")
_UNKNOWN = Entity()


def domain_of(entity_id: str) -> str:
    """The part before the dot."""
    return entity_id.partition(".")[0]


def is_helper(entity_id: str) -> bool:
    """A helper changes at once; a device reports a moment after the run."""
    return domain_of(entity_id) in _HELPERS


def as_list(value: Any) -> list[Any]:
    """Home Assistant takes a single value for a list of one."""
    return (
        value
        if isinstance(value, list)
        else list(value)
        if isinstance(value, tuple)
        else []
        if value is None
        else [value]
    )


class Catalog:
    """Looks things up in a `Home`."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.reshaped: set[str] = set()
        """Selects and groups that an action gives other options or members."""
        self._leaves: dict[str, tuple[str, ...]] = {}
        self._labels: dict[str, str] = {}

    def __getitem__(self, entity_id: str) -> Entity:
        return self.home.entities.get(entity_id, _UNKNOWN)

    def label(self, entity_id: str) -> str:
        """The entity id, after the name if that adds anything."""
        if (label := self._labels.get(entity_id)) is None:
            name, object_id = self[entity_id].name, entity_id.partition(".")[2]
            same = (
                not name
                or str(name).lower().replace(" ", "_") == object_id
                or slugify(str(name)) == object_id
            )
            label = self._labels[entity_id] = entity_id if same else f"{name} ({entity_id})"
        return label

    def states(self, entity_id: str) -> tuple[str, ...] | None:
        """Every state it can have while available, if that is a closed set."""
        if entity_id in self.reshaped:
            return None
        domain = domain_of(entity_id)
        if domain == "group":
            return self.group_states(entity_id)
        return _CLOSED_STATES.get(domain) or self[entity_id].options

    def group_states(self, entity_id: str) -> tuple[str, str] | None:
        """A group's off and on state, if its members are of kinds whose rule is known."""
        pairs = {
            _GROUP_STATES.get(domain) or (ON_OFF if _CLOSED_STATES.get(domain) is ON_OFF else None)
            for domain in map(domain_of, self.leaves(entity_id))
        }
        return None if not pairs or None in pairs else pairs.pop() if len(pairs) == 1 else ON_OFF

    def leaves(self, entity_id: str) -> tuple[str, ...]:
        """The entity itself or, for a group, the members at any depth that are no groups."""
        if not self[entity_id].members:
            return (entity_id,)
        if (leaves := self._leaves.get(entity_id)) is None:
            seen, todo = {entity_id}, [entity_id]
            while todo:
                new = set(self[todo.pop()].members) - seen
                seen |= new
                todo += new
            leaves = self._leaves[entity_id] = tuple(sorted(e for e in seen if not self[e].members))
        return leaves

    def entity_ids(self, value: Any) -> list[str]:
        """Read a list or comma-separated text of entity ids and registry ids."""
        if isinstance(value, str) and valid_entity_id(value):
            return [value]
        items = value.split(",") if isinstance(value, str) else as_list(value)
        names = [str(item).strip().lower() for item in items]
        return [found for name in names if "." in (found := self.home.registry_ids.get(name, name))]

    def of_domain(self, domain: str) -> list[str]:
        """What `entity_id: all` reaches."""
        return self._by_domain.get(domain, [])

    @cached_property
    def _by_domain(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for entity_id in sorted(self.home.entities):
            found.setdefault(domain_of(entity_id), []).append(entity_id)
        return found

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
                    found += sorted(self.home.targets.get((key, item), ()))
                    if not primary_only:
                        found += sorted(self.home.secondary.get((key, item), ()))
        if isinstance(exclude := target.get("exclude"), Mapping):
            excluded = set(self.select(exclude, primary_only=False, expand=expand))
            return [entity_id for entity_id in dict.fromkeys(found) if entity_id not in excluded]
        return list(dict.fromkeys(found))

    def _opened(self, entity_ids: Iterable[str]) -> list[str]:
        """Other groups stay whole here: they pass commands on by themselves, past any `exclude`."""
        found: list[str] = []
        seen: set[str] = set()
        todo = list(entity_ids)[::-1]
        while todo:
            if (entity_id := todo.pop()) not in seen:
                seen.add(entity_id)
                if entity_id.startswith(("group.", "lock.")) and (members := self[entity_id].members):
                    todo += members[::-1]
                else:
                    found.append(entity_id)
        return found
