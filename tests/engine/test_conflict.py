"""Each row pairs a fault with a near miss."""

# ruff: noqa: E501  (one case to a line)

import pytest

from .build import GATE, LAMP, do, event, fired, if_, number, off, on, rule, state, toggle, when

WARNING, NOTE = "warning conflict", "note conflict"
WET, DRY = state("binary_sensor.rain", "on"), state("binary_sensor.rain", "off")


def paired(table):
    """For rows of (first, clashing second, harmless second)."""
    return pytest.mark.parametrize(
        ("first", "second", "expected"),
        [
            pytest.param(first, second, expected, id=f"{name}-{'fault' if expected else 'near-miss'}")
            for name, (first, *seconds) in table.items()
            for second, expected in zip(seconds, (WARNING, ""), strict=True)
        ],
    )


def clock(**window):
    return {"condition": "time"} | window


def crossing(**bounds):
    return {"trigger": "numeric_state", "entity_id": "sensor.wind"} | bounds


def zone(name, kind="enter"):
    return {"trigger": "zone", "entity_id": "person.kim", "zone": name, "event": kind}


def becomes(template):
    return {"trigger": "template", "value_template": template}


@paired(
    {
        "edges": (GATE, when("binary_sensor.gate", from_="off"), when("binary_sensor.gate", from_="on")),
        "not-to": (GATE, when("binary_sensor.gate", not_to="off"), when("binary_sensor.gate", not_to="on")),
        "hold": (GATE | {"for": 90}, GATE | {"for": "00:01:30"}, GATE | {"for": {"minutes": 2}}),
        "crossings": (crossing(above=10), crossing(above=30), crossing(below=30)),
        "event-data": (event("dial", side=1), event("dial", side=1, long=True), event("dial", side=2)),
        "pattern": (
            {"trigger": "time", "at": "09:20"},
            {"trigger": "time_pattern", "minutes": "/10"},
            {"trigger": "time_pattern", "minutes": "/15"},
        ),
        "pattern-seconds": (
            {"trigger": "time_pattern", "seconds": "/20"},
            {"trigger": "time_pattern", "seconds": 40},
            {"trigger": "time_pattern", "seconds": 30},
        ),
        "time-helper": (
            {"trigger": "time", "at": "input_datetime.wake"},
            {"trigger": "time", "at": ["06:00", "input_datetime.wake"]},
            {"trigger": "time", "at": ["06:00", "input_datetime.sleep"]},
        ),
        "sun": (
            {"trigger": "sun", "event": "sunset", "offset": "-00:10:00"},
            {"trigger": "sun", "event": "sunset", "offset": {"minutes": -10}},
            {"trigger": "sun", "event": "sunset"},
        ),
        "zone": (zone("zone.home"), when("person.kim", "home"), when("person.kim", from_="home")),
        "zones": (zone("zone.gym"), zone("zone.work", "leave"), zone("zone.work")),
        "template": (
            GATE,
            becomes("{{ states.binary_sensor.gate.state == 'on' }}"),
            becomes("{{ is_state('binary_sensor.gate', 'off') }}"),
        ),
        "state-changed": (
            GATE,
            event("state_changed", entity_id="binary_sensor.gate"),
            event("state_changed", entity_id="binary_sensor.rain"),
        ),
    }
)
async def test_triggers(lab, first, second, expected):
    assert await lab.verdict(rule("A", first, on(LAMP)), rule("B", second, off(LAMP))) == expected


