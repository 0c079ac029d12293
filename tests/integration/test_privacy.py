"""No secret reaches anything that a user can read."""

import json
import re

from homeassistant.helpers import area_registry as ar
import probatio
import pytest

from ..faults import furnish
from ..frontend.conftest import Card
from ..house import DOMAIN, fight

KEYPAD = """
- alias: Unlock
  triggers: {trigger: event, event_type: keypad, event_data: {%s }}
  conditions: %s
  actions: {action: input_boolean.turn_on, target: {entity_id: input_boolean.lamp}}
- alias: Lock
  triggers: {trigger: event, event_type: keypad}
  actions: {action: input_boolean.turn_off, target: {entity_id: input_boolean.lamp}}
"""


@pytest.fixture
async def shown(house, hass, hass_ws_client):
    """All that every outlet shows."""

    async def shown():
        if house.entry is None:
            await house.install(show_notes=True)
        card, result = Card(await hass_ws_client(hass)), await house.ask("run")
        outlets = [result, dict(house.sensor.attributes), await card.ask("overview")]
        outlets += [issue.translation_placeholders for issue in house.repairs.values()]
        outlets += [await card.ask("finding", finding_id=each["id"]) for each in result["findings"]]
        outlets.append(await card.ask("explain", entity_id="input_boolean.lamp"))
        assert result["findings"] or result["skipped"]
        return json.dumps(outlets, default=str, ensure_ascii=False).lower()

    return shown


@pytest.mark.parametrize("value", [480913, "sword-fish", "zq", 4809.13, "x9k2m" * 60])
async def test_a_secret_is_shown_by_its_name(house, shown, value):
    house.write("secrets.yaml", {"word": value})
    await house.load(KEYPAD % ("who: !secret word", "[]"))
    text = await shown()
    assert "with who !secret word" in text
    assert str(value)[:20] not in text


@pytest.mark.parametrize("value", [480913, "swordfish"])
@pytest.mark.parametrize("later", ["word: other", "word: 'typo", "word: 2026-02-30", "word: !!bool x", None])
async def test_it_stays_hidden_whatever_happens_to_the_file(house, shown, value, later):
    house.write("secrets.yaml", {"word": value})
    await house.load(KEYPAD % ("who: !secret word", "[]"))
    house.write("secrets.yaml", later) if later else (house.folder / "secrets.yaml").unlink()
    assert str(value) not in await shown()


async def test_a_broken_secrets_file_is_not_quoted_in_the_log(house, shown, caplog):
    house.write("secrets.yaml", {"word": "swordfish"})
    await house.load(KEYPAD % ("who: !secret word", "[]"))
    house.write("secrets.yaml", "word: 'swordfish")
    await shown()
    assert "swordfish" not in caplog.text


@pytest.mark.parametrize("value", [480913, "swordfish"])
@pytest.mark.parametrize("above", ["", "# It was swordfish, and then 480913.\n"])
@pytest.mark.parametrize("in_a_new_file", [False, True])
async def test_a_value_is_hidden_once_it_is_made_a_secret(house, shown, value, above, in_a_new_file):
    await house.load(KEYPAD % (f"who: {value}", "[]"))
    assert str(value) in await shown()
    house.write("secrets.yaml", {"word": value})
    assert str(value) in await shown()
    automations = above + KEYPAD % ("who: !secret word", "[]")
    house.write("keypad.yaml", automations)
    await house.load("!include keypad.yaml" if in_a_new_file else automations)
    text = await shown()
    assert "with who !secret word" in text
    assert str(value) not in text


async def test_a_rejection_stops_quoting_a_value_that_is_made_a_secret(house, shown):
    await house.load("- {alias: Rejected, triggers: {trigger: swordfish}, actions: []}")
    assert "swordfish" in await shown()
    house.write("secrets.yaml", {"word": "swordfish"})
    await house.load("- {alias: Rejected, triggers: {trigger: !secret word }, actions: []}")
    assert "swordfish" not in await shown()


