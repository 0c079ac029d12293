"""The warnings about time happen as told, and the judge notices when one does not."""

from dataclasses import replace

import pytest

from ..engine.build import do, fired, if_, off, on, rule, state, when
from ..engine.timed import DOOR, FLAG, HELPERS, MOTION, TIMER, delay, finished, timed, waiting
from . import stories, timed_homes

# The judge starts its own Home Assistant, whose HTTP server listens on 127.0.0.1.
pytestmark = pytest.mark.usefixtures("socket_enabled")

LAMP, NOTE, OPENS = "light.yard", {"event": "noted"}, when(DOOR, "on")
WATCHER = rule("watcher", when(LAMP, "on"), NOTE, only_if=state(FLAG, "off"))
HOMES = {
    "cut_short": [waiting(), timed()],
    "cut_short of a run-on timer": [
        rule("moves", when(MOTION, "on"), on(LAMP), do(TIMER, "cancel")),
        rule("still", when(MOTION, "off"), do(TIMER, "start")),
        rule("ends", finished(TIMER), off(LAMP)),
        timed(),
    ],
    "dropped_run": [
        rule(
            "jobs",
            [OPENS | {"id": "a"}, finished(TIMER)],
            if_(fired("a"), do(TIMER, "start"), delay(600), off(LAMP), else_=[NOTE]),
        )
    ],
    "ineffective_guard": [WATCHER, rule("changer", OPENS, delay(60), on(FLAG), on(LAMP), off(FLAG))],
    "stale_after_delay": [
        rule("a", when(DOOR, ["on", "off"]), delay(300), off(LAMP), only_if=state(DOOR, "on"), mode="restart")
    ],
}


def home_of(name):
    entities = {entity_id: {"states": ["off", "on"]} for entity_id in (LAMP, DOOR, MOTION)}
    return {"entities": entities, "config": HELPERS | {"automation": HOMES[name]}}


async def verdicts(description):
    return {(finding.type, happened) for finding, happened in await stories.judge(description)}


async def test_generated_homes():
    found = set().union(*[await verdicts(timed_homes.generate(seed)) for seed in range(20)])
    assert found == {(kind, True) for kind in stories.CLAIMS}


@pytest.mark.parametrize("name", HOMES)
async def test_a_story_happens(name):
    assert await verdicts(home_of(name)) == {(name.split()[0], True)}


@pytest.mark.parametrize("name", HOMES)
async def test_a_story_with_wrong_times_does_not(name, monkeypatch):
    def doctored(finding):
        entries = (
            b if b.firing or not b.seconds else b._replace(seconds=b.seconds - 20)
            for b in finding.timeline.entries
        )
        return replace(finding, timeline=finding.timeline._replace(entries=tuple(entries)))

    kind = name.split()[0]
    claim = stories.CLAIMS[kind]
    monkeypatch.setitem(stories.CLAIMS, kind, lambda stage, finding: claim(stage, doctored(finding)))
    assert await verdicts(home_of(name)) == {(kind, False)}