@paired(
    {
        "states": (WET, {"not": DRY}, {"not": WET}),
        "or": (WET, {"or": [DRY, number("sensor.wind", above=3)]}, {"or": [DRY, WET | {"enabled": False}]}),
        "ranges": (number("sensor.wind", above=5), number("sensor.wind", below=6), number("sensor.wind", below=5)),
        "not-range": (
            {"not": number("sensor.wind", above=5)},
            {"not": number("sensor.wind", below=5)},
            {"not": number("sensor.wind", below=6)},
        ),
        "midnight": (clock(after="23:00", before="02:00"), clock(before="01:00"), clock(after="02:00", before="23:00")),
        "weekday": (clock(weekday="sat"), "{{ now().weekday() >= 5 }}", "{{ now().isoweekday() < 6 }}"),
        "clock-text": (clock(after="08:30"), "{{ now().strftime('%H:%M') <= '08:30' }}", "{{ now().strftime('%H:%M') < '08:30' }}"),
        "hour": (clock(after="08:00"), "{{ now().hour <= 8 }}", "{{ now().strftime('%H') | int < 8 }}"),
        "sun": (state("sun.sun", "above_horizon"), {"condition": "sun", "after": "sunrise"}, {"condition": "sun", "after": "sunset"}),
        "daylight": (state("sun.sun", "above_horizon"), clock(after="17:00"), clock(after="23:30", before="02:00")),
        "rounding": (number("sensor.wind", above=5, below=6), "{{ states('sensor.wind') | float > 5 }}", "{{ states('sensor.wind') | int > 5 }}"),
        "arithmetic": (number("sensor.wind", above=10), "{{ states('sensor.wind') | float * 2 - 1 < 21 }}", "{{ 30 - states('sensor.wind') | float * 2 > 10 }}"),
        "blocks": (
            WET,
            "{% set s = states('binary_sensor.rain') %}{% if s == 'on' %} true {% else %} false {% endif %}",
            "{% set s = states('binary_sensor.rain') %}{% if s | upper == 'ON' %} false {% else %} true {% endif %}",
        ),
        "attribute": (state("fan.roof", "eco", attribute="preset_mode"), "{{ state_attr('fan.roof', 'preset_mode') in ['eco', 'low'] }}", "{{ is_state_attr('fan.roof', 'preset_mode', 'low') }}"),
        "elevation": (state("sun.sun", "above_horizon"), number("sun.sun", attribute="elevation", below=4), number("sun.sun", attribute="elevation", below=-4)),
        "zone-count": (state("person.kim", "home"), number("zone.home", below=2), number("zone.home", below=1)),
        "brightness": (state("light.shed", "off"), {"not": number("light.shed", attribute="brightness", above=9)}, number("light.shed", attribute="brightness", above=9)),
        "position": (state("cover.roof", "closed"), number("cover.roof", attribute="current_position", below=9), number("cover.roof", attribute="current_position", above=9)),
        "unavailable": ({"not": WET}, state("binary_sensor.rain", "unavailable"), {"not": DRY}),
        "unreadable": ("{{ states.lock | count > 1 }}", "{{ states.fan | count > 1 }}", "{{ not states.lock | count > 1 }}"),
        "duration": (WET | {"for": 600}, {"not": WET | {"for": 900}}, {"not": WET | {"for": 300}}),
    }
)  # fmt: skip
async def test_conditions(lab, first, second, expected):
    pair = rule("A", GATE, on(LAMP), only_if=first), rule("B", GATE, off(LAMP), only_if=second)
    assert await lab.verdict(*pair) == expected


