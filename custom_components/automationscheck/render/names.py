"""Looks up the display names of entities, areas and devices, and the links to their editors."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter
from urllib.parse import quote

from homeassistant.util import slugify

from ..engine.domains.states import domain_of
from ..engine.model.catalog import Catalog
from ..engine.model.home import Home, Routine
from ..engine.model.messages import NamedTarget
from .rich_text import Span, Spans, one_line

_wording = attrgetter("names", "terms", "temperature_unit")
_EDITED = ("automation", "scene", "script")
_PAGES = {"area_id": "/config/areas/area/", "device_id": "/config/devices/device/"}


class DisplayNames:
    """Looks up display names and links in one home."""

    def __init__(self, home: Home) -> None:
        self.home, self.catalog = home, Catalog(home)
        self._shown: dict[NamedTarget, Spans] = {}
        self._dropped = {each.entity_id: each for skip in home.inventory.dropped if (each := skip.dropped)}

    def is_like(self, other: DisplayNames) -> bool:
        """Whether both name everything the same. Automations may have been added or removed in between."""
        mine, theirs = self.home, other.home
        if _wording(mine) != _wording(theirs) or self._with_secret_id != other._with_secret_id:
            return False
        if mine.entities == theirs.entities:
            return True
        changed = mine.entities.keys() ^ theirs.entities.keys()
        blank = dict.fromkeys(changed)
        ambiguous = {(kind, name) for kind, name in self._ambiguous if kind == "automation"}
        return (
            all(domain_of(each) == "automation" for each in changed)
            and {**mine.entities, **blank} == {**theirs.entities, **blank}
            and other._ambiguous_among("automation.") == ambiguous
        )

    def prepare(self, alike: DisplayNames) -> None:
        """Find the ambiguous names now, not on first use. They come from `alike`, whose names are equal."""
        self._ambiguous = alike._ambiguous

    def name(self, named: NamedTarget) -> str | None:
        """Return the display name of an entity, area, device, floor or label, or None if it has none."""
        if named.key != "entity_id":
            return self.home.names.get((named.key, named.id))
        routine = self.catalog.routine(named.id) or self._dropped.get(named.id)
        return (routine.name if routine else str(self.catalog[named.id].name or "")).strip() or None

    def shown(self, named: NamedTarget) -> Spans:
        """Return the linked display name, followed by the id if something of its kind has the same name."""
        if named not in self._shown:
            name = self.name(named)
            spans = self._shown[named] = [Span(one_line(name or named.id), self.link(named))]
            if name and self._name_key(named) in self._ambiguous:
                spans.append(Span(f" ({named.id})"))
        return self._shown[named]

    def raw(self, named: NamedTarget) -> str:
        """Return "Name (id)", or only the id if the name adds nothing to it."""
        name, object_id = self.name(named), named.id.partition(".")[2]
        same = not name or name.lower().replace(" ", "_") == object_id or slugify(name) == object_id
        return named.id if same else one_line(f"{name} ({named.id})")

    @cached_property
    def _ambiguous(self) -> set[tuple[str, str]]:
        return self._ambiguous_among("") | _repeated(
            (key, _folded(name)) for (key, _), name in self.home.names.items()
        )

    def _ambiguous_among(self, prefix: str) -> set[tuple[str, str]]:
        """Return the kinds and names that are shared among the entities whose ids have this prefix."""
        home, routines = self.home, (*self.home.automations, *self.home.scripts)
        names = {key: entity.name for key, entity in home.entities.items() if key.startswith(prefix)}
        names |= {each.entity_id: each.name for each in routines if each.entity_id.startswith(prefix)}
        return _repeated((_kind(entity_id), _folded(name)) for entity_id, name in names.items() if name)

    def _name_key(self, named: NamedTarget) -> tuple[str, str]:
        return _kind(named.id) if named.key == "entity_id" else named.key, _folded(self.name(named))

    @cached_property
    def _with_secret_id(self) -> set[str | None]:
        """The entity ids of the automations whose own id is a secret, whether they are loaded or not."""
        routines = {each.entity_id for each in self.home.automations if each.secret_id}
        return routines | {skip.entity_id for skip in self.home.skipped if skip.secret_id}

    def link(self, named: NamedTarget) -> str | None:
        """Return the URL of the editor or page of an automation, script, scene, area or device, if any."""
        if named.key != "entity_id":
            return _PAGES[named.key] + quote(named.id, safe="") if named.key in _PAGES else None
        if (domain := domain_of(named.id)) not in _EDITED:
            return None
        routine = self.catalog.routine(named.id)
        key = routine.config_id if routine else self.catalog[named.id].editor_id
        if key is not None and named.id not in self._with_secret_id:
            return f"/config/{domain}/edit/{quote(key, safe='')}"
        # Without an id that can be shown, an automation can be shown but not edited.
        shown = domain == "automation" and (routine or self.catalog.knows(named.id))
        return f"/config/automation/show/{named.id}" if shown else None


def trace_link(routine: Routine, run_id: str) -> str | None:
    """Return the URL of one run's trace, or None if it would give a secret id away."""
    if routine.secret_id:
        return None
    domain, key = domain_of(routine.entity_id), quote(routine.config_id or "", safe="")
    return f"/config/{domain}/trace/{key}?run_id={quote(run_id, safe='')}"


def _repeated[T](items: Iterable[T]) -> set[T]:
    return {item for item, count in Counter(items).items() if count > 1}


def _kind(entity_id: str) -> str:
    """Return "automation", "script", "scene" or "entity". Names are ambiguous only within one kind."""
    return domain if (domain := domain_of(entity_id)) in _EDITED else "entity"


def _folded(name: object) -> str:
    return " ".join(str(name).casefold().split())
