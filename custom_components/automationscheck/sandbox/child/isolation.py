"""Takes from the child process the means to reach anything outside it."""

from contextlib import suppress
import os
from pathlib import Path
import resource
import select
import socket
import sys
from threading import Thread
from typing import Any

MEMORY_BYTES = 1024**3

_FORBIDDEN = frozenset(
    {
        *("os.chmod", "os.chown", "os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.symlink"),
        *("os.exec", "os.forkpty", "os.kill", "os.killpg", "os.posix_spawn", "os.system"),
        *("os.truncate", "os.utime", "socket.bind", "socket.connect", "socket.getaddrinfo"),
        *("socket.gethostbyaddr", "socket.gethostbyname", "socket.sendmsg", "socket.sendto"),
        "subprocess.Popen",
    }
)
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT


def isolate() -> None:
    """Limit memory, and forbid network sockets, programs and writing. A fork inherits all this."""
    # If the machine runs out of memory, Linux should end this process and not Home Assistant.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000", encoding="ascii")
    for kind, limit in (
        (resource.RLIMIT_DATA, MEMORY_BYTES),
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_FSIZE, 0),
    ):
        with suppress(ValueError):  # A lower limit is already set.
            resource.setrlimit(kind, (limit, limit))
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if (
        event in _FORBIDDEN
        # The event loop wakes itself through a pair of local sockets.
        or (event == "socket.__new__" and arguments[1] != socket.AF_UNIX)
        or (event == "open" and arguments[2] & _WRITING)
    ):
        raise PermissionError(f"The sandbox forbids {event}")


def end_with_the_parent() -> None:
    """End this process once its input is closed, which also happens when the parent crashes."""

    def watch() -> None:
        # Without any event to wait for, this returns only when the pipe's other end is gone.
        (waiting := select.poll()).register(sys.stdin.fileno(), 0)
        waiting.poll()
        os._exit(1)

    Thread(target=watch, daemon=True).start()
