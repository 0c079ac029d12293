"""Starts the child process, hands it a job, and ends it with its caller."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
import json
import os
from pathlib import Path
import sys
from typing import Any

import psutil  # type: ignore[import-untyped]

from .job import Job

NEEDED_BYTES = 400 * 1024**2
_LONGEST_LINE = 128 * 1024**2
# The child reports twice for each second of processor time. At its low priority, that can take a while.
_SILENT_SECONDS = 300
_ENTRY_POINT = Path(__file__).parent / "child" / "__main__.py"
# All other variables stay here, since one can hold a token.
_ENVIRONMENT = ("LD_LIBRARY_PATH", "LD_PRELOAD", "MALLOC_CONF", "PYTHONHOME", "PYTHONTZPATH")

type Progress = Callable[[float], None]
"""A function that is told which part of the work is done, from 0 to 1."""


class SandboxError(Exception):
    """The child gave no result. `key` is that of the translated error."""

    def __init__(self, key: str, play: int | None = None, **placeholders: str) -> None:
        super().__init__(key)
        self.play = play
        """The position of the play at fault, if one is."""
        self.key, self.placeholders = f"sandbox_{key}", placeholders


class Sandbox:
    """A child process that waits for its one job."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process
        self.peak_kilobytes = 0

    async def async_play(self, job: Job, progress: Progress = lambda _: None) -> list[dict[str, Any]]:
        """Return the result of each play of the job, or raise `SandboxError`."""
        stdin, stdout, results = self._process.stdin, self._process.stdout, list[dict[str, Any]]()
        assert stdin and stdout
        stdin.write(job.data)
        try:
            while line := await asyncio.wait_for(stdout.readline(), _SILENT_SECONDS):
                message = await _async_parse(line)
                if "progress" in message:
                    progress(message["progress"])
                elif "peak_kilobytes" in message:
                    self.peak_kilobytes = message["peak_kilobytes"]
                elif error := message["result"].get("error"):
                    raise SandboxError(play=len(results), **error)
                else:
                    results.append(message["result"])
        except TimeoutError:
            raise SandboxError("too_slow") from None
        except ValueError:  # The line is too long or was cut off.
            raise SandboxError("crashed") from None
        if len(results) < len(job.plays):
            raise SandboxError("crashed")
        return results

    def end(self) -> None:
        """End the child, if it still runs."""
        with suppress(ProcessLookupError):
            self._process.kill()


async def _async_parse(line: bytes) -> Any:
    if len(line) < 1000:
        return json.loads(line)
    return await asyncio.get_running_loop().run_in_executor(None, json.loads, line)


@asynccontextmanager
async def async_sandbox() -> AsyncIterator[Sandbox]:
    """Start a child, which imports Home Assistant while the caller prepares the job."""
    memory = await asyncio.get_running_loop().run_in_executor(None, psutil.virtual_memory)
    if memory.available < NEEDED_BYTES:
        raise SandboxError("no_memory", needed=str(NEEDED_BYTES // 1024**2))
    environment = {name: os.environ[name] for name in _ENVIRONMENT if name in os.environ}
    environment |= {"PYTHONHASHSEED": "0", "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
    try:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-B", "-P", str(_ENTRY_POINT)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            # A traceback could quote a secret.
            stderr=None if os.environ.get("DBG") else asyncio.subprocess.DEVNULL,
            cwd=os.sep,
            env=environment,
            limit=_LONGEST_LINE,
        )
    except OSError:
        raise SandboxError("crashed") from None
    sandbox = Sandbox(process)
    try:
        yield sandbox
    finally:
        sandbox.end()
        await process.communicate()
