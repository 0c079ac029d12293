"""Namesakes, messages, lengths of time, the home's own sensors, and what a refusal says."""

from homeassistant.core import Context
from homeassistant.exceptions import ServiceValidationError
from homeassistant.setup import async_setup_component
import probatio
import pytest

from custom_components.automationscheck.suggest.parse.request import from_sentence

from .labels import call_data, chosen


async def choices(house, request, **more):
    """None if it is refused."""
    result = await house.ask("suggest", **call_data(request), **more)
    return list(chosen(result)) if "automation" in result else None


async def steps(house, request):
    """Each action's name and entity, or a wait's minutes."""
    automation = (await house.ask("suggest", **call_data(request)))["automation"]
    return [
        step["delay"]["minutes"]
        if "delay" in step
        else " ".join((step["action"], *step.get("target", {}).values()))
        for step in automation["actions"]
    ]


async def test_a_thing_is_an_automation_only_if_the_request_says_so(sample, hass):
    assert await async_setup_component(hass, "automation", {})
    for entity_id, name in (
        ("automation.desk_off", "Desk lamp off"),
        ("automation.towel", "Towel rail"),
        ("automation.pond", "Pond pump"),
        ("script.porch_off", "Porch light off"),
    ):
        hass.states.async_set(entity_id, "on", {"friendly_name": name})
    for action, wanted in (
        ("turn off the desk lamp", "light.turn_off:light.desk"),
        ("turn on the towel rail", "switch.turn_on:switch.towel_rail"),
        ("turn off the porch light", "light.turn_off:light.porch"),
        ("turn off the towel rail automation", "automation.turn_off:automation.towel"),
        ("enable the automation Desk lamp off", "automation.turn_on:automation.desk_off"),
    ):
        assert await choices(sample, f"at sunset -> {action}") == ["sun.sunset", wanted]
    for lamp in ("desk lamp", "porch light"):
        assert (await choices(sample, f"the {lamp} turns off -> mute the TV"))[0].startswith("light.")
    result = await sample.ask("suggest", request="At sunset turn off the pond pump")
    assert "automation" not in result
    assert "automation.pond" not in result["prompt"]


async def test_a_notification_says_what_happened(sample, hass):
    gate = {"friendly_name": "Cellar {{ 1 }} {% hatch", "device_class": "opening"}
    hass.states.async_set("binary_sensor.hatch", "off", gate)
    for request, message in (
        ("Warn Sam when the back door opens at night", "The back door opens."),
        ("Notify Sam if humidity is above 80%", "Humidity is above 80%."),
        ("Notify Sam if there is a leak", "There is a leak (Washer leak sensor)."),
        ("Notify Sam at 7 pm", "It is 7 pm."),
        ("Notify Sam if the front door is unlocked at 11pm", "The front door is unlocked (Front door lock)."),
        ("Notify Sam if the back door is open when Alex leaves", "Alex leaves. The back door is open."),
        ("Notify Sam when the hatch opens", "The hatch opens (Cellar (( 1 )) (% hatch)."),
        ("Notify Sam when the back door {{ opens }}", "The back door (( opens ))."),
        (
            "At 9 pm remind Sam to feed the cat and lock the front door",
            "feed the cat and lock the front door",
        ),
        ('When the back door opens remind Sam "cook at 6pm"', "cook at 6pm"),
        ("Remind Sam at 9 pm to stir for 5 minutes", "stir for 5 minutes"),
    ):
        [step] = (await sample.ask("suggest", request=request))["automation"]["actions"]
        assert step == {"action": "notify.mobile_app_sam_phone", "data": {"message": message}}


async def test_an_action_for_a_time_starts_afresh_and_ends(sample):
    result = await sample.ask(
        "suggest", request="Turn on the extractor fan for 2 minutes when the back door opens"
    )
    assert result["automation"]["mode"] == "restart"
    assert await steps(sample, "the back door opens -> turn on the extractor fan for 2 minutes") == [
        "fan.turn_on fan.bathroom",
        2,
        "fan.turn_off fan.bathroom",
    ]


async def test_order_of_actions_that_last(sample):
    hall, desk = (f"light.turn_{{}} light.{name}".format for name in ("hall", "desk"))
    on, off = "on", "off"
    for actions, wanted in (
        ("the hall light and the desk lamp for 4 minutes", [hall(on), desk(on), 4, hall(off), desk(off)]),
        (
            "the hall light for 4 minutes and the desk lamp for 1 minute",
            [hall(on), desk(on), 1, desk(off), 3, hall(off)],
        ),
        ("the hall light for 4 minutes, then turn on the desk lamp", [hall(on), 4, hall(off), desk(on)]),
        ("the hall light and turn it off after 4 minutes", [hall(on), 4, hall(off)]),
        ("the hall light and the desk lamp 4 minutes later", [4, hall(on), desk(on)]),
    ):
        assert await steps(sample, f"When the back door opens, turn on {actions}") == wanted
    for action in (
        "dim the hall light to 20% for 4 minutes",
        "lock the front door for 4 minutes",
        "toggle the hall light for 4 minutes",
        "turn on the hall light for 0 minutes",
        "turn on the hall light in 4 minutes",
    ):
        assert await choices(sample, f"When the back door opens, {action}") is None


