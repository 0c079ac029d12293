"""What watching adds to a trivial run, and what it holds. Run it through `scripts/benchmark watching`."""

import asyncio
from contextvars import Context
from functools import partial
import gc
from multiprocessing import Pipe, Process
import os
from pathlib import Path
from statistics import mean
import sys
from tempfile import TemporaryDirectory
from time import process_time
from types import FunctionType, ModuleType

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.const import MATCH_ALL
from homeassistant.helpers import recorder
from homeassistant.helpers.storage import Store
from homeassistant.setup import async_setup_component

from custom_components.automationscheck.monitor.check_result import CheckResult

DOMAIN = "automationscheck"
AUTOMATIONS = 300
TURNS = 300
SHARED = (
    type,
    FunctionType,
    ModuleType,
    core.HomeAssistant,
    core.EventBus,
    asyncio.AbstractEventLoop,
    CheckResult,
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


def opposed(number):
    """Two automations that hear one sensor, and set one helper to opposite values."""
    for action in ("turn_on", "turn_off"):
        step = {"action": f"input_boolean.{action}", "target": {"entity_id": f"input_boolean.h{number}"}}
        yield trivial(number) | {"id": f"{action}_{number}", "actions": step}


async def start(folder, *, watch, record, conflict=False):
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    Path(folder, "configuration.yaml").touch()
    if record:
        recorder.async_initialize_recorder(hass)
        assert await async_setup_component(hass, "recorder", {"recorder": {}})
    else:
        # With no listener at all, watching seems to save time: a context keeps its first event as garbage,
        # and that is a smaller one when a run's start is listened to.
        hass.bus.async_listen(MATCH_ALL, core.callback(lambda _: None))
    for number in range(AUTOMATIONS):
        hass.states.async_set(f"binary_sensor.s{number}", "off")
    pairs = (each for number in range(AUTOMATIONS) for each in opposed(number))
    config = {
        "input_boolean": {f"h{number}": {} for number in range(AUTOMATIONS)},
        "automation": list(pairs if conflict else map(trivial, range(AUTOMATIONS))),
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
    started = process_time()
    for index in range(count):
        entity_id = f"binary_sensor.s{index % AUTOMATIONS}"
        hass.states.async_set(entity_id, "off" if hass.states.is_state(entity_id, "on") else "on")
        await asyncio.sleep(0)
    await hass.async_block_till_done()
    if "recorder" in hass.config.components:
        await recorder.get_instance(hass).async_block_till_done()
    return (process_time() - started) / count


def size_of(root):
    """Of all that it reaches, short of what is there without it."""
    known, todo, size = set(), [root], 0
    while todo:
        if id(each := todo.pop()) not in known and not isinstance(each, SHARED):
            known.add(id(each))
            size += sys.getsizeof(each)
            todo += gc.get_referents(each)
    return size


async def serve(pipe, settings):
    """Does as many runs as it is asked for, and at the end tells what watching holds."""
    with TemporaryDirectory() as folder:
        hass, entry = await start(folder, **settings)
        while count := pipe.recv():
            pipe.send(await runs(hass, count))
        pipe.send(size_of(entry.runtime_data.watching.monitor))
        await hass.async_stop(force=True)


class Instance:
    """In a process of its own, or the garbage of one would be collected in the time of the other."""

    def __init__(self, **settings):
        self._pipe, theirs = Pipe()
        Process(target=self._main, args=(theirs, settings)).start()

    @staticmethod
    def _main(pipe, settings):
        asyncio.run(serve(pipe, settings))

    def ask(self, count):
        self._pipe.send(count)
        return self._pipe.recv()


def compare(label, **settings):
    """In short turns, since speeds drift. Means, so that rare work counts too."""
    plain, watched = (Instance(watch=watch, **settings) for watch in (False, True))
    pairs = [(plain.ask(AUTOMATIONS), watched.ask(AUTOMATIONS)) for _ in range(TURNS)]
    without, with_it = (mean(times) * 1e6 for times in zip(*pairs, strict=True))
    added = with_it - without
    print(f"{label}, a run takes {without:.0f} µs, and watching adds {added:.0f} µs or {added / without:.1%}")
    plain.ask(0)
    watched.ask(0)


def weigh(count):
    watched = Instance(watch=True, record=False)
    watched.ask(count)
    print(f"After {count:,} runs of {AUTOMATIONS} automations, it holds {watched.ask(0) / 1e6:.1f} MB")


if __name__ == "__main__":
    # Cores differ in speed too.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    compare("With the recorder", record=True)
    compare("Without it", record=False)
    compare("In a conflict, with the recorder", record=True, conflict=True)
    compare("In a conflict, without it", record=False, conflict=True)
    weigh(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
