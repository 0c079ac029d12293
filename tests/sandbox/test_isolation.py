"""What the child is unable to do, whatever its code tries."""

import json
from pathlib import Path
import subprocess
import sys

from homeassistant import components

from custom_components.automationscheck.sandbox.child.integrations import ALLOWED

PROBE = """
import os, socket, subprocess, sys
from custom_components.automationscheck.sandbox.child.isolation import isolate

isolate()
for attempt in (
    socket.socket,
    lambda: subprocess.run([sys.executable, "-c", ""]),
    lambda: open(sys.argv[1] + "/new", "w"),
    lambda: os.remove(sys.argv[1] + "/kept"),
    lambda: open(sys.argv[1] + "/kept").read(),
):
    try:
        attempt()
        print("done")
    except PermissionError:
        print("refused")
"""


def test_it_can_only_read(tmp_path):
    (tmp_path / "kept").write_text("a")
    done = subprocess.run(
        [sys.executable, "-B", "-c", PROBE, tmp_path], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["refused"] * 4 + ["done"]
    assert [each.name for each in tmp_path.iterdir()] == ["kept"]


def test_no_allowed_integration_talks_to_a_device_or_a_service():
    manifests = (Path(components.__path__[0], each, "manifest.json") for each in sorted(ALLOWED))
    classes = {each.parent.name: json.loads(each.read_text()).get("iot_class") or "" for each in manifests}
    # These work only on other entities or on the clock, whatever their manifests say.
    harmless = {"bayesian", "generic_hygrostat", "generic_thermostat", "integration", "template", "threshold"}
    harmless |= {"persistent_notification", "time_date", "utility_meter"}
    assert {name for name, each in classes.items() if each not in ("", "calculated")} <= harmless
