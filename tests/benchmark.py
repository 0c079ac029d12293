"""Time and memory of a check on a real Home Assistant. Run it through `scripts/benchmark`."""

import asyncio
from concurrent.futures import ProcessPoolExecutor
import gc
import logging
from pathlib import Path
from random import Random
import re
import shutil
from statistics import median
import sys
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import NamedTuple
from unittest.mock import AsyncMock

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.components.automation import AutomationEntity
from homeassistant.config import async_hass_config_yaml
from homeassistant.const import EVENT_HOMEASSISTANT_FINAL_WRITE, Platform
from homeassistant.helpers import area_registry as ar, entity_registry as er
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import dump
import psutil

from .engine.build import do, if_, number, rule, state, when

DOMAIN = "automationscheck"
ROUNDS = 3
SURROUNDINGS = ("counter", "group", "input_", "scene", "timer")
NOT_COPIED = shutil.ignore_patterns(
    ".*", "*.db*", "*.log*", "backups", "custom_components", "deps", "media", "tts", "www"
)
POLL = 0.01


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
        shutil.copytree(source, folder, dirs_exist_ok=True, ignore=NOT_COPIED, copy_function=shutil.copyfile)
    whole = await async_hass_config_yaml(hass) if source else configuration(size)
    written = {key: whole[key] for key in whole if key.startswith(("automation", "script", *SURROUNDINGS))}
    config |= {key: value for key, value in written.items() if key.startswith(SURROUNDINGS)}
    for domain in ("homeassistant", "light", "switch", *config, "script", "automation"):
        await async_setup_component(hass, domain, config)
    await hass.async_start()
    Path(folder, "configuration.yaml").write_text(dump(written), encoding="utf-8")
    return hass, written


class Figures(NamedTuple):
    """Times are in seconds of processor time, but for the stall. Memory is in bytes."""

    automations: int
    loading: float
    cold: float
    after_a_save: float
    stall: float
    imports: int
    peak: int
    held: int


def stand_in_for_devices(hass, text):
    """Make the entities and actions that a configuration names exist, as they do for its owner."""
    for domain, name in re.findall(r"^[ -]*(?:action|service): (\w+)\.(\w+)$", text, re.MULTILINE):
        if domain != "script" and not hass.services.has_service(domain, name):
            hass.services.async_register(domain, name, core.callback(lambda _: None))
    domains = "|".join((*Platform, "counter", "group", r"input_[a-z]+", "person", "sun", "timer", "zone"))
    for domain, name in re.findall(rf"\b({domains})\.([a-z0-9]+(?:_[a-z0-9]+)*)\b", text):
        if not hass.services.has_service(domain, name) and not hass.states.get(f"{domain}.{name}"):
            hass.states.async_set(f"{domain}.{name}", "unknown")


def resident():
    return psutil.Process().memory_info().rss


async def timed(work):
    """The processor time of all threads."""
    gc.collect()
    started = process_time()
    await work
    return process_time() - started


async def reload(hass):
    for domain in ("script", "automation"):
        await hass.services.async_call(domain, "reload", blocking=True)


async def check(hass):
    await hass.services.async_call(DOMAIN, "run", blocking=True, return_response=True)


async def cold_check(hass, entry_id, samples):
    """From the entry's set-up to the sensor's value. Each sample is a timer's delay and the resident size."""
    setup = hass.async_create_task(hass.config_entries.async_setup(entry_id))
    while not hass.states.get(f"sensor.{DOMAIN}_findings").state.isdigit():
        due = perf_counter() + POLL
        await asyncio.sleep(POLL)
        samples.append((perf_counter() - due, resident()))
    await setup


async def measure(subject):
    with TemporaryDirectory() as folder:
        size, source = (int(subject), None) if subject.isdecimal() else (0, subject)
        hass, written = await start(folder, size, source)
        if source:
            stand_in_for_devices(hass, dump(written))

        # No automation is loaded yet, so this is what importing costs.
        bare = resident()
        flow = await hass.config_entries.flow.async_init(DOMAIN, context={"source": "user"}, data={})
        await check(hass)
        imports = resident() - bare
        await hass.config_entries.async_unload(entry_id := flow["result"].entry_id)

        loading = await timed(reload(hass))
        automations = hass.states.async_entity_ids_count("automation")
        # Or the registries' delayed saves would land in a measurement.
        hass.bus.async_fire(EVENT_HOMEASSISTANT_FINAL_WRITE)
        await hass.async_block_till_done()

        without, samples = resident() - imports, []
        cold = await timed(cold_check(hass, entry_id, samples))
        await check(hass)
        saved = rule("saved", {"trigger": "event", "event_type": "ping"}, {"event": "pong"})
        Path(folder, "configuration.yaml").write_text(dump(written | {"automation saved": [saved]}), "utf-8")
        held = resident() - without
        await reload(hass)
        after_a_save = await timed(check(hass))
        await hass.async_stop(force=True)
    stall, highest = map(max, zip(*samples, strict=True))
    peak = max(highest - without, held)
    return Figures(automations, loading, cold, after_a_save, stall, imports, peak, held)


def measure_afresh(subject):
    logging.disable(logging.CRITICAL)  # A real home's devices and integrations are absent.
    return asyncio.run(measure(subject))


def row(subject):
    """Each round has a process of its own, so that nothing is imported or cached beforehand."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rounds = list(pool.map(measure_afresh, [subject] * ROUNDS))
    usual = Figures(*map(median, zip(*rounds, strict=True)))
    cold = median(each.cold / each.loading for each in rounds)
    after_a_save = median(each.after_a_save / each.loading for each in rounds)
    cells = (
        "Generated" if subject.isdecimal() else Path(subject).resolve().name,
        f"{usual.automations:,}",
        f"{usual.loading:.2f} s",
        f"{usual.cold:.2f} s ({cold:.2f})",
        f"{usual.after_a_save:.3f} s ({after_a_save:.2f})",
        f"{usual.stall * 1000:.0f} ms",
        *(f"{each / 1e6:.0f} MB" for each in (usual.imports, usual.peak, usual.held)),
    )
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    subjects = sys.argv[1:] or ["300", "1000", "3000"]
    for subject in subjects:
        if not subject.isdecimal() and not Path(subject, "configuration.yaml").is_file():
            sys.exit(f"{subject} is neither a number of automations nor a folder with a configuration.yaml.")
    print("| Home | Automations | Loading | Cold check | After a save | Stall | Imports | Peak | Held |")
    print("|---" * 9 + "|")
    for subject in subjects:
        print(row(subject), flush=True)
