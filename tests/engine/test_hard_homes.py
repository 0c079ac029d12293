"""Homes built to be expensive. They are given as plain data: loading them would take far longer."""

# ruff: noqa: E501  (one case to a line)

import pytest

from custom_components.automationscheck.engine import limits
from custom_components.automationscheck.engine.budget import Budget
from custom_components.automationscheck.engine.checker import Checker, check
from custom_components.automationscheck.engine.checks.steps import busy_loop
from custom_components.automationscheck.engine.model.home import Entity, Home, Routine
from custom_components.automationscheck.engine.templates.evaluate import builtins
from custom_components.automationscheck.render.renderer import Renderer

from .build import GATE, LAMP, do, fired, if_, number, off, on, rule, state, toggle, when
from .timed import paired, timed, waiting, with_timer

LIGHTS_ON = rule("opponent", GATE, on(LAMP))


def report(*automations, scripts=None, entities=None):
    return check(
        Home(
            tuple(
                Routine(f"automation.{each['id']}", each["alias"], each["id"], each) for each in automations
            ),
            tuple(
                Routine(f"script.{key}", key, key, {"sequence": steps})
                for key, steps in (scripts or {}).items()
            ),
            entities=entities or {},
        )
    )


def only_finding(*automations, **home):
    result = report(*automations, **home)
    assert result.skipped == ()
    (finding,) = (each for each in result.findings if each.type != "fires_on_reconnect")
    home = Home(finding.routines)
    assert all(len(each.message) < 1500 for each in Renderer(home, "en").report(result).findings)
    return finding


def call(name):
    return {"action": f"script.{name}"}


@pytest.mark.parametrize(
    "scripts",
    [
        {"s0": [off(LAMP), call("s0")]},
        {"s0": [call("s1")], "s1": [off(LAMP), call("s0")]},
        {f"s{n}": [call(f"s{n + 1}")] * 2 for n in range(40)} | {"s40": [off(LAMP)]},
        {f"s{n}": [*(call(f"s{m}") for m in range(12)), off(LAMP)] for n in range(12)},
    ],
    ids=["itself", "each-other", "forty-layers", "all-call-all"],
)
def test_scripts(scripts):
    assert only_finding(LIGHTS_ON, rule("x", GATE, call("s0")), scripts=scripts).type == "conflict"


def test_layers_with_conditions_are_said_to_be_read_in_part():
    scripts = {
        f"s{n}": [if_(state(f"switch.k{n}_{k}", "on"), call(f"s{n + 1}")) for k in (0, 1)] for n in range(40)
    }
    result = report(LIGHTS_ON, rule("x", GATE, call("s0")), scripts=scripts | {"s40": [off(LAMP)]})
    assert [finding.type for finding in result.findings] == ["conflict"]
    assert ([gap.name for gap in result.partly_checked], result.skipped) == (["x"], ())


def test_groups_that_contain_each_other():
    entities = {
        "group.a": Entity(members=("group.b",)),
        "group.b": Entity(members=("group.a", "group.b", LAMP)),
    }
    automation = rule("x", when("group.a"), do("group.b", "homeassistant.toggle"))
    found = report(automation, entities=entities).findings
    assert [(each.severity, each.type) for each in found] == [("error", "group_cycle")]


@pytest.mark.parametrize(("step", "severity"), [(toggle, "error"), (on, "note")])
def test_a_long_ring(step, severity):
    ring = [rule(f"r{n}", when(f"switch.s{n}"), step(f"switch.s{(n + 1) % 1500}")) for n in range(1500)]
    finding = only_finding(*ring)
    assert (finding.type, finding.severity, len(finding.routines)) == ("loop", severity, 1500)


@pytest.mark.parametrize(
    "step", [lambda n: (on, off)[n % 2](LAMP), lambda n: on(LAMP, brightness=n % 250 + 1)]
)
def test_a_crowd_fighting_over_one_light(step):
    finding = only_finding(*(rule(f"r{n}", GATE, step(n)) for n in range(400)))
    assert (finding.type, len(finding.routines)) == ("conflict", 400)


@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [
        (
            "stale_after_delay",
            (GATE, {"delay": 60}, on(LAMP)),
            (when("binary_sensor.gate", "off"), off(LAMP)),
        ),
        (
            "chained_conflict",
            (GATE, on(LAMP), on("input_boolean.f")),
            (when("input_boolean.f", "on"), off(LAMP)),
        ),
        ("race", (GATE, toggle(LAMP)), (GATE, toggle(LAMP))),
    ],
)
def test_other_crowds(kind, first, second):
    finding = only_finding(*(rule(f"r{n}", *(first, second)[n % 2]) for n in range(400)))
    assert (finding.type, len(finding.routines)) == (kind, 400)


