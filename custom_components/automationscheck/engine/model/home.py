"""Defines the engine's input: a home's automations, scripts and entities as plain data."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from jinja2 import nodes

from ..config.tree_nodes import Config
from .daylight import HomeLocation
from .inventory import Inventory, UsedInputs
from .messages import Text
from .switch_as_x import SourceSwitch

_settings = attrgetter("name", "config_id", "enabled", "blueprint", "inputs", "secret_id")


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
        """The source's domain, such as `automation` or `scene`. The public `locations` use it as a key."""
        return self.entity_id.partition(".")[0]

    @property
    def key(self) -> str:
        """An identifier for the source that survives a rename, if the source has a `config_id`."""
        return self.entity_id if self.config_id is None else f"{self.kind}:{self.config_id}"


@dataclass(frozen=True, slots=True, eq=False)
class Routine(Source):
    """An automation or a script that Home Assistant accepts."""

    enabled: bool = True
    blueprint: str | None = None
    inputs: UsedInputs | None = None
    secret_id: bool = False
    """Whether the automation's id comes from `!secret` or `!env_var`."""

    def is_like(self, other: Routine) -> bool:
        """Whether two routines are the same. A reload keeps the very `config` object of an unchanged one."""
        return self.config is other.config and _settings(self) == _settings(other)

    @property
    def is_script(self) -> bool:
        """Whether the routine is a script, as opposed to an automation."""
        return self.entity_id.startswith("script.")

    @property
    def drops_runs(self) -> bool:
        """Whether the routine is in mode `single` without `max_exceeded: silent`, so drops are unintended."""
        silent = str(self.config.get("max_exceeded")).lower() == "silent"
        return self.config.get("mode", "single") == "single" and not silent

    @property
    def stored_key(self) -> str:
        """The routine's key as it is written to storage, which is a hash if its id is a secret."""
        return f"automation:{sha256(self.key.encode()).hexdigest()[:16]}" if self.secret_id else self.key


@dataclass(frozen=True, slots=True, eq=False)
class TemplateActions(Routine):
    """The steps that a template entity runs for one command, such as `turn_on`. They are read as a script."""

    @property
    def kind(self) -> str:
        return "template"

    @property
    def is_script(self) -> bool:
        return True


type SourceKind = Literal["scene", "group", "helper", "template", "person", "dashboard", "energy", "rule"]
type Storage = Literal["yaml", "entry", "people", "dashboards", "energy", "rules"]


@dataclass(frozen=True, slots=True, eq=False)
class OtherSource(Source):
    """Configuration other than an automation or script that names entities. `entity_id` may be empty."""

    role: SourceKind = "helper"
    storage: Storage = "yaml"
    """Where Home Assistant keeps the source. Outside YAML, `config_id` is its key there."""
    url: str | None = None
    more_entities: tuple[str, ...] = ()
    """The other entities that it provides, such as the tariffs of a utility meter."""

    @property
    def kind(self) -> str:
        return self.role

    @property
    def key(self) -> str:
        return f"{self.role}:{self.entity_id or self.config_id}"

    @property
    def only_shows(self) -> bool:
        """Whether the source only displays entities, so that nothing stops working without them."""
        return self.role in ("dashboard", "energy")


@dataclass(frozen=True, slots=True)
class Skipped:
    """An automation or script that was not checked, or only in part, with the reason."""

    name: str
    reason: Text
    entity_id: str | None = None
    config: Config | None = field(default=None, compare=False)
    """The configuration that the reason may quote."""
    dropped: Routine | None = field(default=None, compare=False)
    """The automation or script, if it is certain that Home Assistant drops it and raises no repair."""
    kept: str | None = None
    """The entity id of the automation that was loaded instead, if a duplicate id is the cause."""
    lost: Literal["all", "routine", "part"] = "routine"
    """What Home Assistant does not load: the whole configuration, the routine, or a part of a file."""
    secret_id: bool = False
    """Whether the automation's id is a secret, as for a `Routine`."""


LISTING_FUNCTIONS = {
    "area_entities": "area_id",
    "device_entities": "device_id",
    "floor_entities": "floor_id",
    "label_entities": "label_id",
}
"""The template functions that list entities, each with the target key of its argument."""


