"""Plays the timeline of each warning on a real Home Assistant, and looks whether it happens as told.

All the home's automations run, not only those that the warning names.
"""

from collections.abc import Sequence
import logging
from typing import Any, NamedTuple

from homeassistant.core import Context, Event, callback

from custom_components.automationscheck.engine.checker import check
from custom_components.automationscheck.engine.logic.special_variables import CLOCK
from custom_components.automationscheck.engine.logic.value_sets import canonical
from custom_components.automationscheck.engine.model.findings import Finding, TimelineEntry
from custom_components.automationscheck.load.snapshot import async_snapshot

from .home import Home, running
from .wire import DayClock

LATENCY = 0.2
NOON = 43_200
# How long a story may take where it does not say.
OPEN_END = 4 * 3600


class Deed(NamedTuple):
    seconds: float
    kind: str
    """`run`, `dropped`, or the name of an action."""
    who: str
    entity_id: str = ""
    was: str = ""


class Stage(logging.Handler):
    def __init__(self, home: Home) -> None:
        super().__init__(logging.WARNING)
        self.home, self.hass, self.clock = home, home.hass, DayClock(home.hass)
        self.deeds: list[Deed] = []
        self._runs: dict[str, str] = {}
        self._start = 0.0
        self.hass.bus.async_listen("automation_triggered", self._on_run)
        self.hass.bus.async_listen("call_service", self._on_call)
        # Each device answers by itself, a moment after its command.
        home.wire.pending = _Answers(self)

    @property
    def seconds(self) -> float:
        return self.clock.elapsed - self._start

    @callback
    def _on_run(self, event: Event) -> None:
        self._runs[event.context.id] = event.data["entity_id"]
        self.deeds.append(Deed(self.seconds, "run", event.data["entity_id"]))

    @callback
    def _on_call(self, event: Event) -> None:
        named = event.data["service_data"].get("entity_id") or []
        for entity_id in [named] if isinstance(named, str) else named:
            was = state.state if (state := self.hass.states.get(entity_id)) else ""
            who = self._runs.get(event.context.id, "")
            self.deeds.append(Deed(self.seconds, event.data["service"], who, entity_id, was))

    def emit(self, record: logging.LogRecord) -> None:
        if "Already running" in record.getMessage():
            self.deeds.append(
                Deed(self.seconds, "dropped", record.name.removeprefix("homeassistant.components."))
            )

    async def play(
        self, finding: Finding, entries: Sequence[TimelineEntry], without: str | None = None
    ) -> list[Deed]:
        """Times are those of the timeline. A trigger with a `for` has its change that much earlier."""
        story = finding.timeline
        causes = sorted(
            ((b.seconds - b.firing.hold, b.firing) for b in entries if b.firing), key=lambda c: c[0]
        )
        lead = 1 - min(0, causes[0][0])
        # A moment of the clock that is left out must have passed already.
        passed = any(b.firing and b.firing.channel.kind == "time" and b not in entries for b in story.entries)
        shift = lead + 1 + max(b.seconds for b in story.entries if b.firing) if passed else 0
        await self._reset(dict(story.setting), _time_of_day(story) - lead + shift)
        if without:
            await self._call("automation", "turn_off", without)
        self._start, self.deeds = self.clock.elapsed + lead, []
        for seconds, firing in causes:
            await self.clock.run_until(self._start + seconds)
            if firing.channel.kind == "event":
                self.hass.bus.async_fire(firing.channel.name)
            elif firing.channel.kind == "state":
                now = self.hass.states.get(entity_id := firing.channel.name).state
                self._set(
                    entity_id, next(s for s in self._states(entity_id, firing.accepts) if str(s) != now)
                )
        await self.clock.run_until(
            self._start + (OPEN_END if story.entries[-1].seconds is None else story.entries[-1].seconds + 1)
        )
        return self.deeds

    async def stop(self) -> None:
        for domain, action in (("automation", "turn_off"), ("script", "turn_off"), ("timer", "cancel")):
            await self._call(domain, action, self.hass.states.async_entity_ids(domain))
        await self.clock.run_until(self.clock.elapsed + 1)

    async def _reset(self, setting: dict[Any, Any], second_of_day: float) -> None:
        await self.stop()
        wanted = {var.entity: values for var, values in setting.items() if not var.attribute}
        for entity_id in (
            *self.home.entities,
            *self.hass.states.async_entity_ids(("input_boolean", "input_select")),
        ):
            self._set(entity_id, self._states(entity_id, wanted.get(entity_id))[0])
        await self.clock.settle()
        self.clock.skip_to(second_of_day)
        await self._call("automation", "turn_on", "all")

    async def _call(self, domain: str, action: str, entity_ids: Any, **data: Any) -> None:
        await self.hass.services.async_call(domain, action, {"entity_id": entity_ids, **data}, blocking=True)

    def _states(self, entity_id: str, values: Any) -> list[Any]:
        attributes = self.hass.states.get(entity_id).attributes
        states = (
            self.home.entities.get(entity_id, {}).get("states") or attributes.get("options") or ["off", "on"]
        )
        return [state for state in states if values is None or canonical(state) in values]

    def _set(self, entity_id: str, state: Any) -> None:
        domain = entity_id.partition(".")[0]
        if device := self.home.devices.get(entity_id):
            device.report({"state": state}, Context())
        elif domain == "input_boolean":
            self.hass.async_create_task(self._call(domain, f"turn_{state}", entity_id))
        elif domain == "input_select":
            self.hass.async_create_task(self._call(domain, "select_option", entity_id, option=state))
        else:
            self.hass.states.async_set(entity_id, str(state))


