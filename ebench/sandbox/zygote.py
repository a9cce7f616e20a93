"""The host's handle on the interpreter that forks sandboxes. Each process has one, started on first use."""

import atexit
import itertools
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

import orjson

from ebench.sandbox.limits import Limits, SandboxError

_MAIN = "import sys; sys.path.append(sys.argv.pop()); from ebench.sandbox.guest.zygote import main; main()"
_NEEDED_TO_START_PYTHON = ("LD_LIBRARY_PATH", "PYTHONHOME")


class Zygote:
    def __init__(self) -> None:
        inherited = {name: os.environ[name] for name in _NEEDED_TO_START_PYTHON if name in os.environ}
        self._numbers = itertools.count()
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-X", "utf8", "-c", _MAIN, Path(__file__).parents[2]],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                env=inherited | {"PYTHONHASHSEED": "0", "TZ": "UTC0"},
                start_new_session=True,  # Ctrl-C is for the host to handle.
            )
        atexit.register(self.close)

    def start(self, limits: Limits) -> tuple[int, socket.socket]:
        """A new guest's number, and the socket on which it will greet us."""
        number, (ours, theirs) = next(self._numbers), socket.socketpair()
        with theirs:
            try:
                socket.send_fds(
                    self._control, [b"start %d %d" % (number, limits.memory_mb << 20)], [theirs.fileno()]
                )
            except OSError:
                ours.close()
                raise
        return number, ours

    def end(self, number: int) -> None:
        with suppress(OSError):  # The guests of a dead zygote are dead too.
            self._control.send(b"end %d" % number)

    def close(self) -> None:
        self._control.close()
        self.process.kill()
        self.process.wait()


_shared: Zygote | None = None
_lock = threading.Lock()


def shared_zygote() -> Zygote:
    global _shared
    if sys.platform != "linux":
        raise SandboxError(why_no_sandbox())
    with _lock:
        if _shared and _shared.process.poll() is not None:
            _shared.close()
            _shared = None
        _shared = _shared or Zygote()
        return _shared


def greeted_pid(greeting: bytes) -> int:
    """A guest's first line is the only one to trust: it has run no code yet."""
    kind, detail = orjson.loads(greeting) if greeting else ("failed", "its process ended at once")
    if kind != "ready":
        raise SandboxError(f"the sandbox cannot start: {detail}")
    return int(detail)


@cache
def why_no_sandbox() -> str | None:
    """Finds out by starting one."""
    if sys.platform != "linux":
        return "the sandbox needs Linux (a Linux container will do)"
    zygote = Zygote()
    try:
        with zygote.start(Limits())[1] as connection, connection.makefile("rb") as lines:
            greeted_pid(lines.readline())
    except SandboxError as error:
        return str(error)
    except OSError as error:
        return f"the sandbox cannot start: {error}"
    finally:
        zygote.close()
    return None
