"""What dashboards add to a check. Run it through `scripts/benchmark index`."""

import asyncio
from dataclasses import replace
import gc
import logging
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

from custom_components.automationscheck.engine.checker import Checker
from custom_components.automationscheck.engine.model.home import OtherSource
from custom_components.automationscheck.engine.references.index import ReferenceIndex
from custom_components.automationscheck.load.snapshot import async_snapshot

from .benchmark import reload, start

AUTOMATIONS, DASHBOARDS, CARDS, ROUNDS = 3000, 20, 200, 5


def dashboards(entity_ids):
    """Tiles with a tap action, and a text with a template as every tenth card."""
    for board in range(DASHBOARDS):
        cards = [
            {"type": "tile", "entity": each, "name": "Lamp", "tap_action": {"action": "toggle"}}
            if number % 10
            else {"type": "markdown", "content": f"It is {{{{ states('{each}') }}}}."}
            for number, each in enumerate(entity_ids[board * CARDS :][:CARDS])
        ]
        yield OtherSource("", f"Board {board}", str(board), {"views": [{"cards": cards}]}, "dashboard")


def timed(work, *args):
    gc.collect()
    started = process_time()
    return work(*args), process_time() - started


async def measure():
    with TemporaryDirectory() as folder:
        hass, _ = await start(folder, AUTOMATIONS)
        await reload(hass)
        rounds = []
        for _ in range(ROUNDS):
            # Each snapshot has new objects, of which the index knows nothing yet.
            plain, checker = await async_snapshot(hass), Checker()
            shown = sorted(each for each in plain.entities if each.startswith(("light.", "binary_sensor.")))
            home = replace(plain, sources=tuple(dashboards(shown)))
            report, check = timed(checker.check, plain)
            _, added = timed(checker.with_new_sources, report, home)
            _, whole = timed(ReferenceIndex(home).naming, shown[0])
            saved = replace(home, sources=(next(dashboards(shown)), *home.sources[1:]))
            rounds.append((check, added, whole, timed(checker.with_new_sources, report, saved)[1]))
        await hass.async_stop(force=True)
    check, added, whole, saved = map(median, zip(*rounds, strict=True))
    print(f"A cold check without dashboards: {check:.2f} s")
    print(f"The dashboards add {added:.2f} s, or {added / check:.0%}")
    print(f"Indexing every source for the first question adds {whole:.2f} s, or {whole / check:.0%}")
    print(f"After one dashboard is saved: {saved:.3f} s")


if __name__ == "__main__":
    logging.disable(logging.ERROR)
    asyncio.run(measure())
