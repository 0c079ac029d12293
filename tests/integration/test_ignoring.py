"""An Ignore covers what was ignored, for as long as that is there."""

from homeassistant.helpers import entity_registry as er, issue_registry as ir
import pytest

from custom_components.automationscheck.runtime.repair_issues import SET_ASIDE
from tests.engine.build import GATE, NOTIFY, do, fired, if_, number, rule, state, when
from tests.house import DOMAIN, fight, switches

ON, OFF = fight()
STORE = f"{DOMAIN}.ignored"


@pytest.fixture
def ignored(house, hass):
    """Loads automations and ignores all that is found. Returns how to load others, and count what shows."""

    async def shown_with(*automations):
        await house.load_whole(list(automations))
        await house.ask("run")
        undismissed = [issue for issue in house.repairs.values() if not issue.dismissed_version]
        assert len(undismissed) == int(house.sensor.state)
        return len(undismissed)

    async def ignored(*automations, **options):
        await house.load_whole(list(automations))
        await house.install(**options)
        assert house.repairs
        for key in house.repairs:
            ir.async_ignore_issue(hass, DOMAIN, key, True)
        return shown_with

    return ignored


def also(entity_id, first="turn_on", second="turn_off"):
    return [
        each | {"actions": [*each["actions"], do(entity_id, name)]}
        for each, name in ((ON, first), (OFF, second))
    ]


@pytest.mark.parametrize(
    "more", [also("lock.front", "lock", "unlock"), also("fan.attic")], ids=["same-id", "new-id"]
)
async def test_it_returns_when_it_gains_an_entity(ignored, more):
    shown_with = await ignored(ON, OFF)
    assert [await shown_with(*more), await shown_with(ON, OFF)] == [1, 0]


async def test_what_is_left_of_it_stays_ignored_and_no_more(ignored):
    shown_with = await ignored(*also("fan.attic"), switches("Third", "turn_off"))
    assert await shown_with(*also("fan.attic")) == 0
    assert await shown_with(ON, OFF) == 0
    assert await shown_with(*also("fan.attic")) == 1


async def test_it_returns_when_another_automation_joins(ignored):
    assert await (await ignored(ON, OFF))(ON, OFF, switches("Third", "turn_off")) == 1


async def test_it_returns_when_it_gains_a_dead_branch(ignored):
    def dead(sensor, above=9):
        return if_([number(sensor, above=above), number(sensor, below=3)], NOTIFY)

    shown_with = await ignored(rule("x", GATE, dead("sensor.a")))
    assert await shown_with(rule("x", GATE, NOTIFY, dead("sensor.a"))) == 0
    assert await shown_with(rule("x", GATE, NOTIFY, dead("sensor.a", 8))) == 0
    assert await shown_with(rule("x", GATE, NOTIFY, dead("sensor.a", 8), dead("sensor.b"))) == 1
    assert await shown_with(rule("x", GATE, dead("sensor.b"))) == 1


@pytest.mark.parametrize("test", [state("input_boolean.lamp", "On"), fired("nobody")])
async def test_it_returns_when_another_branch_makes_the_same_slip(ignored, test):
    dead = if_([test], NOTIFY)
    shown_with = await ignored(rule("x", GATE, dead))
    assert await shown_with(rule("x", GATE, NOTIFY, dead)) == 0
    assert await shown_with(rule("x", GATE, dead, dead)) == 1


async def test_a_loop_returns_when_it_gains_an_entity(ignored):
    def flipper(*entity_ids):
        return rule("x", when(list(entity_ids)), do(list(entity_ids), "input_boolean.toggle"), mode="queued")

    shown_with = await ignored(flipper("input_boolean.other"))
    assert await shown_with(flipper("input_boolean.other", "input_boolean.lamp")) == 1


async def test_a_merged_finding_stays_ignored_when_its_first_entity_leaves(ignored):
    def covers(*names):
        return rule("a", when([f"cover.{name}" for name in names], "opened"), NOTIFY)

    shown_with = await ignored(covers("a", "b", "c"))
    assert await shown_with(covers("a", "b", "c")) == 0
    assert await shown_with(covers("b", "c")) == 0


async def test_it_returns_when_it_gains_severity(ignored):
    first = rule("first", GATE, do("light.a", "turn_on", brightness=100))
    slight, plain = (rule("second", GATE, do("light.a", "turn_on", brightness=n)) for n in (101, 200))
    shown_with = await ignored(first, slight, show_notes=True)
    assert await shown_with(first, plain) == 1


@pytest.mark.parametrize("mended", [[ON, OFF | {"actions": NOTIFY}], [ON]])
async def test_it_is_dropped_once_the_fault_is_mended(ignored, mended):
    shown_with = await ignored(ON, OFF)
    await shown_with(*mended)
    assert await shown_with(ON, OFF) == 1


async def test_it_waits_while_an_automation_is_rejected(ignored):
    shown_with = await ignored(ON, OFF)
    await shown_with(ON, OFF | {"mode": "typo"})
    assert await shown_with(ON, OFF) == 0


async def test_it_waits_while_a_group_is_away(ignored, hass):
    hass.states.async_set("light.both", "on", {"entity_id": ["light.a"]})
    pair = rule("x", GATE, do("light.both", "turn_on")), rule("y", GATE, do("light.a", "turn_off"))
    shown_with = await ignored(*pair)
    for entity_id in ("light.both", "light.a"):
        hass.states.async_set(entity_id, "unavailable")
    await shown_with(*pair)
    hass.states.async_set("light.both", "on", {"entity_id": ["light.a"]})
    assert await shown_with(*pair) == 0


