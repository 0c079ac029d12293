"""Writes configurations and runs the command on them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
import json
import os
from pathlib import Path
import re
import sys
from textwrap import dedent
from typing import NamedTuple

from homeassistant.util.yaml import dump

from custom_components.automationscheck.cli.command import run
from custom_components.automationscheck.load.folder.home import async_load
from custom_components.automationscheck.load.folder.yaml_files import YamlReader

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/home"
EXAMPLE_TYPES = sorted(
    re.findall(r"(?m)^# (\w+):", (EXAMPLE / "automations.yaml").read_text(encoding="utf-8"))
)
COMMAND = [sys.executable, "-P", "-m", "automationscheck.cli"]
ENVIRONMENT = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT / "custom_components")}


def automation(name, action="turn_on", *, trigger="entity_id: binary_sensor.door", extra=""):
    """Eight lines of YAML, with the trigger on the fourth and the action on the seventh, then `extra`."""
    return dedent(f"""\
        - id: {name.lower()}
          alias: {name}
          triggers:
            - trigger: state
              {trigger}
          actions:
            - action: light.{action}
              target: {{entity_id: light.hall}}
        """) + "".join(f"  {line}\n" for line in dedent(extra).splitlines())


FIGHT = automation("Up") + automation("Down", "turn_off")


def apart(function):
    """On a thread of its own, as Home Assistant ties an instance to its thread and its event loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Folder:
    def __init__(self, path, capsys):
        self.path = path
        self._capsys = capsys

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, bytes):
            content = (dedent(content) if isinstance(content, str) else dump(content)).encode()
        path.write_bytes(content)

    def automations(self, content, configuration=""):
        self.write("automations.yaml", content)
        self.write("configuration.yaml", "automation: !include automations.yaml\n" + dedent(configuration))

    def store(self, key, data, version=1):
        self.write(f".storage/{key}", json.dumps({"version": version, "key": key, "data": data}))

    def run(self, *options, path="."):
        try:
            status = apart(lambda: run([path, *options]))
        except SystemExit as stop:
            status = stop.code
        return Result(status, *self._capsys.readouterr())

    def json(self, *options, path="."):
        result = self.run("--format", "json", *options, path=path)
        assert result.status in (0, 1), result.err
        return json.loads(result.out)

    def types(self, *options, path="."):
        return [finding["type"] for finding in self.json(*options, path=path)["findings"]]

    def home(self):
        return apart(lambda: asyncio.run(async_load(self.path, YamlReader()))).home

    def snapshot(self):
        return {path: path.is_file() and path.read_bytes() for path in self.path.rglob("*")}
