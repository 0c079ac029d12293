"""Collects the targets that a phrase can name: entities, notifiers, and all lights or blinds of a room."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import and_
from typing import Any

from homeassistant.const import ATTR_RESTORED, EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers import area_registry as ar, entity_registry as er, floor_registry as fr

from ...load.yield_to_event_loop import paced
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
    """An area or a floor, with its name and aliases."""

    key: str
    id: str
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Target:
    """An entity, notifier or group that a phrase can name. Its words are found lazily, off the event loop."""

    id: str
    domain: str
    names: tuple[str, ...]
    """The target's name, then its aliases."""
    action_target: Mapping[str, Any] | None = None
    """The `target` of an action call, or None for a notifier that is an action of its own."""
    places: tuple[AreaOrFloor, ...] = ()
    attributes: Mapping[str, Any] = field(default_factory=dict)
    is_group: bool = False
    is_other: bool = False
    """Whether the target is a person who is known not to be the user asking."""

    @property
    def device_class(self) -> str | None:
        """The entity's device class, such as `door`."""
        return self.attributes.get("device_class")

    @cached_property
    def label(self) -> str:
        """The target's name for display, with its area unless the name includes that."""
        name = shorten(" ".join(self.names[0].split()), _MAX_NAME)
        if self.places and not words(room := self.places[0].names[0]) <= words(name):
            return f"{name} ({shorten(room, _MAX_NAME)})"
        return name

    @property
    def area_id(self) -> str | None:
        """The id of the target's area, or of the area that it is a group of."""
        return self.places[0].id if self.places else (self.action_target or {}).get("area_id")

    @cached_property
    def indicates(self) -> str | None:
        """What the entity's name says that it is on for: "dark", "workday" or None."""
        if self.domain not in ("binary_sensor", "input_boolean"):
            return None
        names = {words(name) - FILLER for name in self.names}
        indicators = vocabulary.INDICATOR_NAMES.items()
        return next((key for key, ways in indicators if names & set(map(words, ways))), None)

    @cached_property
    def opens(self) -> bool:
        """Whether only the entity's name says that it is a door or window, which is on while it is open."""
        is_plain = self.domain in ("binary_sensor", "input_boolean") and not self.device_class
        return is_plain and not self.head_nouns.isdisjoint(words(vocabulary.OPENINGS))

    @cached_property
    def kinds(self) -> Words:
        """The generic words for this kind of target, such as "light" or "thermostat"."""
        if self.is_other:
            return frozenset()
        if self.indicates:
            return words(self.indicates)
        if self.id.startswith("notify.mobile_app"):
            return words("notify phone")
        general = vocabulary.KINDS.get(self.domain, self.domain)
        if not self.device_class:
            return words(general)
        special = vocabulary.KINDS.get(self.device_class, self.device_class)
        # A garage door is no blind, and a television plays no "music".
        return words(special if self.domain in ("cover", "media_player") else f"{general} {special}")

    @cached_property
    def head_nouns(self) -> Words:
        """The nouns of which one must be said to name the target: "the TV" is not the "TV backlight"."""
        if self.device_class == "garage":
            return words("garage")  # "Open the door" must not open it.
        concepts = (map(concept, tokens(name)) for name in self.names)
        named = ([word for word in name if word not in FILLER and not word.isdigit()] for name in concepts)
        return self.kinds.union(*(name[-1:] for name in named))

    @cached_property
    def words(self) -> Words:
        """All the words that can refer to the target: its kind, names, area and floor."""
        place_names = (name for place in self.places for name in place.names)
        return self.kinds | words(" ".join((*self.names, *place_names)))

    def exactness(self, written: Words) -> float:
        """Return the number of words in the target's longest name that the phrase has in full.

        A name such as "Lamp" fits every lamp, so it does not count. An entity beats a group made up here.
        """
        names = (set(tokens(name)) for name in self.names if not words(name) <= self.kinds)
        longest = max((len(name) for name in names if name <= written), default=0)
        return max(longest - 0.5 * self.is_group, 0)


async def async_targets(hass: HomeAssistant, user_id: str | None = None) -> list[Target]:
    """Return the entities and notifiers, less hidden and configuration ones. "I" means `user_id`."""
    users = {state.entity_id: state.attributes.get("user_id") for state in hass.states.async_all("person")}
    has_person = user_id in users.values()
    others = {each for each, user in users.items() if user_id and user != user_id and (user or has_person)}
    registry = er.async_get(hass)
    floors = {
        floor.floor_id: (AreaOrFloor("floor_id", floor.floor_id, (floor.name, *sorted(floor.aliases))),)
        for floor in fr.async_get(hass).async_list_floors()
    }
    places = {}
    for area in ar.async_get(hass).async_list_areas():
        room = AreaOrFloor("area_id", area.id, (area.name, *sorted(area.aliases)))
        places[area.id] = (room, *floors.get(area.floor_id or "", ()))
    targets = []
    async for state in paced(hass.states.async_all()):
        names, where = [state.name], None
        if entry := registry.async_get(state.entity_id):
            is_setting = entry.entity_category is EntityCategory.CONFIG
            if entry.hidden or is_setting or ATTR_RESTORED in state.attributes:
                continue
            names += (alias for alias in entry.aliases if isinstance(alias, str))
            where = er.async_get_effective_area_id(hass, entry)
        entity_id, located = state.entity_id, places.get(where or "", ())
        config, other = {"entity_id": entity_id}, entity_id in others
        targets.append(
            Target(entity_id, state.domain, tuple(names), config, located, state.attributes, is_other=other)
        )
    for action in hass.services.async_services_for_domain("notify"):
        if action not in _NOT_NOTIFIERS:
            name = action.removeprefix("mobile_app_").replace("_", " ")
            targets.append(Target(f"notify.{action}", "notify", (name,)))
    return targets


def groups(targets: list[Target]) -> Iterator[Target]:
    """Yield group targets for the lights, fans or blinds of each area, each floor and the whole home."""
    found: dict[tuple[str, AreaOrFloor | None], list[Target]] = defaultdict(list)
    for target in targets:
        is_blind = target.domain == "cover" and target.device_class in _GROUPED_COVERS
        if is_blind or target.domain in _GROUPED_DOMAINS:
            kind = str(target.device_class) if is_blind else target.domain
            for place in (*target.places, None):
                found[kind, place].append(target)
    for (kind, place), members in found.items():
        if len(members) < 2:
            continue
        domain = members[0].domain
        action_target: dict[str, Any] = {place.key: place.id} if place else {"entity_id": "all"}
        if domain == "cover":  # The area could hold a garage door as well.
            action_target = {"entity_id": sorted(member.id for member in members)}
        modes = {mode for member in members for mode in member.attributes.get("supported_color_modes") or ()}
        attributes = {
            "device_class": kind if domain == "cover" else None,
            "supported_features": reduce(and_, (m.attributes.get("supported_features", 0) for m in members)),
            "supported_color_modes": modes,
        }
        names: tuple[str, ...] = (f"All {kind}s", f"every {kind}")
        if place:
            names = tuple(f"{start}{name} {kind}s" for start in ("All ", "") for name in place.names)
        group_id = f"{place.key}.{place.id}.{kind}" if place else f"all.{kind}"
        yield Target(group_id, domain, names, action_target, (), attributes, is_group=True)