@paired(
    {
        "light": (on(LAMP, brightness=128), on(LAMP, brightness_pct=20), on(LAMP, brightness_pct=50)),
        "tint": (on(LAMP, rgb_color=[0, 0, 255]), on(LAMP, color_temp_kelvin=2700), on(LAMP, color_name="blue")),
        "toggle": (on(LAMP), toggle(LAMP), on(LAMP, effect="glow")),
        "cover": (do("cover.roof", "close_cover"), do("cover.roof", "set_cover_position", position=5), do("cover.roof", "set_cover_position", position=0)),
        "valve": (do("valve.main", "open_valve"), do("valve.main", "close_valve"), do("valve.main", "set_valve_position", position=100)),
        "climate": (on("climate.den"), do("climate.den", "set_hvac_mode", hvac_mode="off"), do("climate.den", "set_hvac_mode", hvac_mode="cool")),
        "fan": (off("fan.roof"), do("fan.roof", "set_percentage", percentage=30), do("fan.roof", "set_percentage", percentage=0)),
        "lock": (do("lock.shed", "open"), do("lock.shed", "lock"), do("lock.shed", "unlock")),
        "alarm": (do("alarm_control_panel.a", "alarm_disarm"), do("alarm_control_panel.a", "alarm_arm_night"), do("alarm_control_panel.b", "alarm_arm_night")),
        "stream": tuple(do("media_player.tv", "play_media", media_content_id=name, media_content_type="music", **more) for name, more in (("jazz", {}), ("rock", {}), ("rock", {"announce": True}))),
        "media": (do("media_player.tv", "media_play"), off("media_player.tv"), on("media_player.tv")),
        "vacuum": (do("vacuum.bot", "return_to_base"), do("vacuum.bot", "start"), do("vacuum.bot", "stop")),
        "humidifier": (do("humidifier.h", "set_humidity", humidity=40), do("humidifier.h", "set_humidity", humidity=60), do("humidifier.h", "set_mode", mode="eco")),
        "water-heater": (off("water_heater.w"), do("water_heater.w", "set_operation_mode", operation_mode="eco"), do("water_heater.w", "set_temperature", temperature=50)),
        "siren": (on("siren.s"), do("siren.s", "homeassistant.turn_off"), do("siren.t", "homeassistant.turn_off")),
        "number": (do("number.n", "set_value", value=2), do("number.n", "set_value", value="{{ 1 + 2 }}"), do("number.n", "set_value", value="2.0")),
        "timer": (do("timer.t", "start"), do("timer.t", "cancel"), do("timer.t", "start", duration=5)),
        "counter": (do("counter.c", "set_value", value=1), do("counter.c", "set_value", value=2), do("counter.d", "set_value", value=2)),
        "last-word": (on(LAMP), {"sequence": [on(LAMP), off(LAMP)]}, {"sequence": [off(LAMP), on(LAMP)]}),
        "zero-delay": (on(LAMP), {"sequence": [{"delay": 0}, off(LAMP)]}, {"sequence": [{"delay": 1}, off(LAMP)]}),
        "maybe-delay": (if_(WET, on(LAMP)), {"sequence": [if_(DRY, {"delay": 5}), off(LAMP)]}, {"sequence": [if_(WET, {"delay": 5}), off(LAMP)]}),
        "stop": (if_(WET, on(LAMP)), {"sequence": [if_(DRY, {"stop": ""}), off(LAMP)]}, {"sequence": [if_(WET, {"stop": ""}), off(LAMP)]}),
        "for-each": (on(LAMP), *({"repeat": {"for_each": items, "sequence": do("{{ repeat.item }}", "light.turn_off")}} for items in (["light.a", LAMP], ["light.a"]))),
        "count": (on(LAMP), *({"repeat": {"count": count, "sequence": off(LAMP)}} for count in (9, 0))),
        "variable": (if_(WET, on(LAMP)), *({"sequence": [{"variables": {"v": "on"}}, if_(test, {"variables": {"v": "off"}}), do(LAMP, "light.turn_{{ v }}")]} for test in (WET, DRY))),
        "namespace": (on(LAMP), *(do("{% set n = namespace(l=[]) %}{% for r in " + rooms + " %}{% set n.l = n.l + ['light.' ~ r] %}{% endfor %}{{ n.l }}", "light.turn_off") for rooms in ("['a', 'yard']", "['a']"))),
        "opened-tilt": (do("cover.a", "open_cover_tilt"), *(do("cover.a", "set_cover_tilt_position", tilt_position=n) for n in (0, 100))),
        "own-flag": (on(LAMP), *({"sequence": [on("input_boolean.f"), state("input_boolean.f", value), off(LAMP)]} for value in ("on", "off"))),
    }
)  # fmt: skip
async def test_steps(lab, first, second, expected):
    assert await lab.verdict(rule("A", GATE, first), rule("B", GATE, second)) == expected


async def test_the_finding_explains_itself(lab):
    finding = await lab.render_report(
        rule("Up", GATE, on(LAMP), only_if=number("sensor.wind", above=5)),
        rule(
            "Down",
            [when("sensor.x"), GATE | {"id": "g"}],
            if_([fired("g"), WET], off(LAMP), else_=on("fan.f")),
        ),
    )
    assert finding["message"] == (
        "When binary_sensor.gate changes to On, “Down” sets light.yard to Off and “Up” sets it to On.\n"
        "This happens when:\n- binary_sensor.rain is On\n- sensor.wind is above 5"
    )
    assert {location["path"] for location in finding["locations"]} == {
        "triggers/0",
        "triggers/1",
        "actions/0",
        "actions/0/then/0",
    }


async def test_the_id_never_changes(lab):
    """Users' ignored repairs are stored under it."""
    (finding,) = await lab.check(
        rule("b", GATE, on(LAMP), alias="Any"), rule("a", GATE, off(LAMP), alias="Name")
    )
    assert finding.id == "conflict_ba07909d90098c65"


async def test_old_spelling(lab):
    trigger = {"platform": "state", "entity_id": "sensor.x, binary_sensor.gate"}
    old = {
        "alias": "Old",
        "trigger": trigger,
        "action": {"service": "light.turn_off", "data_template": {"entity_id": LAMP}},
    }
    assert await lab.verdict(rule("A", GATE, on(LAMP)), old) == WARNING


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (WET, "{{ states('binary_sensor.rain') | md5 == 'x' }}"),
        (number("sensor.wind", above="input_number.gale"), number("sensor.wind", below="input_number.calm")),
        (clock(after="input_datetime.dusk"), clock(before="input_datetime.dawn")),
        (state("sun.sun", "below_horizon"), "{{ states('sensor.time').split(':')[0] | int < 9 }}"),
    ],
)
async def test_what_may_keep_them_apart_makes_a_note(lab, first, second):
    pair = rule("A", GATE, on(LAMP), only_if=first), rule("B", GATE, off(LAMP), only_if=second)
    assert await lab.verdict(*pair) == NOTE


