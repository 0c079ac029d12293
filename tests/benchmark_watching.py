"""What watching adds to a trivial run, and what it holds. Run it through `scripts/benchmark watching`."""

import asyncio
from contextvars import Context
from functools import partial
import gc
from pathlib import Path
from statistics import mean
import sys
from tempfile import TemporaryDirectory
from time import thread_time
from types import FunctionType, ModuleType

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.helpers.storage import Store
from homeassistant.setup import async_setup_component

from custom_components.automationscheck.watch.outlook import Outlook

DOMAIN = "automationscheck"
AUTOMATIONS = 300
WARM_UP, PAIRS = 6000, 100
SHARED = (
    type,
    FunctionType,
    ModuleType,
    core.HomeAssistant,
    core.EventBus,
    asyncio.AbstractEventLoop,
    Outlook,
    Store,
    Context,
    partial,
)


def trivial(number):
    """One state trigger, and one call to a helper."""
    return {
        "id": f"rule_{number}",
        "triggers": {"trigger": "state", "entity_id": f"binary_sensor.s{number}"},
        "actions": {"action": "input_boolean.toggle", "target": {"entity_id": f"input_boolean.h{number}"}},
    }


async def start(folder, *, watch):
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    Path(folder, "configuration.yaml").touch()
    for number in range(AUTOMATIONS):
        hass.states.async_set(f"binary_sensor.s{number}", "off")
    config = {
        "input_boolean": {f"h{number}": {} for number in range(AUTOMATIONS)},
        "automation": list(map(trivial, range(AUTOMATIONS))),
    }
    for domain in ("homeassistant", *config):
        await async_setup_component(hass, domain, config)
    await hass.async_start()
    await hass.config_entries.flow.async_init(DOMAIN, context={"source": "user"}, data={})
    (entry,) = hass.config_entries.async_entries(DOMAIN)
    hass.config_entries.async_update_entry(entry, options={"watch_runs": watch})
    await hass.services.async_call(DOMAIN, "run", blocking=True)
    await hass.async_block_till_done()
    return hass, entry


async def runs(hass, count):
    """The processor time of each."""
    started = thread_time()
    for index in range(count):
        entity_id = f"binary_sensor.s{index % AUTOMATIONS}"
        hass.states.async_set(entity_id, "off" if hass.states.is_state(entity_id, "on") else "on")
        await asyncio.sleep(0)
    await hass.async_block_till_done()
    return (thread_time() - started) / count


def size_of(root):
    """Of all that it reaches, short of what is there without it."""
    known, todo, size = set(), [root], 0
    while todo:
        if id(each := todo.pop()) not in known and not isinstance(each, SHARED):
            known.add(id(each))
            size += sys.getsizeof(each)
            todo += gc.get_referents(each)
    return size


async def measure(count):
    with TemporaryDirectory() as one, TemporaryDirectory() as other:
        (plain, _), (hass, entry) = await start(one, watch=False), await start(other, watch=True)
        for each in (plain, hass):
            await runs(each, WARM_UP)
        # In short turns, since the machine's speed drifts. Means, so that rare work counts too.
        pairs = [(await runs(plain, AUTOMATIONS), await runs(hass, AUTOMATIONS)) for _ in range(PAIRS)]
        without, watched = (mean(times) for times in zip(*pairs, strict=True))
        print(f"A trivial run takes {without * 1e6:.0f} µs, and watching adds {watched / without - 1:.1%}")
        await runs(hass, count)
        held = size_of(entry.runtime_data.watching.observer)
        print(f"After {count:,} more runs of {AUTOMATIONS} automations, it holds {held / 1e6:.1f} MB")
        for each in (plain, hass):
            await each.async_stop(force=True)


if __name__ == "__main__":
    asyncio.run(measure(int(sys.argv[1]) if sys.argv[1:] else 1_000_000))
