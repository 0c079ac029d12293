"""Schemas judge requests, and nobody notices."""

import asyncio
import json
import logging
import threading

from homeassistant.helpers import config_validation as cv
from homeassistant.setup import async_setup_component
import probatio
import pytest

from custom_components.automationscheck.engine.budget import Budget, StoppedError
from custom_components.automationscheck.engine.model.inventory import SchemaRequest
from custom_components.automationscheck.load.actions.partial_validation import PartialValidator
from custom_components.automationscheck.load.actions.registered import RegisteredActions

LAMP = {"entity_id": ["light.x"]}
LOGGER = logging.getLogger(__name__)


def request(action, data):
    """`...` is a value that only a run can tell."""
    return SchemaRequest(
        action, tuple((key, "" if value is ... else json.dumps(value)) for key, value in data.items())
    )


async def verdict(hass, action, data):
    _, judge = await RegisteredActions(hass).async_read()
    (refusal,) = await hass.async_add_executor_job(judge, [request(action, data)], lambda: None)
    return refusal and refusal[:2]


def register(hass, schema):
    hass.services.async_register("hub", "do", lambda _: pytest.fail("called"), schema)


@pytest.mark.parametrize(
    ("action", "data", "expected"),
    [
        ("light.turn_on", LAMP | {"brightness_pct": 100}, None),
        ("light.turn_on", LAMP | {"brightness_pct": 101}, ("value", "brightness_pct")),
        ("light.turn_on", LAMP | {"brightness_pct": ...}, None),
        ("light.turn_on", {"entity_id": ..., "rgb_color": [1, 2, "x"]}, ("value", "rgb_color")),
        ("light.turn_on", LAMP | {"brightnes": ...}, ("extra", "brightnes")),
        ("light.turn_on", LAMP | {"brightness": ..., "brightness_pct": ...}, ("whole", None)),
        ("light.turn_on", {"brightness": ...}, ("whole", None)),
        ("cover.set_cover_position", {"entity_id": ...}, ("missing", "position")),
        ("cover.set_cover_position", {"entity_id": ..., "position": ...}, None),
        ("cover.nothing", {}, None),
    ],
)
async def test_core_actions(hass, action, data, expected):
    assert await async_setup_component(hass, action.partition(".")[0], {})
    assert await verdict(hass, action, data) == expected


def even(value):
    if value % 2:
        raise probatio.Invalid("odd")
    return value


def noisy(value):
    LOGGER.warning("heard")
    raise probatio.Invalid("no")


EITHER = probatio.Any(probatio.Schema({"a": int}), probatio.Schema({"b": int}))
RENAMED = probatio.All(cv.deprecated("old", "new"), probatio.Schema({"new": int}))


@pytest.mark.parametrize(
    ("schema", "data", "expected"),
    [
        ({"a": even}, {"a": 1}, None),
        ({"a": cv.positive_time_period}, {"a": "-1:00"}, ("value", "a")),
        ({"a": cv.entity_domain("light")}, {"a": "switch.a"}, ("value", "a")),
        ({"a": noisy}, {"a": 1}, None),
        ({"a": noisy}, {"a": 1, "b": 1}, ("extra", "b")),
        ({"a": cv.isfile}, {"a": "/no/such/file"}, None),
        ({"a": [probatio.IsDir()]}, {"a": ["/no/such/folder"]}, None),
        ({"a": probatio.In(["x"])}, {"a": "y"}, ("value", "a")),
        ({"a": probatio.In({"x": 1}.keys())}, {"a": "y"}, None),
        ({"a": probatio.In([])}, {"a": "y"}, None),
        ({"a": {"b": int}}, {"a": {"c": 1}}, ("value", "a")),
        ({"entity_id": [probatio.In(["light.real"])]}, LAMP, None),
        (probatio.All(noisy, {"a": int}), {"a": "x"}, None),
        (EITHER, {"b": ...}, None),
        (EITHER, {"c": ...}, ("whole", None)),
        (RENAMED, {"old": "x"}, None),
        (RENAMED, {"new": "x"}, ("value", "new")),
    ],
)
async def test_only_what_is_pure_is_run(hass, caplog, schema, data, expected):
    register(hass, probatio.Schema(schema))
    assert await verdict(hass, "hub.do", data) == expected
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


async def test_a_schema_that_looks_at_the_instance(hass):
    def known(value):
        if hass.states.get(value) is None:
            raise probatio.Invalid("unknown")

    register(hass, probatio.Schema({"a": known}))
    assert await verdict(hass, "hub.do", {"a": "light.later"}) is None


async def test_answers_are_kept_while_asked_for_and_while_the_schema_stays(hass, monkeypatch):
    async def ask(value):
        _, judge = await actions.async_read()
        return await hass.async_add_executor_job(judge, [request("hub.do", {"a": value})], lambda: None)

    threads, refusal, actions = [], PartialValidator.refusal, RegisteredActions(hass)
    monkeypatch.setattr(
        PartialValidator, "refusal", lambda *args: threads.append(threading.get_ident()) or refusal(*args)
    )
    register(hass, probatio.Schema({"a": int}))
    assert await ask("x") == await ask("x") == await ask("x") != [None]
    assert threads == [threading.get_ident()]
    for value in (1, 2, "x"):
        await ask(value)
    assert len(threads) == 4
    register(hass, probatio.Schema({"a": str}))
    assert await ask("x") == [None]


async def test_on_the_event_loop_itself(hass):
    register(hass, probatio.Schema({"a": int}))
    _, judge = await RegisteredActions(hass).async_read()
    assert judge([request("hub.do", {"b": 1})], lambda: None)[0].cause == "extra"


async def test_it_stops_even_if_the_event_loop_is_busy(hass):
    def stop():
        budget.spend(0)
        budget.stop()

    def work():
        with pytest.raises(StoppedError):
            judge([request("hub.do", {"a": 1})], stop)
        ended.set()

    register(hass, probatio.Schema({"a": int}))
    budget, ended = Budget(), threading.Event()
    _, judge = await RegisteredActions(hass).async_read()
    job = hass.async_add_executor_job(work)
    assert ended.wait(30)
    await job
    for _ in range(5):
        await asyncio.sleep(0)
