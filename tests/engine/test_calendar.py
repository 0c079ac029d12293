"""What the home's place says about the sun, and a workday sensor's settings about the week."""

from datetime import date, datetime, time, timedelta

from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.sun import get_astral_event_date
from homeassistant.util import dt as dt_util
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry, async_fire_time_changed

from custom_components.automationscheck.engine.model.daylight import HomeLocation, daylight_at

from .build import GATE, LAMP, off, on, rule, state

CONFLICT, IMPOSSIBLE = "warning conflict", "warning impossible_condition"
SITES = {
    "Berlin": HomeLocation(52.5, 13.4, 0, "Europe/Berlin"),
    "Singapore": HomeLocation(1.3, 103.8, 0, "Asia/Singapore"),
    "Vigo": HomeLocation(42.2, -8.7, 0, "Europe/Madrid"),
    "Kashgar": HomeLocation(39.5, 76, 1300, "Asia/Shanghai"),
    "Auckland": HomeLocation(-36.8, 174.8, 0, "Pacific/Auckland"),
    "Apia": HomeLocation(-13.8, -171.8, 0, "Pacific/Apia"),
    "Reykjavik": HomeLocation(64.1, -21.9, 0, "Atlantic/Reykjavik"),
    "Tromso": HomeLocation(69.6, 19, 0, "Europe/Oslo"),
    "McMurdo": HomeLocation(-77.8, 166.7, 0, "Antarctica/McMurdo"),
}


async def move(hass, name):
    hass.config.latitude, hass.config.longitude, hass.config.elevation, zone = SITES[name]
    await hass.config.async_set_time_zone(zone)


@pytest.mark.parametrize("name", SITES)
@pytest.mark.parametrize("event", ["sunrise", "sunset"])
async def test_every_day_of_a_year_is_within_the_bounds(hass, name, event):
    await move(hass, name)
    first, last = getattr(daylight_at(SITES[name]), event)
    for day in range(365):
        if moment := get_astral_event_date(hass, event, date(2027, 1, 1) + timedelta(days=day)):
            local = dt_util.as_local(moment)
            clock = local.hour * 3600 + local.minute * 60
            assert any(first <= clock + shift <= last for shift in (-86_400, 0, 86_400)), local


@pytest.mark.parametrize(
    ("name", "at", "sun", "verdict"),
    [
        ("Berlin", "21:00", "above_horizon", CONFLICT),
        ("Singapore", "21:00", "above_horizon", ""),
        ("Berlin", "09:00", "below_horizon", ""),
        ("Vigo", "09:00", "below_horizon", CONFLICT),
        ("Reykjavik", "23:30", "above_horizon", CONFLICT),
        ("Reykjavik", "13:00", "below_horizon", ""),
        ("Tromso", "11:30", "below_horizon", CONFLICT),
        ("Tromso", "01:00", "above_horizon", CONFLICT),
    ],
)
async def test_the_sun_at_a_time_of_day(lab, name, at, sun, verdict):
    await move(lab.hass, name)
    trigger = {"trigger": "time", "at": at}
    rules = rule("a", trigger, on(LAMP), only_if=state("sun.sun", sun)), rule("b", trigger, off(LAMP))
    assert await lab.verdict(*rules) == verdict


@pytest.mark.parametrize(
    ("name", "event", "hours", "window", "verdict"),
    [
        ("Berlin", "sunset", 3, {"before": "sunrise"}, ""),
        ("Singapore", "sunset", 3, {"before": "sunrise"}, IMPOSSIBLE),
        ("Berlin", "sunrise", -5, {"after": "sunset"}, ""),
        ("Berlin", "sunrise", -1, {"after": "sunset"}, IMPOSSIBLE),
        ("Berlin", "sunrise", 9, {"after": "sunset"}, ""),
        ("Singapore", "sunrise", 9, {"after": "sunset"}, IMPOSSIBLE),
        ("Berlin", "sunset", -9, {"before": "sunrise"}, ""),
    ],
)
async def test_an_offset_past_midnight_or_the_other_event(lab, name, event, hours, window, verdict):
    await move(lab.hass, name)
    trigger = {"trigger": "sun", "event": event, "offset": hours * 3600}
    assert await lab.verdict(rule("a", trigger, on(LAMP), only_if={"condition": "sun"} | window)) == verdict


@pytest.mark.parametrize(("hours", "verdict"), [(7, ""), (6, CONFLICT)])
async def test_late_offsets_meet_only_their_like(lab, hours, verdict):
    first, second = ({"trigger": "sun", "event": "sunset", "offset": each * 3600} for each in (6, hours))
    assert await lab.verdict(rule("a", first, on(LAMP)), rule("b", second, off(LAMP))) == verdict


async def test_which_way_an_offset_goes_by_default(lab, freezer):
    await move(lab.hass, "Berlin")
    freezer.move_to(datetime.combine(day := date(2027, 3, 1), time(12), dt_util.UTC))
    new = {"trigger": "sun.sunset", "options": {"offset": {"hours": 1}}}
    old = {"trigger": "sun", "event": "sunset", "offset": -3600}
    verdict = await lab.verdict(rule("a", new, on("switch.a")), rule("b", old, off("switch.a")))
    lab.wire_switches()
    await lab.switch_automations("turn_on")
    freezer.move_to(get_astral_event_date(lab.hass, "sunset", day))
    async_fire_time_changed(lab.hass)
    await lab.hass.async_block_till_done()
    assert verdict == {1: "", 2: CONFLICT}[len(lab.commands)]


@pytest.mark.parametrize(
    ("options", "day", "verdict"),
    [
        ({}, "sat", ""),
        ({}, "mon", CONFLICT),
        ({"excludes": ["mon"]}, "mon", ""),
        ({"excludes": []}, "sat", ""),
        ({"excludes": [], "workdays": ["holiday"]}, "sat", CONFLICT),
        ({"days_offset": 1}, "sun", CONFLICT),
        ({"days_offset": 1}, "fri", ""),
    ],
)
async def test_a_workday_sensor(lab, options, day, verdict):
    usual = {"workdays": ["mon", "tue", "wed", "thu", "fri"], "excludes": ["sat", "sun"], "days_offset": 0}
    entry = MockConfigEntry(domain="workday", options=usual | options)
    entry.add_to_hass(lab.hass)
    sensor = er.async_get(lab.hass).async_get_or_create("binary_sensor", "workday", entry.entry_id).entity_id
    first = rule("a", GATE, on(LAMP), only_if=state(sensor, "on"))
    second = rule("b", GATE, off(LAMP), only_if={"condition": "time", "weekday": day})
    assert await lab.verdict(first, second) == verdict
