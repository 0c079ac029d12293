"""Runs a real Home Assistant on 127.0.0.1, from a throw-away copy of the example home."""

import argparse
import asyncio
from collections.abc import Callable
from contextlib import suppress
import json
from pathlib import Path
import secrets
import signal
import socket
import subprocess
import sys
from tempfile import TemporaryDirectory
import time
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from demo_home import DASHBOARD, DOMAIN, HOST, USERNAME, lay_out, move_in, rules
from homeassistant.const import RESTART_EXIT_CODE

_PATIENCE = 180
_SENSOR = f"sensor.{DOMAIN}_findings"


class DemoError(Exception):
    """The demo cannot go on. The message tells the user why."""


class Server:
    """A Home Assistant process and its REST API."""

    def __init__(self, folder: Path, port: int, token: str) -> None:
        self.address, self._token = f"http://{HOST}:{port}", token
        self._folder, self._log = folder, folder / "output.log"
        self.process = self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        with self._log.open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-m", "homeassistant", "--config", self._folder, "--skip-pip"],
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    def ask(self, path: str, body: object = None) -> Any:
        """GET, or POST if there is a body."""
        data = None if body is None else json.dumps(body).encode()
        request = Request(f"{self.address}/api/{path}", data, {"Authorization": f"Bearer {self._token}"})
        # A proxy from the environment must not see the token.
        with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
            return json.load(response)

    def wait_until(self, ready: Callable[[], bool]) -> None:
        """Poll; the API refuses connections and requests while it starts."""
        deadline = time.monotonic() + _PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError):
                if ready():
                    return
            time.sleep(0.5)
        raise self._failure("did not get ready")

    def serve(self) -> None:
        """Return when Home Assistant is shut down. Restarting it is its launcher's job."""
        while (status := self.process.wait()) == RESTART_EXIT_CODE:
            self.process = self._start()
        if status:
            raise self._failure("has stopped")

    def _failure(self, what: str) -> DemoError:
        """An error with the end of the log, which is about to be deleted."""
        return DemoError(f"{self._log.read_text(errors='replace')[-4000:]}\nHome Assistant {what}.")

    def stop(self) -> None:
        """End the process, by force if a loop of the example home has it stuck."""
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            self.process.wait(15)
        self.process.kill()
        self.process.wait()


def _free_port(port: int) -> int:
    """Checked first, as a Home Assistant that cannot bind may fall back on listening everywhere."""
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        raise DemoError(f"Port {port} cannot be used ({error}). Choose another with --port.") from error


def _run(folder: Path, port: int, *, add: bool) -> None:
    password = secrets.token_hex(6)
    lay_out(folder, port)
    print("Starting Home Assistant…", file=sys.stderr)
    server = Server(folder, port, asyncio.run(move_in(folder, password)))
    try:
        server.wait_until(lambda: server.ask("config")["state"] == "RUNNING")
        if add:
            flow = server.ask("config/config_entries/flow", {"handler": DOMAIN})
            entry = server.ask(f"config/config_entries/flow/{flow['flow_id']}", {})["result"]
            for rule in rules(folder):
                flow = server.ask(
                    "config/config_entries/subentries/flow", {"handler": [entry["entry_id"], "rule"]}
                )
                server.ask(f"config/config_entries/subentries/flow/{flow['flow_id']}", rule)
            server.wait_until(lambda: server.ask(f"states/{_SENSOR}")["state"].isdecimal())
        print(
            f"Address:  {server.address}/{DASHBOARD}",
            f"Username: {USERNAME}",
            f"Password: {password}",
            f"Folder:   {folder}",
            "Ctrl-C stops it and deletes the folder.",
            sep="\n",
            flush=True,
        )
        server.serve()
    finally:
        server.stop()


def main() -> None:
    """Run until interrupted."""
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("--port", type=int, default=8124, help="default: %(default)s; 0 takes any free one")
    parser.add_argument("--not-added", action="store_true", help="leave adding the integration to you")
    options = parser.parse_args()
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt), TemporaryDirectory(prefix=f"{DOMAIN}-demo-") as folder:
            _run(Path(folder), _free_port(options.port), add=not options.not_added)
    except DemoError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