class Entity(NamedTuple):
    """The lasting properties of an entity, which do not depend on its current state."""

    name: str | None = None
    options: tuple[str, ...] | None = None
    """The possible states of a select or an enum sensor."""
    device_class: str | None = None
    unit: str | None = None
    members: tuple[str, ...] = ()
    needs_all: bool = False
    """Whether the entity is a group that is on only while all its members are."""
    template: str | None = None
    """The state template of a template entity that follows it without delay."""
    bounded: bool = False
    """Whether the entity is a counter that stops at a minimum or maximum."""
    translation: tuple[str, str] | None = None
    """The integration that translates the entity's states, and the entity's translation key there."""
    editor_id: str | None = None
    """The id under which Home Assistant's editor opens this automation, script or scene."""
    date_and_time: bool = False
    """Whether the entity is an `input_datetime` with both a date and a time, which can be set separately."""
    switch_as_x: SourceSwitch | None = None
    """The source switch, if the entity is a light, cover or the like that is made from a switch."""
    workdays: tuple[int, ...] | None = None
    """The days of the week on which a workday sensor can be on. Monday is 0."""
    features: int | None = None
    """The entity's `supported_features`, if they are known and do not change with its state."""
    capabilities: Mapping[str, Any] | None = None
    """The attributes that limit what the entity accepts. `CAPABILITIES` lists them by domain."""
    numeric: bool = False
    """Whether the entity is a sensor whose state Home Assistant requires to be a number."""
    duration: str | None = None
    """The default duration of a timer."""
    restores: bool = False
    """Whether the entity is a timer that goes on after a restart."""
    password: bool = False
    """Whether the entity is a text in password mode, which the interface hides."""
    attributes: frozenset[str] | None = None
    """Every attribute that the entity can have. It is known only for helpers and template sensors."""
    unusual: frozenset[str] = frozenset()
    """The `unusual_attributes` that the entity has, or may have once it is available."""
    actions: Mapping[str, TemplateActions] | None = None
    """The steps of a template entity, by their key in its configuration."""
    exists: bool = True


@dataclass(frozen=True, slots=True)
class DomainSpec:
    """What a purpose-specific trigger or condition looks at in one domain."""

    attribute: str | None = None
    device_classes: frozenset[str | None] | None = None
    states: frozenset[object] | None = None
    from_states: frozenset[object] | None = None
    scale: float = 1
    """The factor that converts the attribute's value to the unit in which thresholds are given."""
    readable: bool = True


@dataclass(frozen=True, slots=True)
class PurposeSpec:
    """Describes a purpose-specific trigger or condition type, such as `light.turned_on`."""

    kind: str
    """The kind of test: `states`, `option` (user-named states), `change`, `leaves`, `number`, `crossing`."""
    domains: Mapping[str, DomainSpec]
    primary_only: bool = True
    convert: Callable[[float, str | None, str | None], float] | None = None
    option: str | None = None
    """The option in which the user names the states."""
    fixed: Mapping[str, object] = field(default_factory=dict)
    """The options that must keep these default values for the specification to apply."""
    needs_value: bool = False
    """Whether the type skips an entity that lacks the attribute."""
    needs_feature: bool = False
    """Whether the type skips an entity that lacks some feature."""

    def covers(self, options: Config) -> bool:
        """Whether the specification applies to a trigger or condition with these options."""
        return all(options.get(key, value) == value for key, value in self.fixed.items())


@dataclass(frozen=True, slots=True)
class Home:
    """A snapshot of everything that a check reads: routines, scenes, entities and registries."""

    automations: tuple[Routine, ...] = ()
    scripts: tuple[Routine, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    sources: tuple[OtherSource, ...] = ()
    scenes: Mapping[str, Mapping[str, Config]] = field(default_factory=dict)
    """The `state` and attributes that each scene sets, by scene and then by entity."""
    entities: Mapping[str, Entity] = field(default_factory=dict)
    registry_ids: Mapping[str, str] = field(default_factory=dict)
    """The entity id of each entity registry id."""
    targets: Mapping[tuple[str, str], Collection[str]] = field(default_factory=dict)
    """The entities that an action reaches through each target, such as `("area_id", "hall")`."""
    listed: Mapping[tuple[str, str], Sequence[str]] = field(default_factory=dict)
    """The result of each of `LISTING_FUNCTIONS` for an id or name. It can differ from `targets`."""
    secondary: Mapping[tuple[str, str], Collection[str]] = field(default_factory=dict)
    """The configuration and diagnostic entities that `targets` leaves out."""
    triggers: Mapping[str, PurposeSpec] = field(default_factory=dict)
    conditions: Mapping[str, PurposeSpec] = field(default_factory=dict)
    names: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """The names of the areas, floors, labels and devices in `targets`."""
    terms: Mapping[str, str] = field(default_factory=dict)
    """Home Assistant's translations of states, attributes, triggers and conditions, by translation key."""
    temperature_unit: str | None = None
    site: HomeLocation | None = None
    inventory: Inventory = field(default_factory=Inventory)
    parsed: Mapping[str, nodes.Template] = field(default_factory=dict)
    """The syntax trees of any templates that loading had to parse anyway."""