async def test_time_since_something_happened(sample):
    for request, wanted in (
        (
            "After ten minutes with no movement, turn off the extractor fan",
            ["motion.cleared:binary_sensor.bathroom_motion for=10", "fan.turn_off:fan.bathroom"],
        ),
        (
            "Turn the towel rail off an hour after it was switched on",
            ["switch.turned_on:switch.towel_rail for=60", "switch.turn_off:switch.towel_rail"],
        ),
        # The door need not stay open.
        (
            "Mute the TV 2 minutes after the back door opens",
            [
                "door.opened:binary_sensor.back_door",
                "delay delay=2",
                "media_player.volume_mute.mute:media_player.tv",
            ],
        ),
        ("Turn off the garage light after 10 minutes without motion", None),
        ("Turn off the hall light and the extractor fan after 10 minutes without motion", None),
        ("Turn off the hall light after 10 minutes without rain", None),
        ("Turn off the hall light and the towel rail 5 minutes after it was turned on", None),
    ):
        assert await choices(sample, request) == wanted, request


@pytest.mark.parametrize(
    ("sentence", "conditions", "actions"),
    [
        ("Shut the gate at 9 pm if it's open", ["at 9 pm", "the gate is open"], ["Shut the gate"]),
        ("Shut the gate at 9 pm if it's dark", ["at 9 pm", "it's dark"], ["Shut the gate"]),
        ("When the gate is open for 1 hour, shut it", ["the gate is open for 1 hour"], ["shut the gate"]),
        ("When the gate opens start the fan and shut it", ["the gate opens"], ["start the fan", "shut it"]),
        (
            "When the gate opens open the tap and shut it",
            ["the gate opens"],
            ["open the tap", "shut the tap"],
        ),
        (
            "At noon set the fan to 20% and the lamp to 5%",
            ["At noon"],
            ["set the fan to 20%", "set the lamp to 5%"],
        ),
        ("Open the tap for 20 minutes at 6am", ["at 6am"], ["Open the tap for 20 minutes"]),
        ("Open the tap for 20 minutes after sunset", ["after sunset"], ["Open the tap for 20 minutes"]),
        ("Open the tap 20 minutes after sunset", ["20 minutes after sunset"], ["Open the tap"]),
        ("Open the tap for half an hour after sunset", ["after sunset"], ["Open the tap for half an hour"]),
        (
            "Open the tap for 2 minutes after the gate shuts",
            ["the gate shuts"],
            ["Open the tap for 2 minutes"],
        ),
        (
            "Shut the tap 2 minutes after there is no motion",
            ["there is no motion for 2 minutes"],
            ["Shut the tap"],
        ),
        ("If Sam is home, shut the tap after 2 minutes", ["Sam is home"], ["wait 2 minutes", "shut the tap"]),
        ("Open the tap at sunset for 2 hours", ["at sunset"], ["Open the tap for 2 hours"]),
        (
            "At noon tell Sam that we eat 5 minutes after it rings",
            ["At noon"],
            ["tell Sam that we eat 5 minutes after it rings"],
        ),
    ],
)
def test_it_and_times_in_a_sentence(sentence, conditions, actions):
    assert from_sentence(sentence)[1:] == (conditions, actions)


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("When the gate opens, shut it after 2 minutes if it is still open", "before or after the wait"),
        ("Notify me 2 minutes after the gate opens if it is still open", "before or after the wait"),
        ("Turn off the lamp after 2 minutes when there is no motion", "before or after the wait"),
        ("When Sam arrives remind me to cook at 6pm", "part of the reminder"),
        ("Turn on the lamp and the fan at 20% at 8pm", "one device or for all"),
    ],
)
def test_a_time_or_level_that_could_belong_in_two_places_is_refused(sentence, reason):
    with pytest.raises(probatio.Invalid, match=reason):
        from_sentence(sentence)


