"""A fresh interpreter that forks each sandbox, so that one is ready in milliseconds and shares its memory.

It hears only a number and a socket for each. Code and data go straight to the fork, so no fork inherits any.
"""

import asyncio
import gc
import os
import signal
import socket
from contextlib import suppress
from typing import NoReturn

from ebench.sandbox.guest.cells import serve
from ebench.sandbox.guest.channel import Channel
from ebench.sandbox.guest.confinement import confine
from ebench.sandbox.guest.imports import preload
from ebench.sandbox.guest.one_thread import run_everything_in_one_thread

_CHANNEL = 3


def main() -> None:
    """Ends when the host does, however that ends. The kernel then kills every fork."""
    control = socket.socket(fileno=0)
    os.environ.clear()
    preload()
    run_everything_in_one_thread()
    gc.freeze()  # Or the collector would write to, and so copy, every shared page.
    zygote, forks = os.getpid(), {}
    while True:
        request, descriptors, _, _ = socket.recv_fds(control, 64, 1)
        match request.split():
            case [b"start", number, memory_bytes] if descriptors:
                # If this fails, the host finds the socket closed.
                with suppress(OSError):
                    forks[number] = os.fork() or _become_guest(descriptors[0], zygote, int(memory_bytes))
                os.close(descriptors[0])
            case [b"end", number] if number in forks:
                # Only now is it reaped. Until then the host can trust its id, and read how it died.
                os.kill(forks[number], signal.SIGKILL)
                os.waitpid(forks.pop(number), 0)
            case []:
                os._exit(0)


def _become_guest(descriptor: int, zygote: int, memory_bytes: int) -> NoReturn:
    try:
        os.dup2(descriptor, _CHANNEL)
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in range(_CHANNEL):
            os.dup2(nowhere, standard)
        os.closerange(_CHANNEL + 1, max(descriptor, nowhere) + 1)
        channel = Channel(_CHANNEL)
        try:
            confine(zygote, memory_bytes)
        except (OSError, ValueError) as error:
            channel.send("failed", str(error))
        else:
            asyncio.set_event_loop(asyncio.new_event_loop())
            channel.send("ready", os.getpid())
            serve(channel)
    finally:
        os._exit(1)
