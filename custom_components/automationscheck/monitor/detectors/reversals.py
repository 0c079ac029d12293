"""Detects a run that undoes what another run has just set."""

from dataclasses import dataclass
import re

from homeassistant.const import ATTR_DEVICE_CLASS, ATTR_UNIT_OF_MEASUREMENT
from homeassistant.helpers import entity_registry as er

from ...engine.domains.states import domain_of, is_helper
from ...engine.model.trace import entity_in
from ...engine.observations.model import FLAPS, Observation
from ..context import MonitorContext
from ..journal import JournalChange, JournalRun
from ..step_locator import places
from .conflicts import AT_ONCE

_MAX_INTERVAL = 30
# What a lamp, a heater, a fan or a pump can do to a sensor.
_AFFECTED = ("cold", "heat", "light", "moisture", "running")
_POWER = ("current", "power", "A", "W", "kW")
_PHYSICAL = (*_POWER, "humidity", "illuminance", "moisture", "pressure", "temperature", "lx", "°C", "°F")
"""The device classes and units of measurements that a device can influence."""
_PHYSICAL_NAME = re.compile("bright|humid|illum|light|lux|power|temp")
_CALCULATED = ("threshold", "trend")


@dataclass(slots=True)
class _Streak:
    last: JournalChange
    runs: dict[str, JournalRun]
    """The latest run of each automation that takes part."""
    length: int = 1
    measured: str | None = None
    """The sensor that triggered the runs, if any."""


class ReversalDetector:
    """Records flapping, and confirms the findings about a change that is undone."""

    def __init__(self, context: MonitorContext) -> None:
        self._context = context
        self._streaks: dict[str, _Streak] = {}
        self.unaffected: set[str | None] = set()
        """The descriptions of triggers whose entity measures nothing that a device can influence."""

    def forget(self) -> None:
        """Clear what is cached about sensors, and the streaks of entities that are no longer followed."""
        self.unaffected.clear()
        followed = self._context.journal.changes
        self._streaks = {name: streak for name, streak in self._streaks.items() if name in followed}

    def note(
        self, entity_id: str, last: JournalChange, earlier: JournalRun, change: JournalChange, run: JournalRun
    ) -> None:
        """Examine two successive changes of an entity: `last` by the run `earlier`, and `change` by `run`."""
        if run.entity_id != earlier.entity_id:
            if earlier in run.ancestry() and change.time - last.time < AT_ONCE:
                self._record("chained_conflict", entity_id, change, [earlier, run])
            elif run.time < earlier.time and not earlier.member and self._same_trigger_source(earlier, run):
                self._record("stale_after_delay", entity_id, change, [earlier, run])
        if change.new != last.old or change.time - last.time > _MAX_INTERVAL:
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
                self._record("flapping", entity_id, change, list(streak.runs.values()), streak)

    def _is_a_fight(self, entity_id: str, streak: _Streak) -> bool:
        """Whether several automations fight. If each reacts to the entity and waits, they only blink."""
        runs = streak.runs.values()
        behaviours = map(self._context.behaviour, runs)
        paced = all(each and (each.wait_steps or any(f.hold for f in each.firings)) for each in behaviours)
        return len(runs) > 1 and not (paced and all(entity_in(run.source) == entity_id for run in runs))

    def _same_trigger_source(self, one: JournalRun, other: JournalRun) -> bool:
        first, second = entity_in(one.source), entity_in(other.source)
        roots = self._context.check_result.roots
        return bool(first and second and roots(first) & roots(second))

    def _record(
        self,
        kind: str,
        entity_id: str,
        change: JournalChange,
        runs: list[JournalRun],
        streak: _Streak | None = None,
    ) -> None:
        context = self._context
        routines = {run: routine for run in runs if (routine := context.routine(run))}
        keys = sorted(routine.key for routine in routines.values())
        if not keys or not (streak or any((kind, key) in context.check_result.confirmable for key in keys)):
            return
        locator = context.locator
        stacks = (locator.stack(routine, context.trace(run), entity_id) for run, routine in routines.items())
        observation = Observation(
            kind,
            tuple(keys),
            entity_id,
            change.attribute,
            proven=streak is not None,
            places=tuple(place for stack in stacks for place in places(stack)),
            traces=context.traces(runs),
            cause=(streak and streak.measured) or entity_in(runs[-1].source) or entity_id,
            last=change.time,
        )
        context.store.async_add(observation, again=streak is None or streak.length == FLAPS)

    def _sensor(self, source: str | None) -> str | None:
        """Return the trigger's entity if it measures something that a device can influence."""
        if source in self.unaffected or (entity_id := entity_in(source)) is None:
            return None
        if self._measures(entity_id, source or ""):
            return entity_id
        self.unaffected.add(source)
        return None

    def _only_mirrors(self, entity_id: str, sensor: str) -> bool:
        """Whether the entity is a helper that only mirrors a power sensor, and so cannot influence it."""
        state = self._context.hass.states.get(sensor)
        kinds = map(state.attributes.get, (ATTR_DEVICE_CLASS, ATTR_UNIT_OF_MEASUREMENT)) if state else ()
        follows = entity_id in self._context.check_result.roots(sensor)
        return is_helper(entity_id) and not follows and any(each in _POWER for each in kinds)

    def _measures(self, entity_id: str, source: str) -> bool:
        hass = self._context.hass
        if (state := hass.states.get(entity_id)) is None:
            return False
        kind = state.attributes.get(ATTR_DEVICE_CLASS)
        if state.domain == "sensor":
            if quantity := kind or state.attributes.get(ATTR_UNIT_OF_MEASUREMENT):
                return quantity in _PHYSICAL
            # A remote's presses and a count of people are sensors too, so the name has to decide.
            return not source.startswith("state of") and bool(_PHYSICAL_NAME.search(entity_id))
        if state.domain != "binary_sensor":
            return state.domain in ("climate", "humidifier") and source.startswith("numeric state")
        if kind is not None:
            return kind in _AFFECTED
        entry = er.async_get(hass).async_get(entity_id)
        sources = self._context.check_result.roots(entity_id) - {entity_id}
        from_sensors = bool(sources) and all(domain_of(each) == "sensor" for each in sources)
        return from_sensors or (entry is not None and entry.platform in _CALCULATED)


def _led_to(earlier: JournalRun, run: JournalRun) -> bool:
    """Whether `earlier` is an ancestor of `run`. Only a long chain's start is kept, so depth counts too."""
    parent = run.parent
    return parent is not None and (earlier in run.ancestry() or parent.depth < earlier.depth < run.depth)
