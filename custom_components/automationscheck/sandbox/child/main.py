"""Reads jobs from the parent, plays them, and writes progress and results as lines of JSON."""

from collections.abc import Sequence
from functools import partial
import gc
from itertools import batched
import json
import logging
import os
import pickle
import sys
from typing import Any

import homeassistant.components.automation  # noqa: F401 - imported while the parent still prepares the job

from .isolation import end_with_the_parent, isolate
from .patches import Patches
from .player import Player

_OWN_PLAYS = _PLAYS_PER_FORK = 4


def main() -> None:
    """Serve the parent until it ends this process."""
    logging.disable()
    patches = Patches()
    end_with_the_parent()
    isolate()
    gc.set_threshold(50_000)
    gc.enable()
    own = _OWN_PLAYS
    while True:
        job = pickle.load(sys.stdin.buffer)
        gc.freeze()
        numbers = range(len(job["plays"]))
        _play(job, numbers[:own], patches)
        # Home Assistant's caches keep each instance alive, so later plays get a fork, whose end frees them.
        gc.freeze()
        for batch in batched(numbers[own:], _PLAYS_PER_FORK, strict=False):
            if (fork := os.fork()) == 0:
                end_with_the_parent()
                _play(job, batch, patches)
                os._exit(0)
            if os.waitpid(fork, 0)[1]:
                os._exit(1)
        own = max(own - len(numbers), 0)


def _play(job: dict[str, Any], numbers: Sequence[int], patches: Patches) -> None:
    for number in numbers:
        report = partial(_progress, number, len(job["plays"]))
        result = Player(job, job["plays"][number], patches, report).result()
        report(1)
        _send({"result": result})


def _progress(done: int, total: int, part: float) -> None:
    _send({"progress": (done + part) / total})


def _send(message: dict[str, Any]) -> None:
    print(json.dumps(message, default=_plain, skipkeys=True), flush=True)


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, (set, frozenset)) else str(value)