@pytest.mark.parametrize(
    "step",
    [
        lambda n: if_(state(f"switch.s{n}", "on"), off(LAMP)),
        lambda n: if_(state(f"switch.s{n}", "on"), off(LAMP), else_=on(LAMP)),
        lambda n: if_(state(f"switch.s{n}", "on"), {"stop": ""}),
        lambda n: if_(state(f"switch.s{n}", "on"), {"delay": 1}),
        lambda n: if_(
            number("sensor.s", above=n),
            toggle("input_boolean.f"),
            {"variables": {"v": "{{ v | default(0) ~ 1 }}"}},
        ),
    ],
    ids=["one-way", "both-ways", "stops", "delays", "memory"],
)
def test_two_thousand_ifs(step):
    automation = rule("x", GATE, *map(step, range(2000)), if_(state("switch.last", "on"), off(LAMP)))
    assert only_finding(LIGHTS_ON, automation).type == "conflict"


def test_a_huge_templated_automation():
    triggers = [when(f"binary_sensor.b{n}", id=f"t{n}") for n in range(129)] + [GATE | {"id": "gate"}]

    def tower(n):
        step = do("{{ lamps[" + str(n % 9) + "] }}", "light.turn_{{ trigger.to_state.state }}")
        for depth in range(14):
            test = (
                f"{{{{ trigger.id != 't{(n + depth) % 129}' and states('sensor.s{depth}') | int(0) > {n} }}}}"
            )
            step = if_(test, step)
        return step

    steps = [*map(tower, range(334)), if_(fired("gate"), off(LAMP))]
    automation = rule("x", triggers, *steps, variables={"lamps": [f"light.l{n}" for n in range(9)]})
    assert only_finding(LIGHTS_ON, automation).type == "conflict"


def nested(depth):
    step = off(LAMP)
    for _ in range(depth):
        step = {"sequence": [step]}
    return step


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([nested(limits.NESTING + 1)], "limit_nesting"),
        ([{"delay": 0}] * (limits.STEPS + 1), "limit_steps"),
        ([{"odd": 1}], "unreadable"),
    ],
)
def test_past_a_limit_the_rest_is_still_checked(steps, reason):
    result = report(LIGHTS_ON, rule("other", GATE, off(LAMP)), rule("x", GATE, *steps))
    (skip,) = result.skipped
    assert (skip.name, reason == skip.reason.key, len(result.findings), result.checked) == ("x", True, 1, 2)


DOUBLING = "{% set a = [a, a] %}" * 60


@pytest.mark.parametrize(
    "expression",
    [
        "{{ 9 ** 9 ** 9 ** 9 > 1 }}",
        "{{ 'x' * 10 ** 12 }}",
        "{{ range(99999) | map('string') | map('replace', '1', '1' * 9999) | list }}",
        "{% for a in range(999) %}{% for b in range(999) %}{% for c in range(999) %}x{% endfor %}{% endfor %}{% endfor %}",
        "{% set a = 1 %}" + DOUBLING + "{{ a }}",
        "{% set a = states('sensor.a') %}" + DOUBLING + "{{ a | tojson }}",
        "{% set a = 'xx' %}" + "{% set a = a ~ a %}" * 60 + "{{ a }}",
        "{% set a = 99999 %}" + "{% set a = a * a %}" * 60 + "{{ a }}",
        "{{ ('a' * 40 ~ '!') is match('(a+)+$') }}",
        "{{ ('a' * 999) is search('a*a*a*a*a*a*b') }}",
        "{{ '%999999999999d' % 1 }}{{ '%999999999999d' | format(1) }}{{ 'x'.center(10 ** 12) }}",
        "{{ 1.5 | round(999999999) }}{{ 5 | round(-999999999) }}{{ [1] | tojson(999999999999) }}",
        "{% macro m() %}{{ m() }}{{ m() }}{% endmacro %}{{ m() }}",
        "{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}",
        "{{ ''.__class__.__mro__[1].__subclasses__() }}",
        "{{ " + " ~ ".join(f"('a' if is_state('switch.s{n}', 'on') else 'b')" for n in range(99)) + " == 'a' }}",
    ],
    ids=range(16),
)  # fmt: skip
def test_a_hostile_template_is_left_unread(expression):
    automation = rule("x", GATE, off(LAMP), only_if={"or": [expression, state("switch.s", "on")]})
    result = report(LIGHTS_ON, automation)
    assert result.skipped == ()
    # Some of them also raise in Home Assistant, or give a list.
    assert {each.type for each in result.findings} - {"broken_template", "impossible_condition"} == {
        "conflict"
    }


