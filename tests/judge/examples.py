"""Checks the faulty and fixed examples of docs/checks.md without pytest, whose plugin pins one release."""

import asyncio
import logging
from pathlib import Path
import re
import sys

from homeassistant.const import __version__
from homeassistant.util.yaml import parse_yaml

from custom_components.automationscheck.engine.checks import TYPES

from .home import running

PAGE = (Path(__file__).parents[2] / "docs/checks.md").read_text(encoding="utf-8")
SECTIONS = {section.partition("\n")[0]: section for section in PAGE.split("\n## ")[1:]}


async def complaint(kind: str, label: str) -> str | None:
    automations = parse_yaml(re.search(rf"```yaml\n(# {label}.*?)```", SECTIONS[kind], re.DOTALL)[1])
    async with running({"config": {"automation": automations}}) as home:
        if rejected := home.rejected():
            return f"Home Assistant rejects {rejected}"
        await home.install()
        found = [finding["type"] for finding in await home.alarms()]
    wanted = [kind] if label == "Faulty" else []
    return None if found == wanted else f"expected {wanted}, found {found}"


async def main() -> int:
    logging.basicConfig(level=logging.ERROR)
    examples, wrong = [(kind, label) for kind in TYPES for label in ("Faulty", "Fixed")], 0
    for kind, label in examples:
        if text := await complaint(kind, label):
            wrong += 1
            print(f"{label} example of {kind}: {text}")
    print(f"Home Assistant {__version__}: {len(examples) - wrong} of {len(examples)} examples right")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
