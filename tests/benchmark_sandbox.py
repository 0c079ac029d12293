"""What the sandbox costs on a configuration folder. Run it through `scripts/benchmark sandbox FOLDER`."""

import asyncio
import json
import logging
from pathlib import Path
from random import Random
import re
import sqlite3
from statistics import median
import subprocess
import sys
from tempfile import TemporaryDirectory
from time import perf_counter, time

from homeassistant import auth
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import recorder
from homeassistant.setup import async_setup_component

from custom_components.automationscheck.engine.config.tree import parse
from custom_components.automationscheck.engine.config.tree_nodes import as_list
from custom_components.automationscheck.load.snapshot import async_snapshot
from custom_components.automationscheck.sandbox.process import Sandbox

from .benchmark import DOMAIN, reload, start

CHANGES, SCENARIOS, WEEK = 200_000, 100, 7 * 86_400
ON_OFF = ("binary_sensor.", "input_boolean.", "light.", "switch.")
peaks = []


def heard(automation):
    triggers = parse(automation.config).block("triggers").nodes
    return [each for node in triggers for each in as_list(node.config.get("entity_id")) if "." in each]


def timed(*command):
    started = perf_counter()
    subprocess.run([sys.executable, *command], capture_output=True, check=False)
    return perf_counter() - started


def peak_kilobytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def record(database, entity_ids, changes):
    """Write a week into the recorder's tables. A switch changes 40 times a day, and sensors do the rest."""
    rng, start = Random(0), time() - WEEK
    switches = [each for each in entity_ids if each.startswith(ON_OFF)]
    sensors = [
        *(each for each in entity_ids if each not in switches),
        *(f"sensor.power_{n}" for n in range(50)),
    ]
    rows = [
        (name, ("on", "off")[n % 2], WEEK * (n + rng.random()) / 280) for name in switches for n in range(280)
    ]
    rows += [
        (rng.choice(sensors), str(rng.randrange(100)), rng.random() * WEEK)
        for _ in range(changes - len(rows))
    ]
    with sqlite3.connect(database) as connection:
        known = {name for (name,) in connection.execute("SELECT entity_id FROM states_meta")}
        new = [(each,) for each in (*switches, *sensors) if each not in known]
        connection.executemany("INSERT INTO states_meta (entity_id) VALUES (?)", new)
        ids = dict(connection.execute("SELECT entity_id, metadata_id FROM states_meta"))
        connection.executemany(
            "INSERT INTO states (metadata_id, state, last_updated_ts, context_id_bin) VALUES (?, ?, ?, ?)",
            ((ids[name], state, start + at, rng.randbytes(16)) for name, state, at in rows),
        )
    return start


async def with_recorder(folder, size, source):
    """Start the home with the recorder and the integration."""

    async def add_recorder(hass):
        hass.auth = await auth.auth_manager_from_config(hass, [], [])
        recorder.async_initialize_recorder(hass)
        assert await async_setup_component(hass, "recorder", {"recorder": {}})

    hass, _ = await start(folder, size, source, add_recorder)
    await reload(hass)
    await hass.config_entries.flow.async_configure(
        (await hass.config_entries.flow.async_init(DOMAIN, context={"source": "user"}))["flow_id"], {}
    )
    await hass.services.async_call(DOMAIN, "run", blocking=True)
    return hass


async def ask(hass, action, **data):
    started = perf_counter()
    reply = await hass.services.async_call(DOMAIN, action, data, blocking=True, return_response=True)
    return perf_counter() - started, reply


async def measure(source):
    end = Sandbox.end
    Sandbox.end = lambda self: (peaks.append(peak_kilobytes(self._process.pid)), end(self))
    importing = median(timed("-c", "import homeassistant.components.automation") for _ in range(3))
    with TemporaryDirectory() as folder:
        hass = await with_recorder(folder, 0, source)
        automations = [
            each for each in (await async_snapshot(hass)).automations if heard(each) and each.config_id
        ]
        entity_ids = sorted({name for each in automations for name in heard(each)})
        for name in (each for each in entity_ids if not hass.states.get(each)):
            hass.states.async_set(name, "off" if name.startswith(ON_OFF) else "0")
        switches = Random(0).choices([each for each in entity_ids if each.startswith(ON_OFF)], k=SCENARIOS)
        steps = [[{"set": {each: "on"}}, {"wait": 300}] for each in switches]
        scenario = median([(await ask(hass, "simulate", steps=each))[0] for each in steps[:5]])
        print(f"One scenario: {scenario:.1f} s. Importing the automation component: {importing:.1f} s")

        instance = recorder.get_instance(hass)
        await instance.async_block_till_done()
        instance.states_manager._oldest_ts = record(Path(folder, "home-assistant_v2.db"), entity_ids, CHANGES)
        times = []
        for each in Random(0).sample(automations, 9):
            draft = json.loads(json.dumps({**each.config, "mode": "parallel"}, default=str))
            started = perf_counter()
            try:
                await ask(hass, "replay", automation=draft, automation_id=each.entity_id)
            except HomeAssistantError as error:
                print(f"{each.entity_id}: {error}")
            times.append(perf_counter() - started)
        print(f"A week's replay of one edit: median {median(times):.1f} s, at most {max(times):.1f} s")
        await hass.async_stop(force=True)

        tests = [
            {"name": name, "states": {name: "off"}, "steps": each}
            for name, each in zip(switches, steps, strict=True)
        ]
        (file := Path(folder, "tests.yaml")).write_text(json.dumps(tests), encoding="utf-8")
        whole = timed("-m", "custom_components.automationscheck.cli", source, "--test", str(file))
    print(f"{SCENARIOS} scenarios under --test: {whole:.0f} s")
    print(f"The largest child: {max(peaks) / 1024:.0f} MB")


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    asyncio.run(measure(sys.argv[1]))
