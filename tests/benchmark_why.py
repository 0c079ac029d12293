"""How long `why` takes with a million rows in the recorder. Run it through `scripts/benchmark why`."""

import asyncio
import logging
from pathlib import Path
import sqlite3
from tempfile import TemporaryDirectory
from threading import get_ident

from homeassistant.helpers import recorder
from sqlalchemy import event

from .benchmark_sandbox import ask, record, with_recorder

ROWS, AUTOMATIONS = 1_000_000, 300


async def measure():
    with TemporaryDirectory() as folder:
        hass = await with_recorder(folder, AUTOMATIONS, None)
        instance, threads = recorder.get_instance(hass), set()
        await instance.async_block_till_done()
        lights = hass.states.async_entity_ids("light")
        database = Path(folder, "home-assistant_v2.db")
        instance.states_manager._oldest_ts = record(database, [*lights, "sensor.room0_lux"], ROWS)
        with sqlite3.connect(database) as connection:
            (count,) = connection.execute("SELECT COUNT(*) FROM states").fetchone()
        event.listen(instance.engine, "before_cursor_execute", lambda *_: threads.add(get_ident()))
        asked = (*lights[:10], "sensor.room0_lux", "automation.rule_0")
        times = [(await ask(hass, "why", entity_id=each))[0] for each in asked]
        await hass.async_stop(force=True)
    print(f"With {count:,} rows, the slowest of {len(times)} answers took {max(times):.2f} s")
    print(f"Queries on the event loop: {'some' if get_ident() in threads else 'none'}")


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    asyncio.run(measure())