class _Answers(list):
    def __init__(self, stage: Stage) -> None:
        self.stage = stage

    def append(self, command: Any) -> None:
        super().append(command)
        self.stage.hass.loop.call_later(LATENCY, command.answer)


def _time_of_day(story: Any) -> float:
    """At which the story's first moment is."""
    for beat in story.entries:
        if beat.firing and beat.firing.channel.kind == "time":
            return beat.firing.settings["at"] - beat.seconds
    ranges = [each for var, values in story.setting if var == CLOCK for each in values.ranges()]
    return (ranges[0][0][0] + ranges[0][1][0]) / 2 if ranges else NOON


def _at(deeds: list[Deed], seconds: float | None, kind: str) -> list[Deed]:
    return [d for d in deeds if d.kind == kind and (seconds is None or abs(d.seconds - seconds) < 1)]


async def _cut_short(stage: Stage, finding: Finding) -> bool:
    """It goes off when told, and would have stayed on with only one of the two holds."""
    entries, entity_id, end = (
        finding.timeline.entries,
        finding.extent.entities[0],
        finding.timeline.entries[-1].seconds,
    )
    cutter = f"automation.{finding.details['automation_b']}"
    deeds = [deed for deed in await stage.play(finding, entries) if deed.entity_id == entity_id]
    starts = [beat for beat in entries if beat.says.key in ("cut_short_first", "cut_short_second")]
    if not all(_at(deeds, beat.seconds, "turn_on") for beat in starts):
        return False
    if not any(deed.who == cutter and deed.was == "on" for deed in _at(deeds, end, "turn_off")):
        return False
    for kept, without in (*(([beat], None) for beat in starts), (entries, cutter)):
        await stage.play(finding, kept, without)
        if stage.hass.states.is_state(entity_id, "on"):
            return True
    return False


async def _dropped_run(stage: Stage, finding: Finding) -> bool:
    deeds = await stage.play(finding, finding.timeline.entries)
    busy = finding.subject.replace(":", ".") or finding.routines[0].entity_id
    return any(deed.who == busy for deed in _at(deeds, finding.timeline.entries[-1].seconds, "dropped"))


async def _ineffective_guard(stage: Stage, finding: Finding) -> bool:
    deeds = await stage.play(finding, entries := finding.timeline.entries)
    runs = _at(deeds, entries[-2].seconds, "run")
    return any(deed.who == f"automation.{finding.details['automation']}" for deed in runs)


async def _stale_after_delay(stage: Stage, finding: Finding) -> bool:
    """The late step comes, and no second run has begun."""
    deeds = await stage.play(finding, finding.timeline.entries)
    own = [deed for deed in deeds if deed.who == f"automation.{finding.details['automation_a']}"]
    late = _at(own, finding.timeline.entries[-1].seconds, f"turn_{finding.details['value_a'].value}")
    return len(_at(own, None, "run")) == 1 and any(deed.entity_id == finding.subject for deed in late)


CLAIMS = {
    "cut_short": _cut_short,
    "dropped_run": _dropped_run,
    "ineffective_guard": _ineffective_guard,
    "stale_after_delay": _stale_after_delay,
}


async def judge(description: dict[str, Any]) -> list[tuple[Finding, bool]]:
    """Each warning that has a timeline, and whether it happened."""
    async with running(description, live=True) as home:
        assert not home.rejected()
        report = check(await async_snapshot(home.hass), include_disabled=True)
        told = [each for each in report.findings if each.timeline and each.severity != "note"]
        stage, logger = Stage(home), logging.getLogger("homeassistant.components")
        level, propagate = logger.level, logger.propagate
        logger.addHandler(stage)
        logger.setLevel(logging.WARNING)
        logger.propagate = False
        try:
            with stage.clock.installed():
                verdicts = [(each, await CLAIMS[each.type](stage, each)) for each in told]
                await stage.stop()
        finally:
            logger.removeHandler(stage)
            logger.setLevel(level)
            logger.propagate = propagate
        # Moving the clock has set off saves to the home's folder.
        await home.hass.async_block_till_done(wait_background_tasks=True)
        return verdicts
