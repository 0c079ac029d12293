"""How flaws become findings: which trigger they name, how they are joined, and what they rule out."""

from dataclasses import replace

import pytest

from custom_components.automationscheck.engine.checker import check

from .build import GATE, LAMP, NOTIFY, do, event, number, off, on, rule, state, when

GROUPS = {"up": {"entities": [LAMP, "group.down"]}, "down": {"entities": ["group.up"]}}


@pytest.mark.parametrize(
    ("filters", "verdict"), [("", "error broken_template"), ("| float(0)", "warning conflict")]
)
async def test_a_condition_that_always_raises_takes_part_in_no_conflict(lab, filters, verdict):
    first = rule("A", GATE, on(LAMP), only_if=f"{{{{ states('sensor.heat') {filters} > 5 }}}}")
    assert await lab.verdict(first, rule("B", GATE, off(LAMP))) == verdict


async def test_a_fault_on_one_trigger_names_that_trigger(lab):
    told = await lab.render_report(
        rule("A", [GATE, event("tap")], {"delay": "{{ trigger.to_state.attributes.n }}"})
    )
    assert (told["severity"], told["type"]) == ("warning", "broken_template")
    assert "trigger 2" in told["message"]
    assert "trigger 1" not in told["message"]


async def test_one_missing_entity_in_many_places_is_one_finding(flat):
    first = rule("A", when("light.hal"), NOTIFY, only_if="{{ is_state('light.hal', 'on') }}")
    second = rule("B", event("tap"), off("light.hal"), only_if=state("light.hal", "on"))
    told = await flat.lab.render_report(first, second)
    assert (told["type"], told["entity"], told["suggestion"]) == ("unknown_entity", "light.hal", "light.hall")
    assert told["automations"] == ["A", "B"]
    assert len(flat.lab.report.findings[0].locations) == 4


@pytest.mark.parametrize("awaited", ["light.gone", "light", "*"])
async def test_what_may_yet_appear_is_not_missing(flat, awaited):
    assert await flat.lab.verdict(rule("A", event("tap"), on("light.gone"))) == "error unknown_entity"
    home = flat.lab.home
    waiting = replace(home, inventory=replace(home.inventory, awaited=frozenset({awaited})))
    assert not check(waiting, include_disabled=True).findings


async def test_somebody_elses_blueprint_gets_one_note_for_all_its_faults_and_users(flat):
    flat.write(
        "blueprints/automation/theirs.yaml",
        """
        blueprint: {name: Theirs, domain: automation, source_url: "https://example.com/a"}
        triggers: [{trigger: event, event_type: tap}]
        actions: [{action: notify.phone, data: {message: "{{ one }}", title: "{{ other }}"}}]
        """,
    )
    told = await flat.lab.render_report(
        *({"alias": name, "use_blueprint": {"path": "theirs.yaml"}} for name in "AB")
    )
    assert (told["severity"], told["automations"]) == ("note", ["A", "B"])


async def test_a_call_to_groups_that_contain_each_other_is_no_conflict(lab):
    rules = rule("A", GATE, do("group.up", "light.turn_on")), rule("B", GATE, off(LAMP))
    assert await lab.verdict(*rules, group=GROUPS) == "error group_cycle"


async def test_a_group_that_lists_itself_passes_calls_on_but_gets_stuck(lab):
    lab.hass.states.async_set(LAMP, "on")
    rules = rule("A", GATE, do("group.own", "light.turn_on")), rule("B", GATE, off(LAMP))
    verdict = await lab.verdict(*rules, group={"own": {"entities": [LAMP, "group.own"]}})
    assert sorted(verdict.split(", ")) == ["warning conflict", "warning group_cycle"]
    await lab.set(LAMP, "off")
    assert lab.hass.states.is_state("group.own", "on")


@pytest.mark.parametrize(("written", "meant"), [("ligth.hall", "light.hall"), ("light.pump", None)])
async def test_no_entity_of_another_domain_is_suggested(flat, written, meant):
    told = await flat.lab.render_report(rule("A", when(written), NOTIFY))
    assert (told["type"], told["suggestion"]) == ("unknown_entity", meant)


async def test_a_range_that_must_not_hold_is_said_as_one(lab):
    mild = number("sensor.heat", above=10, below=20)
    first = rule("A", GATE, on(LAMP), only_if={"not": [mild]})
    told = await lab.render_report(first, rule("B", GATE, off(LAMP)))
    assert "sensor.heat is not between 10 and 20" in told["message"]


@pytest.mark.parametrize(
    ("source", "heard", "verdict"),
    [
        (", source_url: 'https://example.com/a'", "status", ""),
        (", source_url: 'https://example.com/a'", "other", "note self_trigger"),
        ("", "status", "note self_trigger"),
    ],
)
async def test_a_doubtful_loop_that_only_a_blueprints_author_could_mend(flat, source, heard, verdict):
    flat.write(
        "blueprints/automation/theirs.yaml",
        f"""
        blueprint: {{name: Theirs, domain: automation, input: {{status: , other: {{default: }}}}{source}}}
        variables: {{status: !input status }}
        triggers: [{{trigger: state, entity_id: !input {heard} }}]
        conditions: "{{{{ (states(status) | from_json).pending }}}}"
        actions:
          - {{action: input_text.set_value, entity_id: !input status, data: {{value: "{{{{ now() }}}}"}}}}
        """,
    )
    given = dict.fromkeys(("status", heard), "input_text.status")
    instance = {"use_blueprint": {"path": "theirs.yaml", "input": given}}
    assert await flat.lab.verdict(instance, input_text={"status": {}}) == verdict
    assert not flat.lab.report.partly_checked


@pytest.mark.parametrize(("tested", "verdict"), [("tap", ""), ("tab", "error unknown_trigger_id")])
async def test_a_trigger_id_in_an_unneeded_template_of_a_large_blueprint(flat, tested, verdict):
    costly = "{% for each in range(200) %}{{ each + 1 }}{% endfor %}"
    flat.write(
        "blueprints/automation/theirs.yaml",
        f"""
        blueprint: {{name: Theirs, domain: automation, source_url: "https://example.com/a"}}
        triggers: [{{trigger: event, event_type: tap, id: tap}}]
        variables: {{costly: "{costly}", unneeded: "{{{{ trigger.id == '{tested}' }}}}"}}
        actions: [{{event: done}}]
        """,
    )
    assert await flat.lab.verdict({"use_blueprint": {"path": "theirs.yaml"}}) == verdict