def work_for(make, size):
    automations, entities = make(size)
    routines = tuple(
        Routine(f"automation.{each['id']}", each["id"], each["id"], each) for each in automations
    )
    budget = Budget()
    result = Checker().check(Home(routines, entities=entities), budget)
    assert (result.skipped, result.partly_checked) == ((), ())
    return budget.spent


def switching(number, entity_id):
    return (on, off)[number % 2](entity_id)


def one_lamp_at_many_times(size):
    times = [{"trigger": "time", "at": f"{n // 60:02}:{n % 60:02}"} for n in range(size)]
    return [rule(f"r{n}", at, switching(n, LAMP)) for n, at in enumerate(times)], {}


def many_lamps_under_many_modes(size):
    rules = [
        rule(f"r{n}", GATE, switching(n, "light.all"), only_if=state("sensor.mode", f"m{n}"))
        for n in range(size)
    ]
    return rules, {"light.all": Entity(members=tuple(f"light.l{n}" for n in range(30)))}


def watchers_of_a_large_group(size):
    rules = [
        rule(f"r{n}", when("light.all", ("on", "off")[n % 2]), switching(n, "fan.f")) for n in range(size)
    ]
    return rules, {"light.all": Entity(members=tuple(f"light.l{n}" for n in range(size)))}


@pytest.mark.parametrize(
    "make", [one_lamp_at_many_times, many_lamps_under_many_modes, watchers_of_a_large_group]
)
def test_the_work_grows_no_faster_than_the_home(make):
    assert work_for(make, 400) < 12 * work_for(make, 40)


def test_variables_that_double_are_given_up_and_that_is_said():
    variables = {"v0": "x"} | {f"v{n + 1}": [f"{{{{ v{n} }}}}"] * 2 for n in range(60)}
    doubling = rule(
        "x", GATE, {"variables": variables}, do("input_text.t", "set_value", value="{{ v60 }}"), off(LAMP)
    )
    result = report(LIGHTS_ON, doubling)
    assert [(gap.name, gap.reason.key) for gap in result.partly_checked] == [("x", "limit_value")]
    assert (len(result.findings), result.checked) == (1, 2)


@pytest.mark.parametrize(
    ("limit", "reason"),
    [("SEARCH_WORK", "limit_search"), ("CHECK_WORK", "limit_search"), ("READING_WORK", "limit_reading")],
)
def test_past_the_budget_the_user_is_told(monkeypatch, limit, reason):
    monkeypatch.setattr(limits, limit, 10)
    monkeypatch.setattr(limits, "CHECK_WORK_PER_ROUTINE", 0)
    result = report(LIGHTS_ON, rule("x", GATE, off(LAMP)))
    assert ("x", reason) in [(gap.name, gap.reason.key) for gap in result.partly_checked]
    assert (result.findings, result.checked, result.skipped) == ((), 2, ())


@pytest.mark.parametrize(("count", "partly"), [(16, []), (17, ["reader"])])
def test_past_the_depth_of_a_search_the_user_is_told(count, partly):
    flag = "input_boolean.flag"
    reader = rule("reader", GATE, *[on(LAMP)] * count, only_if=state(flag, "on"))
    assert [gap.name for gap in report(rule("writer", GATE, on(flag)), reader).partly_checked] == partly


def test_a_search_that_fails_costs_only_its_own_automations(monkeypatch, caplog):
    monkeypatch.setattr(busy_loop, "_spins", lambda *_: {}[0])
    spinning = rule("x", GATE, {"repeat": {"while": "{{ true }}", "sequence": []}})
    result = report(LIGHTS_ON, rule("other", GATE, off(LAMP)), spinning)
    assert ([gap.name for gap in result.partly_checked], len(result.findings)) == (["x"], 1)
    assert "KeyError" in caplog.text


