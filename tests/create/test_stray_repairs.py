"""Why `load/live/validation_repairs.py` is needed, and that it deletes nothing else."""

import asyncio

from homeassistant.components.automation.config import async_validate_config_item
from homeassistant.helpers import issue_registry as ir

from custom_components.automationscheck.load.live.validation_repairs import no_new_repairs
from tests.house import switches

REPAIR = ("homeassistant", "deprecated_trigger_behavior_any")


def deprecated():
    trigger = {
        "trigger": "switch.turned_on",
        "target": {"entity_id": "switch.a"},
        "options": {"behavior": "any"},
    }
    return switches("Old", "turn_on", triggers=[trigger])


async def test_validating_alone_raises_a_repair(house, hass):
    await async_validate_config_item(hass, "old", deprecated())
    assert REPAIR in ir.async_get(hass).issues


async def test_only_saving_leaves_the_repair(editor, house, hass):
    await house.ask("check", automation=deprecated())
    assert REPAIR not in ir.async_get(hass).issues
    await house.ask("create_automation", automation=deprecated(), allow_findings=True)
    assert REPAIR in ir.async_get(hass).issues


async def test_a_repair_that_was_there_stays_ignored(editor, house, hass):
    await house.load([deprecated()])
    ir.async_ignore_issue(hass, *REPAIR, True)
    before = ir.async_get(hass).issues[REPAIR]
    await house.ask("check", automation=deprecated())
    assert ir.async_get(hass).issues[REPAIR] == before


async def test_a_repair_that_another_task_raises_meanwhile_stays(house, hass):
    with no_new_repairs(hass):
        await asyncio.create_task(house.load([deprecated()]))
    assert REPAIR in ir.async_get(hass).issues