async def test_a_reload_of_scripts_alone_hides_a_value_that_is_made_a_secret(house):
    script = "greet: {sequence: {action: input_boolean.turn_on, entity_id: %s }}"
    await house.load(script % "input_boolean.swordfish", "script")
    await house.install()
    await house.settle()
    assert "swordfish" in str(house.sensor.attributes)
    house.write("secrets.yaml", {"word": "input_boolean.swordfish"})
    await house.load(script % "!secret word", "script")
    await house.settle()
    repairs = [issue.translation_placeholders for issue in house.repairs.values()]
    assert repairs
    assert "swordfish" not in str([house.sensor.attributes, repairs])


@pytest.mark.parametrize("above", ["", "# A new line.\n"])
async def test_a_written_value_that_only_equals_a_secret_is_shown(house, shown, above):
    house.write("secrets.yaml", {"wifi_name": "cottage"})
    await house.load(KEYPAD % ("who: cottage", "[]"))
    assert "with who cottage" in await shown()
    await house.load(above + KEYPAD % ("who: cottage", "[]"))
    assert "with who cottage" in await shown()


async def test_a_secret_of_a_subfolder(house, shown):
    house.write("more/secrets.yaml", {"word": 480913})
    house.write("more/keypad.yaml", KEYPAD % ("who: !secret word", "[]"))
    await house.load("!include more/keypad.yaml")
    assert "with who !secret word" in await shown()


async def test_an_environment_variable(house, shown, monkeypatch):
    monkeypatch.setenv("WORD", "swordfish")
    await house.load(KEYPAD % ("who: !env_var WORD", "[]"))
    assert "with who !env_var word" in await shown()


@pytest.mark.parametrize(
    ("data", "condition"),
    [
        ('code: "739164"', "[]"),
        ("user: {pinCode: 739164}", "[]"),
        ("access_token: [739164]", "[]"),
        ("", "\"{{ trigger.event.data.code == '739164' }}\""),
        ("", "\"{{ trigger.event.data['pin'] | int == 739164 }}\""),
        ("", "{condition: state, entity_id: input_text.alarm_code, state: '739164'}"),
    ],
)
async def test_a_code_is_hidden_wherever_it_came_from(house, shown, data, condition):
    await house.load(KEYPAD % (data, condition))
    assert "739164" not in await shown()


STEP = """
- triggers: {trigger: event, event_type: keypad}
  variables: {entered: "{{ trigger.event.data.code }}"}
  actions: [%s]
"""


@pytest.mark.parametrize(
    "automations",
    [
        KEYPAD % ("usercode: '739164'", "[]"),
        KEYPAD % ("""payload: '{"pin": "739164"}'""", "[]"),
        KEYPAD % ("", """["{{ trigger.event.data.code == '739164' "]"""),
        KEYPAD % ("", "{condition: state, entity_id: input_text.hidden, state: '739164'}"),
        KEYPAD % ("", "{condition: state, entity_id: input_text.named, state: '739164'}"),
        KEYPAD % ("", """["{{ states.input_text.hidden.state == '739164' }}"]"""),
        STEP % """{condition: "{{ entered == '739164' and nobody }}"}, {event: go}""",
        STEP % "{event: go, event_data: {code: '{{ 739164 if nobody else 1 }}'}}",
        STEP % """{event: go, event_data: {password: "{{ 'sesame' if nobody else '' }}"}}""",
        STEP % "{event: go, event_data: {at: 'rtsp://admin:739164@cam/{{ nobody }}'}}",
        "- use_blueprint: {path: keypad.yaml, input: {pin: '739164'}}" + KEYPAD % ("", "[]"),
    ],
)
async def test_a_code_is_known_by_where_it_stands(house, hass, shown, automations):
    hass.states.async_set("input_text.hidden", "", {"mode": "password"})
    hass.states.async_set("input_text.named", "", {"friendly_name": "Alarm code"})
    blueprint = """
    blueprint: {name: Keypad, domain: automation, input: {pin: }}
    triggers: {trigger: event, event_type: keypad, event_data: {typed: !input pin }}
    actions: {action: input_boolean.turn_on, target: {entity_id: input_boolean.lamp}}
    """
    house.write("blueprints/automation/keypad.yaml", blueprint)
    await house.load(automations)
    text = await shown()
    assert ("739164" in text, "sesame" in text, "•••" in text) == (False, False, True)


