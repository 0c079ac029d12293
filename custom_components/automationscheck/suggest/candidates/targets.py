"""What a phrase can name: entities, notifiers, and all lights or blinds of a room."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import and_
from typing import Any

from homeassistant.const import ATTR_RESTORED, EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers import area_registry as ar, entity_registry as er, floor_registry as fr

from ...load.pacing import paced
from ...render.rich_text import shorten
from ..parse import vocabulary
from ..parse.phrases import FILLER, Words, concept, tokens, words

_MAX_NAME = 60
_GROUPED_DOMAINS = ("fan", "light")
_GROUPED_COVERS = ("blind", "curtain", "shade", "shutter")
# The first two are not notifiers of their own; the last is offered under its own integration.
_NOT_NOTIFIERS = ("notify", "send_message", "persistent_notification")


@dataclass(frozen=True)
class AreaOrFloor:
    """An area or a floor."""

    key: str
    id: str
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Target:
    """Its words are worked out on first use, which is off the event loop."""

    id: str
    domain: str
    names: tuple[str, ...]
    """Its name, then its aliases."""
    target: Mapping[str, Any] | None = None
    """None for a notifier that is an action of its own."""
    places: tuple[AreaOrFloor, ...] = ()
    attributes: Mapping[str, Any] = field(default_factory=dict)
    is_group: bool = False
    is_other: bool = False
    """A person who is known not to be the one asking."""

    @property
    def device_class(self) -> str | None:
        """Such as `door`."""
        return self.attributes.get("device_class")

    @cached_property
    def label(self) -> str:
        """Its name, and its room unless the name tells it."""
        name = shorten(" ".join(self.names[0].split()), _MAX_NAME)
        if self.places and not words(room := self.places[0].names[0]) <= words(name):
            return f"{name} ({shorten(room, _MAX_NAME)})"
        return name

    @property
    def area_id(self) -> str | None:
        """Its room, or the room that it is a group of."""
        return self.places[0].id if self.places else (self.target or {}).get("area_id")

    @cached_property
    def tells(self) -> str | None:
        """The key of `vocabulary.TELLS` that its name says it is on for."""
        if self.domain not in ("binary_sensor", "input_boolean"):
            return None
        names = {words(name) - FILLER for name in self.names}
        return next((key for key, ways in vocabulary.TELLS.items() if names & set(map(words, ways))), None)

    @cached_property
    def kinds(self) -> Words:
        """The words for what it is."""
        if self.is_other:
            return frozenset()
        if self.tells:
            return words(self.tells)
        if self.id.startswith("notify.mobile_app"):
            return words("notify phone")
        general = vocabulary.KINDS.get(self.domain, self.domain)
        if not self.device_class:
            return words(general)
        special = vocabulary.KINDS.get(self.device_class, self.device_class)
        # A garage door is no blind, and a television plays no "music".
        return words(special if self.domain in ("cover", "media_player") else f"{general} {special}")

    @cached_property
    def heads(self) -> Words:
        """A phrase must hold one of these: "the TV" is not the "TV backlight"."""
        if self.device_class == "garage":
            return words("garage")  # "Open the door" must not open it.
        named = (
            [c for c in map(concept, tokens(name)) if c not in FILLER and not c.isdigit()]
            for name in self.names
        )
        return self.kinds.union(*(name[-1:] for name in named))

    @cached_property
    def words(self) -> Words:
        """All that can be said of it."""
        return self.kinds | words(
            " ".join((*self.names, *(name for place in self.places for name in place.names)))
        )

    def exactness(self, written: Words) -> float:
        """The length of its longest name that is written out in full.

        A name such as "Lamp" fits every lamp, so it does not count. An entity beats a group made up here.
        """
        names = (set(tokens(name)) for name in self.names if not words(name) <= self.kinds)
        longest = max((len(name) for name in names if name <= written), default=0)
        return max(longest - 0.5 * self.is_group, 0)


async def async_things(hass: HomeAssistant, user_id: str | None = None) -> list[Target]:
    """The entities and notifiers, less hidden and configuration entities. `user_id` tells who "I" is."""
    users = {state.entity_id: state.attributes.get("user_id") for state in hass.states.async_all("person")}
    others = {
        person
        for person, user in users.items()
        if user_id and user != user_id and (user or user_id in users.values())
    }
    registry = er.async_get(hass)
    floors = {
        floor.floor_id: (AreaOrFloor("floor_id", floor.floor_id, (floor.name, *sorted(floor.aliases))),)
        for floor in fr.async_get(hass).async_list_floors()
    }
    places = {
        area.id: (
            AreaOrFloor("area_id", area.id, (area.name, *sorted(area.aliases))),
            *floors.get(area.floor_id or "", ()),
        )
        for area in ar.async_get(hass).async_list_areas()
    }
    things = []
    async for state in paced(hass.states.async_all()):
        names, where = [state.name], None
        if entry := registry.async_get(state.entity_id):
            if (
                entry.hidden
                or entry.entity_category is EntityCategory.CONFIG
                or ATTR_RESTORED in state.attributes
            ):
                continue
            names += (alias for alias in entry.aliases if isinstance(alias, str))
            where = er.async_get_effective_area_id(hass, entry)
        target = {"entity_id": state.entity_id}
        things.append(
            Target(
                state.entity_id,
                state.domain,
                tuple(names),
                target,
                places.get(where or "", ()),
                state.attributes,
                is_other=state.entity_id in others,
            )
        )
    for name in hass.services.async_services_for_domain("notify"):
        if name not in _NOT_NOTIFIERS:
            things.append(
                Target(f"notify.{name}", "notify", (name.removeprefix("mobile_app_").replace("_", " "),))
            )
    return things


def groups(things: list[Target]) -> Iterator[Target]:
    """The lights, fans or blinds of an area, of a floor and of the whole home."""
    found: dict[tuple[str, AreaOrFloor | None], list[Target]] = defaultdict(list)
    for thing in things:
        if thing.domain in _GROUPED_DOMAINS or (
            thing.domain == "cover" and thing.device_class in _GROUPED_COVERS
        ):
            kind = str(thing.device_class) if thing.domain == "cover" else thing.domain
            for place in (*thing.places, None):
                found[kind, place].append(thing)
    for (kind, place), members in found.items():
        if len(members) < 2:
            continue
        domain = members[0].domain
        target: dict[str, Any] = {place.key: place.id} if place else {"entity_id": "all"}
        if domain == "cover":  # The area could hold a garage door as well.
            target = {"entity_id": sorted(member.id for member in members)}
        attributes = {
            "device_class": kind if domain == "cover" else None,
            "supported_features": reduce(and_, (m.attributes.get("supported_features", 0) for m in members)),
            "supported_color_modes": {
                mode for member in members for mode in member.attributes.get("supported_color_modes") or ()
            },
        }
        names: tuple[str, ...] = (f"All {kind}s", f"every {kind}")
        if place:
            names = tuple(f"{start}{name} {kind}s" for start in ("All ", "") for name in place.names)
        group_id = f"{place.key}.{place.id}.{kind}" if place else f"all.{kind}"
        yield Target(group_id, domain, names, target, (), attributes, is_group=True)
