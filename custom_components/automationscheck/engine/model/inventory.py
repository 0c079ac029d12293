"""What a home has, and how sure that is: the ground for every claim that something is missing."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
import json
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from homeassistant.helpers.template import RESULT_WRAPPERS, ResultWrapper

if TYPE_CHECKING:
    from .home import Skipped

ACTION = "action"
"""A kind of thing that can be missing, beside the keys of a target."""
EVERYTHING = "*"
_PRINTED = "<printed>"


class SchemaRequest(NamedTuple):
    """A call, for its action's schema to judge."""

    action: str
    data: tuple[tuple[str, str], ...]
    """Each field, the target's too, with its value from `encode_value`. Empty if only a run can tell."""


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
    """Why a schema refuses a request, whatever its unknown values turn out to be."""

    cause: Literal["extra", "missing", "value", "whole"]
    key: str | None
    """The field at fault. None if the cause is the `whole`."""
    complaint: str
    """Home Assistant's words."""


type SchemaValidator = Callable[[Sequence[SchemaRequest], Callable[[], None]], Sequence[SchemaError | None]]
"""Answers each request, and blocks until then. Its second argument, called often, raises to stop it."""


class ActionInfo(NamedTuple):
    """What is registered under an action's name."""

    domain: str | None = None
    """That of the entities which it acts on, if it passes over all others."""
    features: tuple[int, ...] = ()
    """An entity must have all the bits of one of these."""
    response: Literal["none", "optional", "only"] = "optional"
    fields: tuple[str, ...] = ()
    """For suggestions. It may take others."""


class UsedInputs(NamedTuple):
    """How an automation or script uses its blueprint."""

    given: Mapping[str, Any]
    declared: frozenset[str]
    uses: Mapping[str, tuple[tuple[str | int, ...], ...]]
    """For each input, the keys that lead to each `!input` of it in the blueprint."""
    words: frozenset[str]
    """All that stand in the blueprint's templates."""
    foreign: bool
    """Whether the blueprint has a `source_url`, so that its user cannot mend it."""

    def given_places(self) -> tuple[str, ...]:
        """How the path of each step, condition or trigger starts that was given for an input."""
        return tuple({_path(keys) for name in self.given for keys in self.uses.get(name, ())})


def _path(keys: tuple[str | int, ...]) -> str:
    first, *rest = map(str, keys)
    return "/".join((f"{first}s" if first in ("action", "condition", "trigger") else first, *rest, ""))


@dataclass(frozen=True, slots=True)
class Inventory:
    """The default claims nothing."""

    complete: frozenset[str] = frozenset()
    """Of `ACTION` and the keys of a target, those whose whole list is known."""
    complete_domains: frozenset[tuple[str, str]] = frozenset()
    """Such as `("action", "light")` or `("entity_id", "script")`, where only one domain's list is whole."""
    things: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The ids of all devices, areas, floors and labels, by the key of a target."""
    called: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The names and aliases of areas, floors and labels, normalised as the registries do it."""
    actions: Mapping[str, ActionInfo] = field(default_factory=dict)
    disabled: frozenset[str] = frozenset()
    """Entities that are disabled in the registry."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The present id of each entity whose id was changed."""
    awaited: frozenset[str] = frozenset()
    """Entity ids, action names, their domains or `EVERYTHING`: what may be absent only for now."""
    long_gone: frozenset[str] = frozenset()
    """Entity ids and action names that were found missing before the wait began. They stay so."""
    told_by_spook: frozenset[tuple[str, str]] = frozenset()
    """An automation's or script's entity id, and something missing that Spook reports for it."""
    template_names: frozenset[str] = frozenset()
    """The globals that integrations have added to templates."""
    dropped: tuple[Skipped, ...] = ()
    """What Home Assistant drops without a repair of its own. Each has its `dropped`."""
    judge: SchemaValidator | None = field(default=None, compare=False)