@pytest.mark.parametrize(
    "variables",
    [
        {"code_ok": "{{ is_state('input_select.mode', 'night') }}"},
        {"said": "{{ 'Wrong code' }}", "more": "{{ said and is_state('input_select.mode', 'night') }}"},
        {"code_from": "input_select.mode"},
    ],
)
async def test_a_state_or_an_entity_beside_a_code_is_shown(house, shown, variables):
    night = "{condition: state, entity_id: input_select.mode, state: night}"
    await house.load(KEYPAD % ("", f"{night}\n  variables: {variables}"))
    assert "input_select.mode is night" in await shown()


@pytest.mark.parametrize(
    ("who", "declared", "given"),
    [
        ("!input who", "", "who: !secret word "),
        ("!input who", "", "who: !secret number "),
        ("!input who", "{default: !env_var WORD }", ""),
        ("!env_var WORD", "{default: nobody}", ""),
    ],
)
async def test_a_secret_in_a_blueprint_or_its_inputs(house, shown, monkeypatch, who, declared, given):
    monkeypatch.setenv("WORD", "swordfish")
    house.write("secrets.yaml", {"word": "swordfish", "number": 480913})
    blueprint = """
    blueprint: {name: Keypad, domain: automation, input: {who: %s }}
    triggers: {trigger: event, event_type: keypad, event_data: {who: %s }}
    actions: {action: input_boolean.turn_on, target: {entity_id: input_boolean.lamp}}
    """
    house.write("blueprints/automation/keypad.yaml", blueprint % (declared, who))
    await house.load(f"- use_blueprint: {{path: keypad.yaml, input: {{{given}}}}}" + KEYPAD % ("", "[]"))
    text = await shown()
    assert ("swordfish" in text, "480913" in text, "with who !" in text) == (False, False, True)


@pytest.mark.parametrize(
    ("data", "variable", "test", "given"),
    [
        ("code: !input given ", "1", "true", "'739164'"),
        ("", "'{{ trigger.event.data.code }}'", "!input given", "\"{{ entered == '739164' and nobody }}\""),
        ("", "!input given", "\"{{ entered == '739164' and nobody }}\"", "'{{ trigger.event.data.code }}'"),
    ],
)
async def test_a_code_that_blueprint_and_input_make_together(house, shown, data, variable, test, given):
    blueprint = f"""
    blueprint: {{name: Keypad, domain: automation, input: {{given: }}}}
    triggers: {{trigger: event, event_type: keypad, event_data: {{{data}}}}}
    variables:
      entered: {variable}
    conditions:
      - condition: template
        value_template: {test}
    actions: {{action: input_boolean.turn_on, target: {{entity_id: input_boolean.lamp}}}}
    """
    house.write("blueprints/automation/keypad.yaml", blueprint)
    instance = f"- use_blueprint: {{path: keypad.yaml, input: {{given: {given}}}}}"
    await house.load(instance + KEYPAD % ("", "[]"))
    text = await shown()
    assert ("739164" in text, "•••" in text) == (False, True)


async def test_other_data_is_shown(house, shown):
    house.write("secrets.yaml", {"word": 480913, "port": 739164, "user": "changes"})
    await house.load(KEYPAD % ("who: !secret word, spindle: 739164", "[]"))
    assert "spindle 739164" in await shown()


