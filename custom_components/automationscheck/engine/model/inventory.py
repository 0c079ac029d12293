"""Records which entities, actions and areas exist, and whether each list is known to be complete."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
import json
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from homeassistant.helpers.template import RESULT_WRAPPERS, ResultWrapper

from .messages import Text

if TYPE_CHECKING:
    from .home import Skipped

ACTION = "action"
"""The kind that stands for actions, where other kinds are target keys such as `entity_id`."""
EVERYTHING = "*"
_PRINTED = "<printed>"


class SchemaRequest(NamedTuple):
    """An action call to validate against the action's schema."""

    action: str
    data: tuple[tuple[str, str], ...]
    """Each data or target field with its value from `encode_value`, or "" if only a run can know it."""


def encode_value(value: Any) -> str:
    """Write a field's value as JSON, and mark each list or mapping in it that a template printed."""
    return json.dumps(_marked(value))


def decode_value(encoded: str) -> Any:
    """Read the result of `encode_value` back into what the action would be given."""
    return json.loads(encoded, object_hook=_unmarked)


def _marked(value: Any) -> Any:
    if isinstance(value, ResultWrapper):
        return {_PRINTED: _marked(dict(value) if isinstance(value, dict) else list(cast(Any, value)))}
    if isinstance(value, dict):
        return {key: _marked(item) for key, item in value.items()}
    return list(map(_marked, value)) if isinstance(value, list | tuple) else value


def _unmarked(mapping: dict[str, Any]) -> Any:
    if (value := mapping.get(_PRINTED)) is None:
        return mapping
    return RESULT_WRAPPERS[type(value)](value, render_result=str(value))


class SchemaError(NamedTuple):
    """The reason why a schema rejects a call, whatever its unknown values turn out to be."""

    cause: Literal["extra", "missing", "value", "whole"]
    key: str | None
    """The field at fault. None if the cause is the `whole`."""
    complaint: str
    """Home Assistant's own error message."""
    expected: Text | None = None
    """What the schema expects, in plain words, if the error is a common one."""


type SchemaValidator = Callable[[Sequence[SchemaRequest], Callable[[], None]], Sequence[SchemaError | None]]
"""A blocking function that validates calls. It calls its second argument often, which raises to stop it."""


class ActionInfo(NamedTuple):
    """What is known of a registered action: its domain, required features, response and fields."""

    domain: str | None = None
    """The domain of the entities that the action affects, if it skips all others."""
    features: tuple[int, ...] = ()
    """The feature masks that the action accepts. An entity must have all the bits of one of them."""
    response: Literal["none", "optional", "only"] = "optional"
    fields: tuple[str, ...] = ()
    """The action's known field names, for suggestions. It may accept others too."""


class FormerDevice(NamedTuple):
    """The device that a removed entity belonged to, and the entity's device class."""

    id: str
    name: str
    device_class: str | None


class UsedInputs(NamedTuple):
    """The inputs that a routine gives its blueprint, and where the blueprint uses them."""

    given: Mapping[str, Any]
    declared: frozenset[str]
    uses: Mapping[str, tuple[tuple[str | int, ...], ...]]
    """For each input, the keys that lead to each `!input` of it in the blueprint."""
    words: frozenset[str]
    """All words that occur in the blueprint's templates."""
    foreign: bool
    """Whether the blueprint has a `source_url`, which means that its user is not the one to fix it."""
    hidden: frozenset[str] = frozenset()
    """The given inputs that the blueprint passes over, because of another input that was not set."""
    texts: frozenset[str] = frozenset()
    """All texts and keys in the blueprint and its defaults."""
    instance: Mapping[str, Any] | None = None
    """The user's `use_blueprint` configuration, if only that can hold a `!secret` or `!env_var` value."""

    def is_given(self, path: str) -> bool:
        """Whether a path leads into a step, condition or trigger that the user gave as an input."""
        return f"{path}/".startswith(self.given_places())

    def given_places(self) -> tuple[str, ...]:
        """Return the path prefixes of the steps, conditions and triggers that the user gave as inputs."""
        return tuple({_path(keys) for name in self.given for keys in self.uses.get(name, ())})


@lru_cache(maxsize=1024)
def _path(keys: tuple[str | int, ...]) -> str:
    first, *rest = map(str, keys)
    return "/".join((f"{first}s" if first in ("action", "condition", "trigger") else first, *rest, ""))


@dataclass(frozen=True, slots=True)
class Inventory:
    """What exists in a home, and how completely that is known. An empty one reports nothing as missing."""

    complete: frozenset[str] = frozenset()
    """The kinds (`ACTION` or target keys) whose whole list is known."""
    complete_domains: frozenset[tuple[str, str]] = frozenset()
    """The kinds whose list is complete for one domain only, such as `("action", "light")`."""
    things: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The ids of all devices, areas, floors and labels, by the key of a target."""
    called: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The names and aliases of areas, floors and labels, normalised as the registries do it."""
    actions: Mapping[str, ActionInfo] = field(default_factory=dict)
    disabled: frozenset[str] = frozenset()
    """The entities that are disabled in the registry."""
    deleted: frozenset[str] = frozenset()
    """The entities that the registry lists as deleted, which counts where the whole list is not known."""
    former_ids: Mapping[str, str] = field(default_factory=dict)
    """The entity id of each registry id that was deleted. Device triggers name entities by those."""
    former_devices: Mapping[str, FormerDevice] = field(default_factory=dict)
    """The device that each removed entity belonged to."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The present id of each entity whose id was changed."""
    awaited: frozenset[str] = frozenset()
    """The entity ids, action names, domains or `EVERYTHING` that may only be absent for now."""
    long_gone: frozenset[str] = frozenset()
    """The entity ids and action names that were missing before the grace period, and stay missing."""
    reported_by_spook: frozenset[tuple[str, str]] = frozenset()
    """The missing names that Spook already reports, each after the entity id of its routine."""
    template_names: frozenset[str] = frozenset()
    """The globals that integrations have added to templates."""
    dropped: tuple[Skipped, ...] = ()
    """The routines that Home Assistant drops without raising a repair. Each has `Skipped.dropped` set."""
    judge: SchemaValidator | None = field(default=None, compare=False)
