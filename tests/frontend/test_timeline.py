"""A finding's timeline, in its message and as the card gets it."""

import pytest

from tests.engine.build import LAMP
from tests.engine.timed import DOOR, MOTION, timed, waiting

from .conftest import Card

TOLD = {
    "en": [
        ("At the start", "door changes to On, so “door” switches yard on for 3 minutes."),
        (
            "30 seconds after the start",
            "motion changes to On, so “motion” wants yard on "
            "until motion changes to Off and stays so for 2 minutes.",
        ),
        ("3 minutes after the start", "“door” switches yard off, although it should stay on."),
    ],
    "de": [
        ("Zu Beginn", "Sobald door auf Ein wechselt, schaltet „door“ yard ein, und zwar für 3 Minuten."),
        (
            "30 Sekunden nach Beginn",
            "Sobald motion auf Ein wechselt, soll yard laut „motion“ eingeschaltet bleiben, "
            "bis motion auf Aus wechselt und 2 Minuten lang so bleibt.",
        ),
        ("3 Minuten nach Beginn", "„door“ schaltet yard zu früh aus."),
    ],
}


@pytest.mark.parametrize("language", TOLD)
async def test_the_timeline_is_told_once(house, hass, hass_ws_client, language):
    hass.config.language = language
    await house.install()
    for entity_id in (DOOR, MOTION, LAMP):
        hass.states.async_set(entity_id, "off", {"friendly_name": entity_id.partition(".")[2]})
    await house.load_whole([waiting(), timed()])
    (finding,) = (await house.ask("run"))["findings"]
    details = await Card(await hass_ws_client(hass)).ask("finding", finding_id=finding["id"])
    moments = [
        (each["time"], "".join(span["text"] for span in each["spans"])) for each in details["timeline"]
    ]
    assert moments == TOLD[language]
    assert (
        "\n".join(f"{n}. {time}: {says}" for n, (time, says) in enumerate(moments, 1)) in finding["message"]
    )
    assert not any(passage["ordered"] for passage in details["passages"])
