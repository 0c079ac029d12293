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
_SHORT_LINE, _LONGEST_LINE = 1000, 128 * 1024**2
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
    """A child process that waits for jobs."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process

    async def async_play(self, job: Job, progress: Progress) -> AsyncIterator[dict[str, Any]]:
        """Yield the result of each play of the job as it comes, or raise `SandboxError`."""
        assert self._process.stdin
        self._process.stdin.write(job.data)
        for done in range(len(job.plays)):
            while (message := await self._async_next()) and "progress" in message:
                progress(message["progress"])
            if not message:
                raise SandboxError("crashed", done)
            if error := message["result"].get("error"):
                raise SandboxError(play=done, **error)
            yield message["result"]

    async def _async_next(self) -> Any:
        """Return the child's next message, or None once it has ended."""
        assert self._process.stdout
        try:
            line = await asyncio.wait_for(self._process.stdout.readline(), _SILENT_SECONDS)
            if len(line) < _SHORT_LINE:
                return json.loads(line or "null")
            return await asyncio.get_running_loop().run_in_executor(None, json.loads, line)
        except TimeoutError:
            raise SandboxError("too_slow") from None
        except ValueError:  # The line is too long or was cut off.
            raise SandboxError("crashed") from None

    def end(self) -> None:
        """End the child, if it still runs."""
        with suppress(ProcessLookupError):
            self._process.kill()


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
            stderr=asyncio.subprocess.DEVNULL,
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
