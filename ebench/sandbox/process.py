"""One guest process, seen from the host. Once it has run code, all that it says is a stranger's data."""

import asyncio
import os
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from ebench.sandbox.limits import OUT_OF_MEMORY_STATUS, Killed, Limits, SandboxError
from ebench.sandbox.zygote import greeted_pid, shared_zygote

_WATCH_SECONDS = 0.1
_LOOKS_TO_ANSWER = 3
"""A look takes two passes of the event loop and an answer three at most, so a longer sleep isn't for us."""
_MESSAGES_BESIDE_CALLS = 5_000
# What code can bring on itself. It cannot send signals, so any other came from outside.
_CRASHES = {
    signal.SIGSEGV,
    signal.SIGBUS,
    signal.SIGILL,
    signal.SIGFPE,
    signal.SIGTRAP,
    signal.SIGABRT,
    signal.SIGSYS,
}


class _Status(NamedTuple):
    asleep: bool
    cpu_seconds: float
    wait_status: int


class GuestProcess:
    def __init__(self, limits: Limits) -> None:
        self._limits, self._zygote = limits, shared_zygote()
        self._number, self._socket = self._zygote.start(limits)
        self._socket.setblocking(False)
        self._unread = bytearray()
        self._messages = self._bytes = 0
        self._stopped_by: Exception | None = None

    async def ready(self) -> None:
        self._pid = greeted_pid(await self._line())

    def kill(self) -> None:
        self._socket.close()
        self._zygote.end(self._number)

    @contextmanager
    def running(self) -> Iterator[None]:
        """One cell, under the limits. Between cells the process is stopped, so nothing runs unwatched."""
        self._messages = self._bytes = 0
        watch = asyncio.create_task(self._watch(self._status().cpu_seconds))
        try:
            os.kill(self._pid, signal.SIGCONT)
            yield
        finally:
            watch.cancel()
        if self._stopped_by:
            raise self._stopped_by
        os.kill(self._pid, signal.SIGSTOP)

    async def send(self, message: Any) -> None:
        with suppress(ConnectionError):  # `receive` finds out why.
            await asyncio.get_running_loop().sock_sendall(self._socket, orjson.dumps(message) + b"\n")

    async def receive(self) -> Any:
        """The next message, or None if it isn't JSON."""
        await asyncio.sleep(0)  # A guest that always has more to say must not hold up the event loop.
        line = await self._line()
        if self._stopped_by or not line:
            raise self._stopped_by or self._cause_of_death()
        self._messages += 1
        if self._messages > self._limits.calls + _MESSAGES_BESIDE_CALLS:
            raise Killed("The code sent too many messages.")
        try:
            return orjson.loads(line)
        except orjson.JSONDecodeError:
            return None

    async def _line(self) -> bytes:
        """Empty once the connection has ended."""
        searched = 0
        while (end := self._unread.find(b"\n", searched) + 1) == 0:
            searched = len(self._unread)
            try:
                data = await asyncio.get_running_loop().sock_recv(self._socket, 1 << 16)
            except ConnectionError:
                data = b""
            if not data:
                return b""
            self._unread += data
            self._bytes += len(data)
            if self._bytes > self._limits.sent_mb << 20:
                raise Killed(
                    f"The code passed the limit of {self._limits.sent_mb} MB of output and arguments."
                )
        line = bytes(self._unread[:end])
        del self._unread[:end]
        return line

    async def _watch(self, cpu_before: float) -> None:
        limits, blocked, quiet_looks, heard = self._limits, 0.0, 0, 0
        try:
            while True:
                await asyncio.sleep(_WATCH_SECONDS)
                status = self._status()
                if status.cpu_seconds - cpu_before > limits.cpu_seconds:
                    raise Killed(f"The code passed the limit of {limits.cpu_seconds:g} seconds of CPU time.")
                # Looks are counted, not the time between them, so a busy host is never held against the code.
                quiet_looks = quiet_looks + 1 if status.asleep and heard == self._messages else 0
                heard = self._messages
                if quiet_looks > _LOOKS_TO_ANSWER:
                    blocked += _WATCH_SECONDS
                if blocked >= limits.blocked_seconds:
                    raise Killed(f"The code was blocked for {limits.blocked_seconds:g} seconds.")
        except Exception as error:
            self._stopped_by = error
            self._socket.shutdown(socket.SHUT_RDWR)

    def _cause_of_death(self) -> Exception:
        code = os.waitstatus_to_exitcode(self._status().wait_status)
        if code == OUT_OF_MEMORY_STATUS:
            return Killed(f"The code passed the limit of {self._limits.memory_mb} MB of memory.")
        if code >= 0:
            return Killed("The code ended the interpreter.")
        if -code in _CRASHES:
            return Killed(f"The code crashed the interpreter ({signal.Signals(-code).name}).")
        return SandboxError(f"the sandbox was killed from outside (signal {-code}): is memory short?")

    def _status(self) -> _Status:
        """Fields 3, 4, 14, 15 and 52 of proc_pid_stat(5)."""
        with suppress(FileNotFoundError, ProcessLookupError):
            fields = Path(f"/proc/{self._pid}/stat").read_bytes().rpartition(b")")[2].split()
            if int(fields[1]) == self._zygote.process.pid:
                cpu_seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
                return _Status(fields[0] == b"S", cpu_seconds, int(fields[49]))
        raise SandboxError("the process that starts sandboxes was killed: is memory short?")
