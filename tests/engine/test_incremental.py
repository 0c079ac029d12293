"""Checking again redoes only what changed, and gives what a first check would."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from custom_components.automationscheck.engine import limits
from custom_components.automationscheck.engine.analysis.search_cache import SearchRunner
from custom_components.automationscheck.engine.budget import Budget
from custom_components.automationscheck.engine.checker import Checker, check
from custom_components.automationscheck.engine.model.home import Entity, Home, OtherSource, Routine
from custom_components.automationscheck.engine.model.inventory import Inventory
from custom_components.automationscheck.engine.read import cache
from custom_components.automationscheck.render.renderer import Renderer

from .build import GATE, LAMP, event, off, on, rule, toggle, when
from .test_any_configuration import Generator, accepted

ENTITIES = {
    "input_select.d": [Entity(options=("Day", "2")), Entity(options=("on", "off")), Entity()],
    "group.f": [Entity(members=("light.a", "switch.b")), Entity(members=("switch.b",)), Entity()],
    "light.a": [Entity("Lamp"), Entity(template="{{ is_state('switch.b', 'on') }}"), Entity()],
}


def response(told):
    return told.as_dict(checked_at=datetime(2026, 1, 1, tzinfo=UTC), show_notes=True)


def told(home, report):
    return response(Renderer(home, "en").report(report))


def edited(generator, home, configs):
    automations, place = list(home.automations), generator.randrange(len(home.automations))
    config, entity_id = generator.choice(configs), generator.choice(list(ENTITIES))
    match generator.randrange(8):
        case 0 | 1:
            automations[place] = replace(automations[place], config=config)
        case 2:
            automations[place] = replace(automations[place], enabled=not automations[place].enabled)
        case 3:
            automations[place] = replace(automations[place], name=f"N{generator.random()}")
        case 4:
            script = replace(
                home.scripts[0], config={"sequence": config.get("action", config.get("actions"))}
            )
            return replace(home, scripts=(home.scripts[1], script))
        case 5:
            return replace(home, entities={**home.entities, entity_id: generator.choice(ENTITIES[entity_id])})
        case 6:
            return replace(
                home, targets={("area_id", "hall"): frozenset(generator.sample(list(ENTITIES), 2))}
            )
        case 7:
            return replace(home, scenes={"scene.k": {"light.a": {"state": generator.choice(["on", "off"])}}})
    # A running Home Assistant gives new objects each time, with the same configuration in them.
    return replace(home, automations=tuple(map(replace, automations)))


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("seed", range(8))
async def test_every_result_equals_a_cold_one_over_random_edits(hass, seed):
    generator, checker = Generator(seed), Checker()
    configs = await accepted(hass, generator, 30)
    home = Home(
        tuple(Routine(f"automation.r{n}", f"R{n}", f"r{n}", config) for n, config in enumerate(configs[:12])),
        tuple(Routine(f"script.s{n}", f"S{n}", f"s{n}", {"sequence": []}) for n in range(2)),
    )
    latest = None
    for _ in range(20):
        home = edited(generator, home, configs)
        latest = Renderer(home, "en").report(checker.check(home), latest)
        assert response(latest) == told(home, check(home))


def test_only_what_a_change_touches_is_read_again(monkeypatch):
    read, once = [], cache.read_runs
    monkeypatch.setattr(cache, "read_runs", lambda scope: read.append(scope.routine.name) or once(scope))
    configs = rule("a", GATE, on(LAMP)), rule("b", GATE, {"action": "script.s"}), rule("c", GATE, on("fan.f"))
    home = Home(tuple(Routine(f"automation.{c['id']}", c["id"], c["id"], c) for c in configs))
    checker = Checker()

    def read_for(**changes):
        read.clear()
        checker.check(replace(home, **changes), Budget())
        return read

    assert read_for() == ["a", "b", "c"]
    assert read_for() == []
    checker.explain(home, LAMP)
    assert read == []
    assert read_for(entities={"fan.f": Entity(members=("fan.g",))}) == ["c"]
    assert read_for(scripts=(Routine("script.s", "s", "s", {"sequence": off(LAMP)}),)) == ["b", "c", "s"]


def test_no_search_is_done_again_after_an_unrelated_save(monkeypatch):
    searched, once = [], SearchRunner._search
    monkeypatch.setattr(
        SearchRunner,
        "_search",
        lambda runner, involved, work: searched.extend(involved) or once(runner, involved, work),
    )
    monkeypatch.setattr(limits, "LOOP_WORK", 0)
    monkeypatch.setattr(limits, "LOOP_WORK_PER_MEMBER", 1)
    configs = (
        rule("first", GATE, on("input_boolean.flag"), on(LAMP)),
        rule("second", when("input_boolean.flag", "on"), off(LAMP)),
        rule("looping", when("switch.plug"), toggle("switch.plug")),
        rule("unrelated", event("ping"), {"event": "pong"}),
    )
    routines = tuple(Routine(f"automation.{c['id']}", c["id"], c["id"], c) for c in configs)
    checker = Checker()
    before = checker.check(Home(routines[:-1]))
    assert "chained_conflict" in {each.type for each in before.findings}
    assert [each.name for each in before.partly_checked] == ["looping"]
    searched.clear()
    after = checker.check(Home(routines))
    assert {each.routine.name for each in searched} <= {"unrelated"}
    assert (after.findings, after.partly_checked) == (before.findings, before.partly_checked)


def test_a_finding_that_has_not_changed_is_the_same_object():
    scene = OtherSource(
        "scene.evening", "Evening", "evening", {"entities": {"light.gone": "on"}}, role="scene"
    )
    config = rule("a", GATE, on("light.gone"))
    known = Inventory(complete=frozenset({"entity_id"}))
    home = Home((Routine("automation.a", "a", "a", config),), sources=(scene,), inventory=known)
    checker = Checker()
    first = next(each for each in checker.check(home).findings if each.subject == "light.gone")
    assert len(first.sources) == 2
    assert first in checker.check(home).findings
    assert first not in checker.check(replace(home, sources=())).findings
