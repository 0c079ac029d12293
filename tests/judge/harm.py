"""Plays every offered fix on a real Home Assistant, in the five situations that a fix must hold in.

Each scenario is played before and after the fix, and the commands that devices get are compared. Devices
never answer here, so that a loop shows its first round only.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
import re
from typing import Any, NamedTuple

from homeassistant.core import Context

from .home import DOMAIN, Home, running
from .replay import Replay
from .wire import DayClock

Finding = dict[str, Any]
TIMING = ("cut_short", "stale_after_delay")
GUARDED = ("conflict", "loop", "self_trigger", *TIMING)
DOWN = "unavailable"
_SAFE = ("off", "closed")
_ACTIVE = ("on", "open")
_STARTS = 2
_PAUSE = 3


class Scenario(NamedTuple):
    situation: str
    start: dict[str, Any]
    on: tuple[str, ...]
    """The automations that are switched on, in the order in which they hear an event."""
    steps: tuple[tuple[str, Any], ...]
    """Each gives an entity a state, or runs an automation by hand with or without its conditions."""


class Sent(NamedTuple):
    step: int
    automation: str
    by_hand: bool
    entity: str
    state: str


class Player(Replay):
    def __init__(self, home: Home, seconds: int) -> None:
        """After its last step, a scenario goes on for that many seconds."""
        super().__init__(home)
        self.seconds = seconds
        self.clock = DayClock(home.hass)
        self.everyone = tuple(sorted(self.hass.states.async_entity_ids("automation")))

    async def load(self, text: str) -> None:
        Path(self.hass.config.path("automations.yaml")).write_text(text, encoding="utf-8")
        await self.hass.services.async_call("automation", "reload", blocking=True)

    async def play(self, scenarios: list[Scenario]) -> list[Counter[Sent]]:
        with self.clock.installed():
            results = [await self._play(each) for each in scenarios]
            await self._switch_off()
        return results

    async def _switch_off(self) -> None:
        for automation in self.hass.data["automation"].entities:
            await automation.async_turn_off()
        for timer in self.hass.states.async_entity_ids("timer"):
            await self.hass.services.async_call("timer", "cancel", {"entity_id": timer}, True)

    async def _play(self, scenario: Scenario) -> Counter[Sent]:
        await self._switch_off()
        self.clock.skip_to(1)
        await self.clock.settle()
        self.automations = list(scenario.on)
        await self._reset(scenario.start)
        sent, hand = Counter(), Context()
        for number, (entity_id, value) in enumerate(scenario.steps):
            if entity_id.startswith("automation."):
                data = {"entity_id": entity_id, "skip_condition": value}
                await self.hass.services.async_call("automation", "trigger", data, context=hand)
            else:
                await self._set(entity_id, value, Context())
            await self.clock.run_until(
                self.clock.elapsed + (_PAUSE if scenario.steps[number + 1 :] else self.seconds)
            )
            for command in self.home.wire.sent:
                automation, parent = self.runs[command.context.id]
                sent[
                    Sent(
                        number,
                        automation,
                        parent == hand.id,
                        command.device.entity_id,
                        command.changes["state"],
                    )
                ] += 1
            self.home.wire.sent.clear()
        return sent


def scenarios(player: Player, finding: Finding) -> Iterator[Scenario]:
    rng, domains, named = Random(0), player.domains, tuple(finding["entity_ids"])
    devices, automations = list(player.home.entities), player.hass.data["automation"]
    # One that follows several sensors may rightly leave a light on for its own sake.
    alone = [
        each
        for each in named
        if finding["type"] != "cut_short" or len(_sensors(automations.get_entity(each).raw_config)) < 2
    ]
    changes = [(entity_id, state) for entity_id, states in domains.items() for state in states]
    for entity_id, state in changes * _STARTS:
        others = [each for each in domains[entity_id] if each != state] or [DOWN]
        start = {each: rng.choice(states) for each, states in domains.items()} | {
            entity_id: rng.choice(others)
        }
        change, back = (entity_id, state), (entity_id, start[entity_id])
        steps = (change, rng.choice([back, *changes]), change)[: rng.choice([1, 2, 3])]
        yield Scenario("as usual", start, named, steps)
        yield Scenario("in the other order", start, named[::-1], steps)
        yield from (Scenario("alone", start, (each,), steps) for each in alone)
        yield Scenario("by hand", start, named, ((rng.choice(named), rng.random() < 0.5), change))
        if entity_id in devices:
            yield Scenario("after a dropout", start | {entity_id: DOWN}, named, steps)
            inputs = [each for each in devices if each not in player.home.devices and each != entity_id]
            dead = start | dict.fromkeys(inputs, DOWN)
            # Only a timing fix is meant to act on what a sensor says before it drops out.
            first = [change] if finding["type"] in TIMING else []
            yield Scenario("unavailable", dead, named, (*first, (entity_id, DOWN)))


def _leaves_on(lost: Sent, scenario: Scenario) -> bool:
    return lost.state in _SAFE and scenario.start[lost.entity] != lost.state


def _sensors(config: dict[str, Any]) -> set[str]:
    return set(re.findall(r"sensor\.\w+", str(config["triggers"])))


def harms(
    finding: Finding, played: list[Scenario], before: list[Counter], after: list[Counter]
) -> Iterator[str]:
    kind, contested = finding["type"], finding.get("entities") or [finding.get("entity")]
    for number, (scenario, old, new) in enumerate(zip(played, before, after, strict=True)):
        lost, gained, situation = old - new, new - old, scenario.situation
        faults = []
        if situation == "unavailable":
            faults += [f"it newly sends {each}" for each in gained if each.state in _ACTIVE]
            faults += [
                f"it drops {each}" for each in lost if _leaves_on(each, scenario) and kind != "conflict"
            ]
        if kind in GUARDED:
            faults += [f"it holds back {each}" for each in lost if each.by_hand]
        if kind in ("conflict", *TIMING):
            faults += [f"it adds {each}" for each in gained]
            faults += [f"it also drops {each}" for each in lost if each.entity not in contested]
            if situation == "alone" and finding["entity_ids"][1:]:
                faults += [f"it gives way to nobody with {each}" for each in lost]
        if kind == "conflict":
            left = {(each.step, each.entity) for each in new}
            faults += [f"nothing replaces {each}" for each in lost if (each.step, each.entity) not in left]
            # What the order changed before the fix is not the fix's doing.
            if situation == "in the other order" and old == before[number - 1] and new != after[number - 1]:
                faults.append("the order decides")
        yield from (f"{fault} in {scenario}" for fault in faults)


async def offered(home: Home) -> list[tuple[Finding, str, str]]:
    """Each fix that can be applied, with its finding, its title and the file that it gives."""

    def act(action: str, **data: Any) -> Any:
        return home.hass.services.async_call(DOMAIN, action, data, blocking=True, return_response=True)

    await home.install()
    found = []
    for finding in await home.alarms():
        for fix in (await act("propose_fixes", finding_id=finding["id"]))["fixes"]:
            if fix["can_apply"]:
                done = await act("apply_fix", finding_id=finding["id"], fix_id=fix["id"], stop_running=True)
                found.append((finding, fix["title"], _text(home)))
                await act("undo_fix", undo_id=done["undo_id"], stop_running=True)
                await home.alarms()
    for entry in home.hass.config_entries.async_entries(DOMAIN):
        await home.hass.config_entries.async_unload(entry.entry_id)
    return found


def _text(home: Home) -> str:
    return Path(home.hass.config.path("automations.yaml")).read_text(encoding="utf-8")


async def first_harms(
    home: Home, fixes: list[tuple[Finding, str, str]], seconds: int = _PAUSE
) -> list[tuple[str, str, str | None]]:
    """For each fix, the type of its finding, its title and the first harm that it does."""
    player, original, results, plays = Player(home, seconds), _text(home), [], {}
    for finding, title, text in fixes:
        if finding["id"] not in plays:
            await player.load(original)
            played = list(scenarios(player, finding))
            plays[finding["id"]] = played, await player.play(played)
        played, before = plays[finding["id"]]
        await player.load(text)
        results.append(
            (finding["type"], title, next(harms(finding, played, before, await player.play(played)), None))
        )
    return results


async def judge(description: dict[str, Any], seconds: int = _PAUSE) -> list[tuple[str, str, str | None]]:
    automations = [each | {"initial_state": True} for each in description["config"]["automation"]]
    config = description["config"] | {"automation": automations}
    async with running(description | {"config": config}, live=True) as home:
        return await first_harms(home, await offered(home), seconds)