@pytest.mark.parametrize("shape", ["delays", "waits", "pairs", "timers", "one timer"])
def test_two_hundred_holds_on_one_light(shape):
    def hold(n):
        sensor, timer = f"binary_sensor.s{n}", f"timer.t{n if shape == 'timers' else 0}"
        if shape == "delays":
            return [timed(f"a{n}", when(sensor, "on"), 60 + n)]
        if shape == "waits":
            return [waiting(f"a{n}", sensor)]
        if shape == "pairs":
            return paired(when(sensor, "on"), when(sensor, "off"), f"a{n}")
        return with_timer(f"a{n}", sensor, timer, duration=60 + n)

    result = report(*[each for n in range(200) for each in hold(n)][:200])
    assert [each.type for each in result.findings] == ["cut_short"] * (shape != "one timer")
    assert (result.skipped, result.partly_checked) == ((), ())
    for told in Renderer(Home(()), "en").report(result).findings:
        assert len(told.message) < 6000


def test_a_list_of_records_that_a_loop_builds_is_given_up_early():
    def work_for(count):
        listing = (
            "{% set found = namespace(cells=[]) %}{% for cell in "
            + str([f"sensor.cell_{n}" for n in range(count)])
            + " %}"
            "{% if not has_value(cell) %}{% set found.cells = found.cells + [{'id': cell}] %}"
            "{% elif states(cell) | float(100) < 20 %}{% set found.cells = found.cells + [{'id': cell, 'low': true}] %}"
            "{% endif %}{% endfor %}{{ found.cells | count > 0 }}"
        )
        config, budget = rule("x", GATE, on(LAMP), only_if=listing), Budget()
        result = Checker().check(Home((Routine("automation.x", "x", "x", config),)), budget)
        assert (result.skipped, result.partly_checked) == ((), ())
        return budget.spent

    assert work_for(60) < 3 * work_for(30)


@pytest.mark.parametrize(("last", "loops"), [("person.guest", True), ("person.number_0", False)])
def test_a_loop_behind_tests_of_many_people_is_played_through(last, loops):
    nobody = [{"condition": "not", "conditions": [state(f"person.number_{n}", "home")]} for n in range(12)]
    step = if_([*nobody, state(last, "home")], toggle("switch.plug"))
    result = report(rule("x", when("switch.plug"), step, mode="queued"))
    assert ("self_trigger" in {each.type for each in result.findings}) == loops
    assert result.partly_checked == ()


def doubts(count):
    """Tests that cannot be read, each of which doubles the situations to try."""
    return [f"{{{{ states | count > {n} }}}}" for n in range(count)]


def self_triggers(config):
    result = report(config)
    assert result.partly_checked == ()
    return [each.severity for each in result.findings if each.type == "self_trigger"]


@pytest.mark.parametrize(("mode", "expected"), [("single", []), ("restart", ["error"])])
def test_an_automation_that_is_always_busy_needs_no_playing_through(mode, expected):
    steps = [toggle("switch.plug"), *(if_(test, toggle("switch.plug")) for test in doubts(20)), {"delay": 1}]
    assert self_triggers(rule("x", when("switch.plug"), *steps, mode=mode)) == expected


def test_attributes_that_nothing_notices_do_not_multiply_the_situations():
    counted = " + ".join(f"(1 if is_state('switch.number_{n}', 'on') else 0)" for n in range(7))
    step = on(LAMP, brightness="{{ " + counted + " }}", color_temp_kelvin="{{ now().strftime('%H') | int }}")
    assert self_triggers(rule("x", when(LAMP, "on"), step)) == ["note"]


@pytest.mark.parametrize(("read", "is_heard"), [("context.user_id", True), ("attributes.source", False)])
def test_a_context_changes_with_any_attribute(read, is_heard):
    trigger = {"trigger": "template", "value_template": f"{{{{ states.media_player.tv.{read} is none }}}}"}
    (behaviour,) = report(rule("x", trigger, on(LAMP))).behaviours
    assert [each.watches("volume_level") for each in behaviour.firings] == [is_heard]


@pytest.mark.parametrize("name", ["count", "first", "join"])
def test_no_builtin_is_given_an_overgrown_value(name):
    assert builtins.environment().call_filter(name, ["x"] * 100)
    with pytest.raises(builtins.TooCostlyError):
        builtins.environment().call_filter(name, ["x"] * limits.VALUE_SIZE)


def test_the_search_ends_at_a_note_if_no_loop_could_be_proven():
    steps = [if_(test, toggle("switch.plug")) for test in doubts(20)]
    assert self_triggers(rule("x", when("switch.plug"), *steps, mode="queued")) == ["note"]
