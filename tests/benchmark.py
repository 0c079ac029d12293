"""Time and memory of a check on a real Home Assistant. Run it through `scripts/benchmark`."""

import asyncio
from contextlib import contextmanager
import gc
import logging
from pathlib import Path
from random import Random
import shutil
from statistics import median
import sys
from tempfile import TemporaryDirectory
from time import perf_counter, thread_time
import tracemalloc
from unittest.mock import AsyncMock

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.components.automation import AutomationEntity
from homeassistant.config import async_hass_config_yaml
from homeassistant.const import EVENT_HOMEASSISTANT_FINAL_WRITE
from homeassistant.helpers import area_registry as ar, entity_registry as er
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import dump

from .engine.build import do, if_, number, rule, state, when

DOMAIN = "automationscheck"
ROUNDS = 3
SURROUNDINGS = ("counter", "group", "input_", "scene", "timer")


def configuration(size):
    """Rooms of ten automations that share a house mode. Some use an area, a script, a delay or a template."""
    rng, automations, scripts = Random(0), [], {}
    for index in range(size):
        room = f"room{index // 10}"
        sensors = [f"binary_sensor.{room}_{n}" for n in range(5)] + [f"switch.{room}_plug"]
        outputs = [f"light.{room}_{n}" for n in range(8)] + sensors[-1:]
        first, second = (do(rng.choice(outputs), rng.choice(["turn_on", "turn_off"])) for _ in range(2))
        if index % 4 == 0:
            scripts[f"script_{index}"] = {"sequence": [first]}
            first = {"action": f"script.script_{index}"}
        if index % 20 == 1:
            second["target"] = {"area_id": room}
        tests = [
            state(rng.choice(sensors), "on"),
            state("input_select.mode", rng.choice(["home", "away"])),
            number(f"sensor.{room}_lux", below=rng.randrange(100)),
            f"{{{{ is_state('{rng.choice(sensors)}', 'off') }}}}",
        ]
        trigger = when(rng.choice([*sensors, "input_select.mode"]), ...)
        if trigger["entity_id"] in sensors:
            trigger["to"] = rng.choice(["on", "off"])
        later = [{"delay": 60}] if index % 5 == 0 else []
        step = if_(rng.choice(tests), first, else_=[*later, second])
        automations.append(
            rule(f"rule_{index}", trigger, step, only_if=rng.sample(tests[1:3], rng.randrange(2)))
        )
    return {"automation": automations, "script": scripts}


