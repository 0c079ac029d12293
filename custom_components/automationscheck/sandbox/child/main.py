"""Reads one job from the parent, plays it, and writes progress and results as lines of JSON."""

from functools import partial
import gc
import json
import logging
import os
import pickle
import resource
import sys
from typing import Any

import homeassistant.components.automation  # noqa: F401 - imported while the parent still prepares the job

from .isolation import end_with_the_parent, isolate
from .patches import Patches
from .player import Player

_SPARE_SECONDS = 30


def main() -> None:
    """Serve the parent, and end the process without the cost of cleaning up."""
    logging.disable()
    patches = Patches()
    job = pickle.load(sys.stdin.buffer)
    end_with_the_parent()
    isolate(_SPARE_SECONDS + sum(play["processor_seconds"] for play in job["plays"]))
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    for done, play in enumerate(job["plays"]):
        _send({"result": Player(job, play, patches, partial(_progress, done, len(job["plays"]))).result()})
        _progress(done, len(job["plays"]), 1)
    _send({"peak_kilobytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss})
    os._exit(0)


def _progress(done: int, total: int, part: float) -> None:
    _send({"progress": (done + part) / total})


def _send(message: dict[str, Any]) -> None:
    print(json.dumps(message, default=_plain, skipkeys=True), flush=True)


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, (set, frozenset)) else str(value)