async def test_it_survives_renaming_the_entity_one_automation_at_a_time(ignored, house, hass):
    shown_with = await ignored(ON, OFF)
    er.async_get(hass).async_update_entity("input_boolean.lamp", new_entity_id="input_boolean.reading")
    new_on, new_off = fight(target="input_boolean.reading")
    for pair, types in (
        ((ON, OFF), ["unknown_entity"]),
        ((new_on, OFF), ["unknown_entity"]),
        ((new_on, new_off), []),
    ):
        await house.load(list(pair))
        assert [each["type"] for each in (await house.ask("run"))["findings"] if not each["ignored"]] == types
    assert await shown_with(*fight(target="input_boolean.other")) == 1


async def test_it_survives_a_save_that_gives_ids(ignored):
    shown_with = await ignored(*({key: each[key] for key in each if key != "id"} for each in (ON, OFF)))
    assert await shown_with(ON, OFF) == 0


async def test_a_draft_that_outgrows_it_is_not_ignored(ignored, house):
    await ignored(also("lock.front", "lock", "unlock")[0], OFF)
    draft = also("lock.front", "lock", "unlock")[1]
    (finding,) = (await house.ask("check", automation=draft, automation_id=OFF["id"]))["findings"]
    assert (finding["ignored"], finding["entities"]) == (False, ["input_boolean.lamp", "lock.front"])


@pytest.mark.parametrize(
    ("version", "data"), [(3, {"ignored": []}), (2, {"ignored": [{"id": 4}]}), (2, []), (1, {"ids": None})]
)
async def test_a_store_that_cannot_be_read_stops_nothing(house, hass, hass_storage, version, data):
    hass_storage[STORE] = {"version": version, "key": STORE, "data": data}
    house.write(f".storage/{STORE}", "as it was")
    await house.load([ON, OFF])
    await house.install()
    assert house.sensor.state == "1"
    aside = house.repairs[SET_ASIDE].translation_placeholders["file"]
    assert (house.folder / ".storage" / aside).read_text() == "as it was"


async def test_ignore_counts_at_once_and_survives_everything(house, hass):
    await house.load([ON, OFF])
    await house.install()
    [key] = house.repairs
    ir.async_ignore_issue(hass, DOMAIN, key, True)
    assert (house.sensor.state, house.sensor.attributes["ignored"]) == ("0", 1)

    async def switch_off_and_on():
        await house.call("automation.turn_off", entity_id="automation.lamp_on")
        await house.settle()
        assert not house.repairs
        await house.call("automation.turn_on", entity_id="automation.lamp_on")

    async def restart_without_the_repair():
        await hass.config_entries.async_unload(house.entry.entry_id)
        ir.async_delete_issue(hass, DOMAIN, key)
        await hass.config_entries.async_setup(house.entry.entry_id)

    for change in (
        restart_without_the_repair(),
        house.load([OFF | {"alias": "Renamed"}, ON]),
        house.set_options(show_notes=True),
        switch_off_and_on(),
    ):
        await change
        await house.settle()
        assert (house.sensor.state, bool(house.repairs[key].dismissed_version)) == ("0", True)
    assert [finding["ignored"] for finding in (await house.ask("run"))["findings"]] == [True]

    ir.async_ignore_issue(hass, DOMAIN, key, False)
    assert house.sensor.state == "1"


async def test_ignoring_while_unloaded_is_picked_up(house, hass):
    await house.load([ON, OFF])
    await house.install()
    for ignore, count in ((True, "0"), (False, "1")):
        await hass.config_entries.async_unload(house.entry.entry_id)
        ir.async_ignore_issue(hass, DOMAIN, *house.repairs, ignore)
        await hass.config_entries.async_setup(house.entry.entry_id)
        await hass.async_block_till_done()
        assert house.sensor.state == count


async def test_what_the_first_release_stored_is_still_ignored(house, hass_storage):
    stored = {"ids": ["conflict_3a2c2079bf283e3f"]}
    hass_storage[f"{DOMAIN}.ignored"] = {
        "version": 1,
        "minor_version": 1,
        "key": f"{DOMAIN}.ignored",
        "data": stored,
    }
    await house.load([ON, OFF])
    await house.install()
    assert (house.sensor.state, house.sensor.attributes["ignored"]) == ("0", 1)
    await house.load(also("lock.front", "lock", "unlock"))
    assert (await house.ask("run"))["ignored"] == 0


@pytest.mark.parametrize(
    ("template", "still"),
    [("{{states('sensor.room')<18}}", True), ("{{ states('sensor.loft') < 18 }}", False)],
)
async def test_it_survives_a_change_of_a_templates_spacing(house, template, still):
    await house.load_whole([switches("Heat", "turn_on", conditions=["{{ states('sensor.room') < 18 }}"])])
    await house.install()
    house.entry.runtime_data.publisher.async_ignore(next(iter(house.repairs)), True)
    await house.load_whole([switches("Heat", "turn_on", conditions=[template])])
    assert [each["ignored"] for each in (await house.ask("run"))["findings"]] == [still]