async def test_what_a_template_or_script_makes_of_a_secret(house, shown):
    house.write("secrets.yaml", {"word": "sword-fish"})
    await house.load(
        """
        greet:
          variables: {word: !secret word }
          sequence: {action: input_text.set_value, entity_id: input_text.a, data: {value: "Hi {{ word }}!"}}
        """,
        "script",
    )
    other = {"action": "input_text.set_value", "entity_id": "input_text.a", "data": {"value": "Bye"}}
    first, second = fight()
    await house.load([first | {"actions": {"action": "script.greet"}}, second | {"actions": other}])
    assert "sword" not in await shown()


async def test_a_short_secret_damages_no_other_text(house, hass, shown):
    hass.states.async_set("light.home_office", "on", {"friendly_name": "Home office"})
    house.write("secrets.yaml", {"zone_name": "home"})
    automations = (KEYPAD % ("zone: !secret zone_name", "[]")).replace(
        "input_boolean.lamp", "light.home_office"
    )
    await house.load_whole(automations.replace("input_boolean", "light").replace("Unlock", "Coming home"))
    assert "with zone !secret zone_name" in await shown()
    (finding,) = (await house.ask("run"))["findings"]
    assert (finding["entity"], finding["automation_a"]) == ("light.home_office", "Coming home")
    assert "“Coming home” sets Home office to On" in finding["message"]


@pytest.mark.parametrize("value", ["swordfish, tail", "swordfish" * 99])
@pytest.mark.parametrize(
    "part",
    ["triggers: []\n  actions: {delay: %s }", "actions: []\n  triggers: {trigger: state, entity_id: %s }"],
)
async def test_a_rejection_quotes_no_secret(house, shown, value, part):
    house.write("secrets.yaml", {"word": value})
    await house.load(f"- alias: Rejected\n  {part % '!secret word'}")
    text = await shown()
    assert "swordfish" not in text
    assert "could quote a secret" in text


async def test_the_store_holds_no_secret(house, hass, hass_storage):
    house.write("secrets.yaml", {"word": "swordfish"})
    await house.load(KEYPAD % ("", "{condition: trigger, id: !secret word }"))
    await house.install()
    house.entry.runtime_data.publisher.async_ignore(*house.repairs)
    await hass.config_entries.async_unload(house.entry.entry_id)
    stored = json.dumps(hass_storage[f"{DOMAIN}.ignored"])
    assert "unknown_trigger_id" in stored
    assert "swordfish" not in stored


PICK = "{action: input_select.select_option, entity_id: input_select.mode, data: {option: %s }}"
LEVEL = "{action: input_number.set_value, entity_id: input_number.level, data: {value: %s }}"
BROKEN = {
    "entity": "{action: homeassistant.turn_on, entity_id: !secret entity }",
    "entity in a template": "{wait_template: \"{{ is_state(entity, 'on') }}\"}",
    "entity built": "{action: homeassistant.turn_on, target: {entity_id: 'light.{{ word }}'}}",
    "entity near": "{action: homeassistant.turn_on, entity_id: !secret near }",
    "area": "{action: homeassistant.turn_on, target: {area_id: !secret word }}",
    "area near": "{action: homeassistant.turn_on, target: {area_id: !secret area }}",
    "action": "{action: !secret entity }",
    "action built": "{action: 'notify.app_{{ word }}'}",
    "option": PICK % "!secret word",
    "schema": LEVEL % "!secret word",
    "range": LEVEL % "!secret number",
    "extra key": "{action: input_boolean.turn_on, entity_id: input_boolean.lamp, data: {code: 739164}}",
    "data": "{action: input_boolean.turn_on, entity_id: input_boolean.lamp, data: '{{ {word: 1} }}'}",
    "code": "{action: hub.open, data: {code: 739164}}",
    "password": "{action: hub.open, data: {password: swordfish}}",
    "duration": "{delay: '{{ word }}'}",
    "conversion": "{delay: '{{ word | int }}'}",
    "comparison": "{wait_template: '{{ word > 5 }}'}",
    "key": "{delay: \"{{ {'a': 1}[word] + 1 }}\"}",
    "whole template": "{delay: !secret template }",
    "whole template with a name": "{delay: !secret name }",
    "code in a template": "{wait_template: \"{{ states('input_text.pin') > 739164 }}\"}",
    "code beside a name": "{wait_template: \"{{ pin == '739164' }}\"}",
    "constant": "{condition: \"{{ true if states('input_text.a') == word or 'x' else false }}\"}",
    "unread": "{action: script.greet, data: {who: !secret word }}",
}
SECRETS = {
    "word": "swordfish",
    "entity": "light.swordfish",
    "near": "light.swordfishes_lam",
    "area": "swordfish_pon",
    "number": 739164,
    "template": "{{ 'swordfish' + 1 }}",
    "name": "{{ swordfish }}",
}