async def test_the_homes_own_sensors_win(sample, hass):
    async def conditions(when):
        result = await sample.ask("suggest", request=f"Turn on the porch light {when}")
        return result["automation"]["conditions"] if "automation" in result else None

    dark, workdays = "when Sam gets home after dark", "at 6:15 on working days"
    hass.states.async_set("input_boolean.theme", "off", {"friendly_name": "Dark mode"})
    assert await conditions(dark) == [{"condition": "sun", "after": "sunset", "before": "sunrise"}]
    assert await conditions(workdays) == [
        {"condition": "time", "weekday": ["mon", "tue", "wed", "thu", "fri"]}
    ]
    for name, when in (("Dark outside", dark), ("Workday", workdays)):
        entity_id = f"binary_sensor.{name.split()[0].lower()}"
        hass.states.async_set(entity_id, "off", {"friendly_name": name})
        assert await conditions(when) == [{"condition": "state", "entity_id": entity_id, "state": "on"}]
    assert (await choices(sample, "it gets dark outside -> mute the TV"))[
        0
    ] == "state.dark:binary_sensor.dark"
    assert (await conditions("when Sam gets home after sunset"))[0]["condition"] == "sun"
    for when in ("on workdays", "when Sam gets home before dark", "when it is not dark"):
        assert await conditions(when) is None


async def test_i_am_the_person_of_the_user_who_asks(sample, hass, hass_admin_user):
    request, context = (
        "When I get home after dark, turn on the porch light",
        Context(user_id=hass_admin_user.id),
    )
    assert await choices(sample, request, context=context) is None
    hass.states.async_set("person.sam", "home", {"friendly_name": "Sam", "user_id": hass_admin_user.id})
    assert (await choices(sample, request, context=context))[:2] == ["state.arrives:person.sam", "sun.down"]
    assert await choices(sample, request) is None
    assert await choices(sample, "Alex gets home -> mute the TV", context=context)


async def test_appliances_and_buttons(sample, hass):
    hass.states.async_set("binary_sensor.dryer", "off", {"friendly_name": "Dryer", "device_class": "running"})
    assert await async_setup_component(hass, "event", {})
    remote = {"friendly_name": "Remote", "device_class": "button", "event_types": ["single", "double"]}
    hass.states.async_set("event.remote", "unknown", remote)
    for condition, wanted in (
        ("the dryer is done", "state.off:binary_sensor.dryer"),
        ("the dryer starts running", "state.on:binary_sensor.dryer"),
        ("the dryer is not done", None),
        ("I press the remote", "event.received:event.remote"),
        ("I double press the remote", "event.received:event.remote event_type=double"),
        ("I long press the remote", None),
    ):
        assert (await choices(sample, f"{condition} -> mute the TV") or [None])[0] == wanted, condition


async def test_a_refusal_says_why(sample):
    for request, parts in (
        ("At sunset turn on the hall light softly", ["does not know “softly” here"]),
        ("At sunset turn on the bedside lamp", ["could mean", "Left bedside lamp", "Right bedside lamp"]),
        ("At sunset arm the alarm", ["The nearest", "Arm alarm away", "Arm alarm home"]),
        ("Mute the TV at 8 on Mondays", ["“at 8” could be morning or evening"]),
    ):
        reason = (await sample.ask("suggest", request=request))["unmatched_details"][0]["reason"]
        assert all(part in reason for part in parts), reason
    with pytest.raises(ServiceValidationError, match="could be morning or evening"):
        await sample.ask("suggest", request="Mute the TV at 8")
    with pytest.raises(ServiceValidationError, match=r"no known command is in .*Enciende"):
        await sample.ask("suggest", request="Enciende la luz, por favor")


async def test_the_outcome_leads_the_response(sample):
    rest = [
        "unmatched",
        "unmatched_details",
        "matched_by",
        "raw_config",
        "auxiliary_config",
        "config_list",
        "prompt",
    ]
    made = await sample.ask("suggest", request="At sunset mute the TV")
    assert list(made) == ["automation", "suggestion_id", "findings", "yaml", *rest]
    assert list(await sample.ask("suggest", request="At sunset mute the moon")) == rest


async def test_a_helper_that_is_named_a_door_opens(sample, hass):
    assert await async_setup_component(hass, "input_boolean", {})
    for name in ("Shed door", "Door chime"):
        hass.states.async_set(
            f"input_boolean.{name.lower().replace(' ', '_')}", "off", {"friendly_name": name}
        )
    for verb, state in (("opens", "on"), ("closes", "off")):
        result = await sample.ask("suggest", request=f"When the shed door {verb}, turn on the hall light")
        (trigger,) = result["automation"]["triggers"]
        assert "input_boolean.shed_door" in str(trigger)
        assert trigger.get("to") == state or trigger["trigger"].endswith(f"turned_{state}")
    assert await choices(sample, "When the door chime opens, turn on the hall light") is None


async def test_the_light_is_the_one_in_the_room_of_the_motion(sample, hass):
    request = "Turn off the light after 10 minutes without motion"
    assert await steps(sample, f"{request} in the hall") == ["light.turn_off light.hall"]
    assert await choices(sample, request) is None
    assert await choices(sample, "When the front door opens, turn on the light") is None
    for name in ("bathroom_motion", "garden_motion_1", "garden_motion_2", "office_presence"):
        hass.states.async_remove(f"binary_sensor.{name}")
    assert await steps(sample, request) == ["light.turn_off light.hall"]
