"""A home as plain data: all that the engine is told."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, NamedTuple

from jinja2 import nodes

from ..config.nodes import Config
from .daylight import HomeLocation
from .inventory import Inventory, UsedInputs
from .messages import Text
from .switch_as_x import SourceSwitch


@dataclass(frozen=True, slots=True, eq=False, weakref_slot=True)
class Source:
    """A piece of configuration in which a finding can be located: an automation, a scene, a group."""

    entity_id: str
    name: str
    config_id: str | None
    """The `id` of an automation or a scene, or the key of a script."""
    config: Config
    """The configuration as the user wrote it, in old or new spelling, with any blueprint filled in."""

    @property
    def kind(self) -> str:
        """What it is, such as `automation` or `scene`. The public `locations` have this as a key."""
        return self.entity_id.partition(".")[0]

    @property
    def key(self) -> str:
        """A name for it that stays the same when it is renamed."""
        return self.entity_id if self.config_id is None else f"{self.kind}:{self.config_id}"


@dataclass(frozen=True, slots=True, eq=False)
class Routine(Source):
    """An automation or a script that Home Assistant accepts."""

    enabled: bool = True
    blueprint: str | None = None
    inputs: UsedInputs | None = None
    secret_id: bool = False
    """Whether its id comes from `!secret` or `!env_var`."""

    def is_like(self, other: Routine) -> bool:
        """A reload keeps the configuration object of whatever it finds unchanged."""
        return (
            self.config is other.config
            and (self.name, self.config_id, self.enabled) == (other.name, other.config_id, other.enabled)
            and (self.blueprint, self.inputs) == (other.blueprint, other.inputs)
        )

    @property
    def is_script(self) -> bool:
        """Otherwise it is an automation."""
        return self.entity_id.startswith("script.")

    @property
    def drops_runs(self) -> bool:
        """Whether it throws a second run away, and its author has not said that this is meant."""
        silent = str(self.config.get("max_exceeded")).lower() == "silent"
        return self.config.get("mode", "single") == "single" and not silent

    @property
    def stored_key(self) -> str:
        """Its key as our files hold it, which is a hash if the id is a secret."""
        return f"automation:{sha256(self.key.encode()).hexdigest()[:16]}" if self.secret_id else self.key


@dataclass(frozen=True, slots=True)
class Skipped:
    """An automation or script that was not checked."""

    name: str
    reason: Text
    entity_id: str | None = None
    config: Config | None = field(default=None, compare=False)
    """What the reason may quote."""
    dropped: Routine | None = field(default=None, compare=False)
    """The automation or script, if it is certain that Home Assistant drops it and raises no repair."""
    kept: str | None = None
    """The entity id of the automation that has its id, if that is the cause."""
    stops_loading: bool = False
    """Whether the cause keeps Home Assistant from loading the whole configuration."""


LISTING_FUNCTIONS = {
    "area_entities": "area_id",
    "device_entities": "device_id",
    "floor_entities": "floor_id",
    "label_entities": "label_id",
}
"""The template functions that list entities, and the kind of thing that each is given."""


class Entity(NamedTuple):
    """What holds for an entity whatever its current state."""

    name: str | None = None
    options: tuple[str, ...] | None = None
    """The states of a select or an enum sensor."""
    device_class: str | None = None
    unit: str | None = None
    members: tuple[str, ...] = ()
    needs_all: bool = False
    """A group that is on only while all its members are."""
    template: str | None = None
    """The state template of a template entity that follows it without delay."""
    bounded: bool = False
    """A counter that stops at a minimum or maximum."""
    translation: tuple[str, str] | None = None
    """The integration that words its states, and its key there."""
    editor_id: str | None = None
    """Of an automation, script or scene that has an editor."""
    date_and_time: bool = False
    """A helper that holds both, so that either can be set alone."""
    stand_in: SourceSwitch | None = None
    """Of a light, cover or the like that is made from a switch."""
    workdays: tuple[int, ...] | None = None
    """The days of the week on which a workday sensor can be on. Monday is 0."""
    features: int | None = None
    """Its `supported_features`, if they are known and do not come and go with its state."""
    capabilities: Mapping[str, Any] | None = None
    """See `CAPABILITIES`."""
    numeric: bool = False
    """A sensor whose state Home Assistant requires to be a number."""
    duration: str | None = None
    """Of a timer."""
    password: bool = False
    """A text that the interface hides."""
    exists: bool = True


@dataclass(frozen=True, slots=True)
class DomainSpec:
    """What a purpose-specific trigger or condition looks at in one domain."""

    attribute: str | None = None
    device_classes: frozenset[str | None] | None = None
    states: frozenset[object] | None = None
    from_states: frozenset[object] | None = None
    scale: float = 1
    """Thresholds are given in the attribute's value times this."""
    readable: bool = True


@dataclass(frozen=True, slots=True)
class PurposeSpec:
    """A purpose-specific trigger or condition type, such as `light.turned_on`."""

    kind: str
    """`states`, `option` (the user names the states), `change`, `leaves`, `number` or `crossing`."""
    domains: Mapping[str, DomainSpec]
    primary_only: bool = True
    convert: Callable[[float, str | None, str | None], float] | None = None
    option: str | None = None
    """The option in which the user names the states."""
    fixed: Mapping[str, object] = field(default_factory=dict)
    """The defaults of options for which alone the meaning holds."""
    needs_value: bool = False
    """Whether it passes over an entity that lacks the attribute."""
    needs_feature: bool = False
    """Whether it passes over an entity that lacks some feature."""

    def covers(self, options: Config) -> bool:
        """Whether it holds for a use with these options."""
        return all(options.get(key, value) == value for key, value in self.fixed.items())


@dataclass(frozen=True, slots=True)
class Home:
    """Everything that one check reads."""

    automations: tuple[Routine, ...] = ()
    scripts: tuple[Routine, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    scenes: Mapping[str, Mapping[str, Config]] = field(default_factory=dict)
    """Scene, then entity, then its `state` and attributes."""
    entities: Mapping[str, Entity] = field(default_factory=dict)
    registry_ids: Mapping[str, str] = field(default_factory=dict)
    """The entity id of each entity registry id."""
    targets: Mapping[tuple[str, str], Collection[str]] = field(default_factory=dict)
    """What an action reaches through, say, `("area_id", "hall")`."""
    listed: Mapping[tuple[str, str], Sequence[str]] = field(default_factory=dict)
    """What each of `LISTING_FUNCTIONS` gives for an id or name. Its rules are not those of a target."""
    secondary: Mapping[tuple[str, str], Collection[str]] = field(default_factory=dict)
    """The configuration and diagnostic entities that `targets` leaves out."""
    triggers: Mapping[str, PurposeSpec] = field(default_factory=dict)
    conditions: Mapping[str, PurposeSpec] = field(default_factory=dict)
    names: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """Of the areas, floors, labels and devices in `targets`."""
    terms: Mapping[str, str] = field(default_factory=dict)
    """Home Assistant's own words for states, attributes, triggers and conditions, by their keys there."""
    temperature_unit: str | None = None
    site: HomeLocation | None = None
    inventory: Inventory = field(default_factory=Inventory)
    parsed: Mapping[str, nodes.Template] = field(default_factory=dict)
    """The syntax trees of any templates that loading had to parse anyway."""
