"""What the browser tests would find only late, or not at all."""

from importlib.metadata import requires, version
import json
from pathlib import Path
import re

from homeassistant import components
import pytest

from custom_components.automationscheck.frontend.serving import FOLDER


def test_no_module_parses_html_or_names_another_host():
    sources = {file.name: file.read_text() for file in FOLDER.rglob("*.js")}
    assert "card.js" in sources
    assert [
        name
        for name, text in sources.items()
        if re.search(r"erHTML|AdjacentHTML|https?:", text.replace("http://www.w3.org/2000/svg", ""))
    ] == []


def test_the_demo_is_pinned_as_home_assistant_asks(pytestconfig):
    if f"homeassistant=={version('homeassistant')}" not in requires("pytest-homeassistant-custom-component"):
        pytest.skip("The demo runs on the release that the test plugin pins")
    manifests = Path(components.__file__).parent.glob("*/manifest.json")
    asked = {pin for file in manifests for pin in json.loads(file.read_text()).get("requirements", ())}
    lines = (pytestconfig.rootpath / "scripts/support/requirements-demo.txt").read_text().splitlines()
    assert {line for line in lines if not line.startswith("#")} - asked == set()
