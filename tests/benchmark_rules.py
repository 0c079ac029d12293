"""What 50 house rules add to a cold check. Run it through `scripts/benchmark rules FOLDER...`."""

import asyncio
from dataclasses import replace
import logging
from pathlib import Path
from random import Random
from statistics import median
import sys

from custom_components.automationscheck.engine.checker import Checker
from custom_components.automationscheck.engine.model.home import OtherSource
from custom_components.automationscheck.load.folder.home import async_load
from custom_components.automationscheck.load.folder.yaml_files import YamlReader

from .benchmark_index import timed

RULES, ROUNDS = 50, 5


def rules_for(report):
    """Each forbids something that the home's automations do, in a state that they test. One in five keeps."""
    asked = {
        (each.entity, each.value)
        for one in report.behaviours
        for each in one.effects
        if each.value in ("on", "off", "open", "closed")
    }
    tested = {var.entity for one in report.behaviours for each in one.branches for var in each.test.reads}
    switches = sorted(each for each in tested if each.startswith(("binary_sensor.", "input_boolean.")))
    rng = Random(0)
    for number, (entity_id, state) in enumerate(rng.choices(sorted(asked), k=RULES)):
        condition = {"condition": "state", "entity_id": rng.choice(switches), "state": "on"}
        config = {"entity_id": entity_id, "state": state, "conditions": [condition], "keep": number % 5 == 0}
        yield OtherSource("", f"Rule {number}", str(number), config, "rule", "rules")


def measure(folder):
    plain = replace(asyncio.run(async_load(folder, YamlReader())).home, parsed={})
    ruled = replace(plain, sources=(*plain.sources, *rules_for(Checker().check(plain))))
    rounds = [[timed(Checker().check, each)[1] for each in (plain, ruled)] for _ in range(ROUNDS)]
    without, with_rules = map(median, zip(*rounds, strict=True))
    print(f"{folder.name}: {without:.2f} s, and {RULES} rules add {with_rules / without - 1:.0%}")


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    for name in sys.argv[1:]:
        measure(Path(name))
