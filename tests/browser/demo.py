"""The demo, started and signed in to as its user would."""

import os
from pathlib import Path
import signal
import subprocess
import sys
from urllib.parse import urlsplit

ROOT = Path(__file__).parents[2]
SCREENSHOTS = ROOT / "build/screenshots"
SENSOR = "sensor.automationscheck_findings"
DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 360, "height": 740}


class Demo:
    def __init__(self, *options):
        command = [
            os.environ.get("DEMO_PYTHON", sys.executable),
            ROOT / "scripts/support/demo.py",
            "--port",
            "0",
            *options,
        ]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    def __enter__(self):
        printed = {}
        for line in self.process.stdout:
            name, colon, value = line.partition(":")
            if not colon:
                break
            printed[name] = value.strip()
        assert printed, "the demo did not start"
        self.dashboard, self.folder = printed["Address"], Path(printed["Folder"])
        self.login = printed["Username"], printed["Password"]
        self.origin = f"http://{urlsplit(self.dashboard).netloc}"
        return self

    def __exit__(self, *_):
        log = (self.folder / "output.log").read_text()
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(60) == 0
        assert not self.folder.exists()
        assert "[custom_components.automationscheck" not in log, log
        assert "Detected blocking call" not in log, log

    def sign_in(self, page, username, password):
        page.goto(self.dashboard)
        page.locator("input[name=username]").fill(username)
        page.locator("input[name=password]").fill(password)
        page.keyboard.press("Enter")
        page.locator("home-assistant-main").wait_for(state="attached")


def _with_hass(expression):
    return f"argument => {{ const {{hass}} = document.querySelector('home-assistant'); return {expression} }}"


def ask(page, kind, **fields):
    """Send a websocket command over the page's own connection."""
    return page.evaluate(_with_hass("hass.callWS(argument)"), {"type": kind, **fields})


def post(page, path, **fields):
    """Call the REST API as the page's user."""
    return page.evaluate(_with_hass("hass.callApi('POST', ...argument)"), [path, fields])


def wait_for(page, expression):
    page.wait_for_function(_with_hass(expression), timeout=90_000)


def wait_for_count(page, count):
    wait_for(page, f"hass?.states?.['{SENSOR}']?.state === '{count}'")


def shoot(target, name):
    """Pictures are for people to look at; no test compares them."""
    target.screenshot(path=SCREENSHOTS / f"{name}.png", animations="disabled")