@pytest.mark.parametrize("case", BROKEN)
async def test_a_step_that_fails_gives_no_secret_away(house, hass, hass_storage, shown, case):
    schema = probatio.Schema({"code": probatio.In([1]), "password": probatio.Coerce(int)})
    hass.services.async_register("hub", "open", print, schema)
    hass.states.async_set("light.swordfishes_lamp", "on", {"friendly_name": "Lamp"})
    hass.states.async_set("input_text.pin", "")
    hass.states.async_set("input_text.a", "")
    ar.async_get(hass).async_create("Swordfish pond")
    await furnish(house)
    house.write("secrets.yaml", SECRETS)
    used = [
        f"{name}: !secret {name} "
        for name in ("word", "entity")
        if re.search(rf"\{{.*\b{name}\b.*\}}\}}", BROKEN[case])
    ]
    await house.load(
        f"- triggers: {{trigger: event, event_type: go}}\n  variables: {{{', '.join(used)}}}\n"
        f"  actions: {BROKEN[case]}"
    )
    text = await shown()
    assert "rejected" not in text
    assert not re.findall(".{0,60}(?:swordfish|739.?164).{0,20}", text)


async def test_a_dropped_automation_gives_no_secret_away(house):
    house.write("secrets.yaml", SECRETS)
    await house.load(
        "".join(f"- {{id: !secret word , triggers: [], actions: {{delay: {n}}}}}\n" for n in (1, 2))
    )
    await house.install()
    (finding,) = (await house.ask("run"))["findings"]
    assert "!secret word" in finding["reason"]
    assert "swordfish" not in json.dumps(finding)


@pytest.mark.parametrize("written", ["light.hal", "!secret entity "])
async def test_a_suggestion_is_hidden_only_for_a_secret(house, hass, written):
    hass.states.async_set("light.hall", "on")
    house.write("secrets.yaml", {"entity": "light.hal"} if "!" in written else {"entity": "x"})
    trigger = f"{{trigger: state, entity_id: {written}}}"
    await house.load(f"- {{triggers: {trigger}, actions: {{event: go, event_data: {{a: !secret entity }}}}}}")
    await house.install()
    (finding,) = (await house.ask("run"))["findings"]
    assert finding["suggestion"] == ("•••" if "!" in written else "light.hall")


def rivals(trigger, conditions="[]", more="id: first"):
    return f"""
- {more}
  alias: First
  triggers: {trigger}
  conditions: {conditions}
  actions: {{action: input_boolean.turn_on, target: {{entity_id: input_boolean.lamp}}}}
- id: second
  alias: Second
  triggers: {trigger}
  actions: {{action: input_boolean.turn_off, target: {{entity_id: input_boolean.lamp}}}}
"""