async def test_events_picked_by_different_fields_make_a_note(lab):
    pair = rule("A", event("dial", device="x"), on(LAMP)), rule("B", event("dial", serial="y"), off(LAMP))
    assert await lab.verdict(*pair) == NOTE


async def test_a_slight_difference_makes_a_note(lab):
    assert (
        await lab.verdict(
            rule("A", GATE, on(LAMP, brightness=200)), rule("B", GATE, on(LAMP, brightness=204))
        )
        == NOTE
    )


@pytest.mark.parametrize(("count", "expected"), [(8, WARNING), (9, NOTE)])
async def test_clocks_that_meet_only_in_a_far_fetched_situation(lab, count, expected):
    tests = [state(f"switch.s{n}", "on") for n in range(count)]
    poll = rule("B", {"trigger": "time_pattern", "minutes": "/5"}, off(LAMP), only_if=tests)
    assert await lab.verdict(rule("A", {"trigger": "time", "at": "03:00"}, on(LAMP)), poll) == expected


@pytest.mark.parametrize(
    ("window", "situation"),
    [({"before": "sunrise"}, "it is before sunrise"), ({"after": "sunset"}, "it is after sunset")],
)
async def test_the_sun_in_words(lab, window, situation):
    dark = {"condition": "sun"} | window
    finding = await lab.render_report(rule("A", GATE, on(LAMP), only_if=dark), rule("B", GATE, off(LAMP)))
    assert finding["situation"] == situation


async def test_an_assumption_is_stated(lab):
    finding = await lab.render_report(
        rule("A", GATE, on(LAMP), only_if="{{ states | count > 1 }}"), rule("B", GATE, off(LAMP))
    )
    assert finding["assumptions"] == ["{{ states | count > 1 }} is true"]


async def test_a_flag_that_holds_the_other_back_prevents_it(lab):
    pair = (
        rule(name, GATE, on("input_boolean.busy"), step, only_if=state("input_boolean.busy", "off"))
        for name, step in (("A", on(LAMP)), ("B", off(LAMP)))
    )
    assert WARNING not in await lab.verdict(*pair)


@pytest.mark.parametrize(
    ("call", "expected"), [({"action": "script.slow"}, ""), (on("script.slow"), WARNING)]
)
async def test_only_a_direct_call_waits_for_the_script(lab, call, expected):
    pair = rule("A", GATE, on(LAMP)), rule("B", GATE, call, off(LAMP))
    assert await lab.verdict(*pair, script={"slow": {"sequence": {"delay": 9}}}) == expected


@pytest.mark.parametrize(("data", "expected"), [({}, WARNING), ({"room": "hall"}, "")])
async def test_script_fields_win_over_its_variables(lab, data, expected):
    script = {"dark": {"variables": {"room": "yard"}, "sequence": do("light.{{ room }}", "light.turn_off")}}
    pair = rule("A", GATE, on(LAMP)), rule("B", GATE, {"action": "script.dark", "data": data})
    assert await lab.verdict(*pair, script=script) == expected


async def test_unresolved_targets_are_counted(lab):
    await lab.check(rule("A", GATE, on(LAMP), do("{{ states('input_text.which') }}", "light.turn_off")))
    assert lab.report.changing_steps == 2
    assert {routine.name: count for routine, count in lab.report.unresolved.items()} == {"A": 1}


@pytest.mark.parametrize("name", ["A", "Z"])
@pytest.mark.parametrize(("select", "expected"), [("input_select.mode", ""), ("input_select.other", WARNING)])
async def test_replaced_options_count_whichever_automation_is_read_first(lab, name, select, expected):
    first = rule("M", GATE, do("input_select.mode", "select_first"))
    night = rule("N", GATE, do("input_select.mode", "select_option", option="Night"))
    replaces = rule(name, event("season"), do(select, "set_options", options=["Night", "Day"]))
    selects = {"mode": {"options": ["Day", "Night"]}}
    assert await lab.verdict(first, night, replaces, input_select=selects) == expected
