"""A template that is evaluated again gives what it would give the first time."""

from dataclasses import replace

import pytest

from custom_components.automationscheck.engine.checker import Checker, check
from custom_components.automationscheck.engine.model.home import Entity, Home, Routine
from custom_components.automationscheck.engine.templates.evaluate.evaluator import TemplateEvaluator

from .build import GATE, LAMP, NOTIFY, do, event, fired, if_, off, on, rule

FLAG, OTHER_FLAG = "input_boolean.flag", "input_boolean.other"
COPY = "0"


def home(*configs, script=None, **rest):
    """A copy of the first automation is read first, since a template is kept from its second use."""
    configs = (configs[0] | {"id": COPY}, *configs)
    automations = tuple(Routine(f"automation.{c['id']}", c["id"], c["id"], c) for c in configs)
    scripts = (Routine("script.s", "s", "s", {"sequence": script}),) if script else ()
    return Home(automations, scripts, **rest)


def call(**data):
    return {"action": "script.s", "data": data}


def lamp_values(report, attribute=""):
    """What each automation can send to the lamp."""
    return {
        each.routine.name: [e.value for e in each.effects if (e.entity, e.attribute) == (LAMP, attribute)]
        for each in report.behaviours
        if not each.routine.is_script and each.routine.name != COPY
    }


@pytest.fixture
def evaluated(monkeypatch):
    templates, evaluate = [], TemplateEvaluator._evaluate
    monkeypatch.setattr(
        TemplateEvaluator,
        "_evaluate",
        lambda self, template, *rest: templates.append(template) or evaluate(self, template, *rest),
    )
    return templates


def test_a_script_is_evaluated_again_only_for_other_values(evaluated):
    script = [on(LAMP, brightness="{{ level | int * 2 }}")]
    callers = [rule(f"r{n}", event(f"e{n}"), call(level=n % 2 + 1, unread=n)) for n in range(9)]
    report = check(home(*callers, script=script))
    assert lamp_values(report, "brightness") == {f"r{n}": [(n % 2 + 1) * 2] for n in range(9)}
    assert len(evaluated) == 4  # The very first is not kept, and the last is for the script on its own.


@pytest.mark.parametrize(
    ("first", "second"), [(1, True), (1, 1.0), (1, "1"), ([1], [True]), ({"a": 1}, {"a": 1.0})]
)
def test_values_that_python_takes_for_equal_are_told_apart(first, second):
    script = [if_("{{ [given] | string == " + repr(str([first])) + " }}", on(LAMP), else_=[off(LAMP)])]
    report = check(
        home(rule("a", GATE, call(given=first)), rule("b", GATE, call(given=second)), script=script)
    )
    assert lamp_values(report) == {"a": ["on"], "b": ["off"]}


def test_a_helper_that_the_caller_has_set_counts():
    script = [if_("{{ is_state('input_boolean.flag', 'on') }}", on(LAMP), else_=[off(LAMP)])]
    steps = {"a": on(FLAG), "b": off(FLAG), "c": on(OTHER_FLAG)}
    report = check(
        home(*(rule(name, event(name), step, call()) for name, step in steps.items()), script=script)
    )
    assert lamp_values(report) == {"a": ["on"], "b": ["off"], "c": ["on", "off"]}


def test_each_branch_sees_the_helpers_that_it_has_set():
    def branch(set_to):
        return [do([FLAG, OTHER_FLAG], f"input_boolean.turn_{set_to}"), follow]

    follow = if_("{{ is_state(which, 'on') }}", on(LAMP), else_=[off(LAMP)])
    which = {"which": "{{ 'input_boolean.flag' if now().hour < 12 else 'input_boolean.other' }}"}
    triggers = [event("up") | {"id": "up"}, event("down")]
    config = rule("a", triggers, if_(fired("up"), *branch("on"), else_=branch("off")), variables=which)
    _, behaviour = check(home(config)).behaviours
    down = behaviour.firings[1]
    sent = {each.value for each in behaviour.effects if each.entity == LAMP and each.guard.firings & down.bit}
    assert sent == {"off"}


def test_a_state_is_read_at_each_caller_s_own_time():
    script = [on(LAMP, brightness="{{ states('sensor.level') | int }}")]
    report = check(home(rule("a", GATE, call()), rule("b", event("b"), NOTIFY, call()), script=script))
    times = {name: value.var.when for name, (value,) in lamp_values(report, "brightness").items()}
    assert times["a"] < times["b"]


def test_each_caller_is_read_again_when_what_the_template_looked_up_changes():
    script = [if_("{{ 'Day' in state_attr('input_select.mode', 'options') }}", on(LAMP), else_=[off(LAMP)])]
    before = home(rule("a", GATE, call()), rule("b", event("b"), call()), script=script)
    checker = Checker()
    for options, value in ((("Day", "Night"), "on"), (("Night",), "off")):
        report = checker.check(replace(before, entities={"input_select.mode": Entity(options=options)}))
        assert lamp_values(report) == {"a": [value], "b": [value]}


def test_trigger_ids_are_noted_for_each_automation():
    def tests_an_id(name):
        return rule(
            name,
            event(name) | {"id": "up"},
            if_("{{ kind == 'upp' }}", NOTIFY),
            variables={"kind": "{{ trigger.id }}"},
        )

    report = check(home(tests_an_id("a"), tests_an_id("b")))
    assert [[each.id for each in behaviour.tested_ids] for behaviour in report.behaviours] == [["upp"]] * 3