@pytest.mark.parametrize(
    ("trigger", "value", "is_public"),
    [
        ("{trigger: state, entity_id: sensor.panel, to: '602214'}", "602214", False),
        ("{trigger: event, event_type: button, event_data: {command: arm_quickly}}", "arm_quickly", False),
        ("{trigger: event, event_type: tag_scanned, event_data: {tag_id: 0a-7f}}", "0a-7f", False),
        ("{trigger: numeric_state, entity_id: sensor.panel, above: 27.25}", "27.25", True),
        ("{trigger: time, at: '06:47:00'}", "6:47", True),
        ("{trigger: state, entity_id: input_select.mode, to: night}", "night", True),
    ],
)
async def test_any_user_reads_only_what_is_safe(house, hass, trigger, value, is_public):
    hass.states.async_set("sensor.panel", "0")
    await house.load(rivals(trigger))
    await house.install()
    assert value in str(await house.ask("run"))
    (repair,) = house.repairs.values()
    assert [value in str(each) for each in (house.sensor.attributes, repair.translation_placeholders)] == [
        is_public
    ] * 2
    await house.call("automation.turn_off", entity_id="all")


@pytest.mark.parametrize(
    ("secret", "test", "value"),
    [
        ({"777123": "owner"}, "states('sensor.panel') in kept", "777123"),
        (564738, "states('sensor.panel') | int(0) == kept + 1", "564739"),
        ("marzipan", "states('sensor.panel') == kept | upper", "marzipan"),
    ],
)
async def test_what_follows_from_a_secret_is_neither_shown_nor_written(
    house, hass, shown, secret, test, value
):
    hass.states.async_set("sensor.panel", "0")
    house.write("secrets.yaml", {"word": secret})
    more = "id: first\n  variables: {kept: !secret word}"
    await house.load(rivals("{trigger: state, entity_id: sensor.panel}", f'"{{{{ {test} }}}}"', more))
    assert value not in await shown()
    (finding,) = (await house.ask("run"))["findings"]
    fixes = (await house.ask("propose_fixes", finding_id=finding["id"]))["fixes"]
    assert value not in str(fixes).lower()
    assert [each["title"] for each in fixes if each["can_apply"]] == ["Let “Second” win"]


@pytest.mark.parametrize("was_written_out", [False, True])
async def test_an_id_that_is_a_secret_reaches_no_link_and_no_store(
    house, hass_storage, shown, was_written_out
):
    door = "{trigger: state, entity_id: input_boolean.door}"
    house.write("secrets.yaml", {"word": "quince_jelly"})
    if was_written_out:
        await house.load(rivals(door, more="id: quince_jelly"))
        assert "edit/quince_jelly" in await shown()
    await house.load(rivals(door, more="id: !secret word"))
    assert "quince" not in await shown()
    house.entry.runtime_data.publisher.async_ignore(next(iter(house.repairs)), True)
    await house.settle(60)
    ours = {key: data for key, data in hass_storage.items() if key.startswith(DOMAIN)}
    assert (f"{DOMAIN}.ignored" in ours, "quince" in str(ours)) == (True, False)


async def test_a_rejected_automation_loses_its_link_once_its_id_is_made_a_secret(house, shown):
    rejected = "- {id: %s , alias: Rejected, triggers: {trigger: nothing}, actions: []}"
    await house.load(rejected % "quince_jelly")
    assert "edit/quince_jelly" in await shown()
    house.write("secrets.yaml", {"word": "quince_jelly"})
    await house.load(rejected % "!secret word")
    assert "quince" not in await shown()


async def test_a_code_under_a_misspelt_field_is_hidden_in_its_fix(house, hass):
    schema = probatio.Schema({"code": str})
    hass.services.async_register("safe", "open", lambda _: None, schema)
    await house.load([fight()[0] | {"actions": [{"action": "safe.open", "data": {"cod": "24681357"}}]}])
    await house.install()
    (finding,) = (await house.ask("run"))["findings"]
    (fix,) = (await house.ask("propose_fixes", finding_id=finding["id"]))["fixes"]
    assert ("code:" in fix["diff"], "24681357" in str(fix)) == (True, False)


async def test_an_entity_id_that_follows_a_secret_alias_is_hidden(house, shown):
    house.write("secrets.yaml", {"word": "Quince Jelly"})
    automations = rivals("{trigger: state, entity_id: input_boolean.door}")
    await house.load(automations.replace("alias: First", "alias: !secret word"))
    assert "quince" not in await shown()
