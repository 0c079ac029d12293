"""One run takes back what another has just set."""

from dataclasses import dataclass
import re

from homeassistant.const import ATTR_DEVICE_CLASS, ATTR_UNIT_OF_MEASUREMENT
from homeassistant.helpers import entity_registry as er

from ...engine.domains.states import domain_of, is_helper
from ...engine.observations.model import FLAPS, Observation
from ...load.live.traces import async_trace
from ..check_result import entity_in
from ..context import MonitorContext
from ..journal import JournalChange, JournalRun
from ..step_locator import places
from .conflicts import AT_ONCE

_GAP = 30
# What a lamp, a heater, a fan or a pump can do to a sensor.
_AFFECTED = ("cold", "heat", "light", "moisture", "running")
_POWER = ("current", "power", "A", "W", "kW")
_PHYSICAL = (*_POWER, "humidity", "illuminance", "moisture", "pressure", "temperature", "lx", "°C", "°F")
"""Device classes and units."""
_PHYSICAL_NAME = re.compile("bright|humid|illum|light|lux|power|temp")
_CALCULATED = ("threshold", "trend")


@dataclass(slots=True)
class _Streak:
    last: JournalChange
    runs: dict[str, JournalRun]
    """The latest of each automation."""
    length: int = 1
    measured: str | None = None
    """The sensor that they answered, if any."""


class ReversalDetector:
    """Sees flapping, and confirms the findings about a change that is undone."""

    def __init__(self, post: MonitorContext) -> None:
        self._post = post
        self._streaks: dict[str, _Streak] = {}
        self.innocent: set[str | None] = set()
        """The descriptions of triggers on entities that measure nothing which a device can change."""

    def forget(self) -> None:
        """After a check, entities may be others."""
        self.innocent.clear()
        followed = self._post.journal.changes
        self._streaks = {
            entity_id: each for entity_id, each in self._streaks.items() if entity_id in followed
        }

    def note(
        self, entity_id: str, last: JournalChange, earlier: JournalRun, change: JournalChange, run: JournalRun
    ) -> None:
        """`run` has made a change, and `earlier` made the last one."""
        if run.entity_id != earlier.entity_id:
            self._overridden(entity_id, last, earlier, change, run)
        if change.new != last.old or change.time - last.time > _GAP:
            return
        if (sensor := self._sensor(run.source)) and self._only_mirrors(entity_id, sensor):
            return
        if sensor or (run.parent and _led_to(earlier, run)):
            streak = self._streaks.get(entity_id)
            if streak is None or streak.last is not last:
                streak = self._streaks[entity_id] = _Streak(last, {})
                streak.length = int(bool(self._sensor(earlier.source) or not sensor))
            streak.last, streak.measured = change, sensor or streak.measured
            streak.runs[run.entity_id] = run
            streak.length += 1
            if streak.length % FLAPS == 0 and (streak.measured or self._is_a_fight(entity_id, streak)):
                self._mark("flapping", entity_id, change, list(streak.runs.values()), streak)

    def _is_a_fight(self, entity_id: str, streak: _Streak) -> bool:
        """One automation alone blinks or loops. Several blink if each hears the entity, and waits."""
        post, runs = self._post, streak.runs.values()
        behaviours = (post.check_result.behaviour(post.routine(run)) for run in runs)
        paced = all(
            each and (each.wait_steps or any(firing.hold for firing in each.firings)) for each in behaviours
        )
        return len(runs) > 1 and not (paced and all(entity_in(run.source) == entity_id for run in runs))

    def _heard_the_same(self, one: JournalRun, other: JournalRun) -> bool:
        first, second, roots = entity_in(one.source), entity_in(other.source), self._post.check_result.roots
        return bool(first and second and roots(first) & roots(second))

    def _overridden(
        self, entity_id: str, last: JournalChange, earlier: JournalRun, change: JournalChange, run: JournalRun
    ) -> None:
        if earlier in run.ancestry() and change.time - last.time < AT_ONCE:
            self._mark("chained_conflict", entity_id, change, [earlier, run])
        elif run.time < earlier.time and earlier.guest is None and self._heard_the_same(earlier, run):
            self._mark("stale_after_delay", entity_id, change, [earlier, run])

    def _mark(
        self,
        kind: str,
        entity_id: str,
        change: JournalChange,
        runs: list[JournalRun],
        streak: _Streak | None = None,
    ) -> None:
        post = self._post
        routines = {run: routine for run in runs if (routine := post.routine(run))}
        if not routines or not (
            streak or any((kind, each.key) in post.check_result.suspects for each in routines.values())
        ):
            return
        ways = (
            post.culprits.way(routine, async_trace(post.hass, run.entity_id, run.id), entity_id)
            for run, routine in routines.items()
        )
        mark = Observation(
            kind,
            tuple(sorted(routine.key for routine in routines.values())),
            entity_id,
            change.attribute,
            proven=streak is not None,
            places=tuple(place for way in ways for place in places(way or ())),
            traces=post.traces(runs),
            cause=(streak and streak.measured) or entity_in(runs[-1].source) or entity_id,
            last=change.time,
        )
        post.evidence.async_add(mark, again=streak is None or streak.length == FLAPS)

    def _sensor(self, source: str | None) -> str | None:
        """The trigger's entity, if it measures something that a device can change."""
        if source in self.innocent or (entity_id := entity_in(source)) is None:
            return None
        if self._measures(entity_id, source or ""):
            return entity_id
        self.innocent.add(source)
        return None

    def _is_named_so(self, entity_id: str, source: str) -> bool:
        """A remote's presses and a count of people are sensors too."""
        return not source.startswith("state of") and bool(_PHYSICAL_NAME.search(entity_id))

    def _only_mirrors(self, entity_id: str, sensor: str) -> bool:
        """A helper that says whether an appliance is on draws no power."""
        state = self._post.hass.states.get(sensor)
        told = (
            (state.attributes.get(key) for key in (ATTR_DEVICE_CLASS, ATTR_UNIT_OF_MEASUREMENT))
            if state
            else ()
        )
        follows = entity_id in self._post.check_result.roots(sensor)
        return is_helper(entity_id) and not follows and any(each in _POWER for each in told)

    def _measures(self, entity_id: str, source: str) -> bool:
        hass = self._post.hass
        if (state := hass.states.get(entity_id)) is None:
            return False
        kind = state.attributes.get(ATTR_DEVICE_CLASS)
        if state.domain == "sensor":
            told = kind or state.attributes.get(ATTR_UNIT_OF_MEASUREMENT)
            return told in _PHYSICAL if told else self._is_named_so(entity_id, source)
        if state.domain != "binary_sensor":
            return state.domain in ("climate", "humidifier") and source.startswith("numeric state")
        if kind is not None:
            return kind in _AFFECTED
        entry = er.async_get(hass).async_get(entity_id)
        sources = self._post.check_result.roots(entity_id) - {entity_id}
        from_sensors = bool(sources) and all(domain_of(each) == "sensor" for each in sources)
        return from_sensors or (entry is not None and entry.platform in _CALCULATED)


def _led_to(earlier: JournalRun, run: JournalRun) -> bool:
    """Far down a chain, only its start is kept."""
    return run.parent is not None and (
        earlier in run.ancestry() or run.parent.depth < earlier.depth < run.depth
    )