async def start(folder, size, source=None, prepare=None):
    """With generated automations, or with those of a configuration folder. None of them ever runs."""
    AutomationEntity.async_trigger = AsyncMock()
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    if prepare:
        await prepare(hass)
    registry = er.async_get(hass)
    for room in (f"room{n}" for n in range(size // 10)):
        area = ar.async_get(hass).async_create(room)
        devices = [(domain, f"{room}_{n}") for domain in ("light", "binary_sensor") for n in range(8)]
        for domain, name in (*devices, ("switch", f"{room}_plug"), ("sensor", f"{room}_lux")):
            entry = registry.async_get_or_create(domain, "benchmark", name, suggested_object_id=name)
            registry.async_update_entity(entry.entity_id, area_id=area.id)
            hass.states.async_set(entry.entity_id, "off")
    config = {"input_select": {"mode": {"options": ["home", "away", "night"]}}}
    if source:
        shutil.copytree(source, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    written = await async_hass_config_yaml(hass) if source else configuration(size)
    config |= {key: value for key, value in written.items() if key.startswith(SURROUNDINGS)}
    for domain in ("homeassistant", "light", "switch", *config, "script", "automation"):
        await async_setup_component(hass, domain, config)
    await hass.async_start()
    Path(folder, "configuration.yaml").write_text(dump(written), encoding="utf-8")
    return hass, written


async def save_one(hass, written, number):
    """Edits one automation, and returns how long the check after that takes."""
    automations = written["automation"]
    automations[len(automations) * number // (ROUNDS + 1)]["description"] = "Edited"
    Path(hass.config.path("configuration.yaml")).write_text(dump(written), encoding="utf-8")
    await hass.services.async_call("automation", "reload", blocking=True)
    started = perf_counter()
    await hass.services.async_call(DOMAIN, "run", blocking=True)
    return perf_counter() - started


@contextmanager
def longest_stretch():
    """The most processor time that one callback took on the event loop."""
    run, longest = asyncio.Handle._run, [0.0]

    def timed(handle):
        started = thread_time()
        run(handle)
        longest[0] = max(longest[0], thread_time() - started)

    asyncio.Handle._run = timed
    try:
        yield longest
    finally:
        asyncio.Handle._run = run


async def cold_check(hass, entry_id):
    """From setting the entry up to the sensor's value. Returns that time and the longest wait of a timer."""
    started, stall = perf_counter(), 0.0
    setup = hass.async_create_task(hass.config_entries.async_setup(entry_id))
    while not hass.states.get(f"sensor.{DOMAIN}_findings").state.isdigit():
        before = perf_counter()
        await asyncio.sleep(0.001)
        stall = max(stall, perf_counter() - before)
    elapsed = perf_counter() - started
    await setup
    return elapsed, stall


async def unload(hass, entry_id):
    await hass.config_entries.async_unload(entry_id)
    await hass.async_block_till_done()
    gc.unfreeze()
    gc.collect()
    # Collecting Home Assistant's own objects is not the check's work.
    gc.freeze()


async def measure(subject):
    with TemporaryDirectory() as folder:
        hass, written = await (
            start(folder, int(subject)) if subject.isdecimal() else start(folder, 0, subject)
        )
        started = perf_counter()
        for domain in ("script", "automation"):
            await hass.services.async_call(domain, "reload", blocking=True)
        reload = perf_counter() - started

        flow = await hass.config_entries.flow.async_init(DOMAIN, context={"source": "user"})
        if flow["type"] == "form":
            flow = await hass.config_entries.flow.async_configure(flow["flow_id"], {})
        entry_id = flow["result"].entry_id
        result = await hass.services.async_call(DOMAIN, "run", blocking=True, return_response=True)

        # Or the registries' delayed saves would land in a measurement.
        hass.bus.async_fire(EVENT_HOMEASSISTANT_FINAL_WRITE)
        rounds = []
        for _ in range(ROUNDS):
            await unload(hass, entry_id)
            with longest_stretch() as stretch:
                await asyncio.sleep(0)
                rounds.append((*await cold_check(hass, entry_id), stretch[0]))
        check, stall, stretch = (sorted(column)[ROUNDS // 2] for column in zip(*rounds, strict=True))
        again = median([await save_one(hass, written, number + 1) for number in range(ROUNDS)])

        await unload(hass, entry_id)
        tracemalloc.start()
        await cold_check(hass, entry_id)
        await hass.services.async_call(DOMAIN, "run", blocking=True, return_response=True)
        await asyncio.sleep(0.2)  # until the executor's thread has let go of its job
        gc.collect()
        held, peak = (amount / 1e6 for amount in tracemalloc.get_traced_memory())
        tracemalloc.stop()
        await hass.async_stop(force=True)
        gc.unfreeze()
    print(
        f"| {Path(subject).name} | {result['errors'] + result['warnings']:,} "
        f"| {reload:.2f} s | {check:.2f} s "
        f"| {check / reload:.2f} | {again:.2f} s | {stretch * 1000:.0f} ms | {stall * 1000:.0f} ms "
        f"| {peak:.1f} MB | {held:.1f} MB |",
        flush=True,
    )


if __name__ == "__main__":
    logging.disable(logging.ERROR)  # A real home's devices and integrations are absent.
    print("| Automations | Findings | Reload | Check | Ratio | Again | Stretch | Stall | Peak | Held |")
    print("|---" * 10 + "|")
    for each in sys.argv[1:] or ("300", "1000", "3000", "10000"):
        asyncio.run(measure(each))
