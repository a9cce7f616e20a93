"""The guest's one link to the outside: JSON lists, one a line, each starting with its kind."""

import io
import json
import os
from typing import Any

_CHUNK_BYTES = 8192
_PROMPT_LINES = 100


class Channel:
    def __init__(self, descriptor: int) -> None:
        self._reader = open(descriptor, "rb")  # noqa: SIM115
        self._writer = open(descriptor, "wb", closefd=False)  # noqa: SIM115
        # Bound now, since code may replace what is in the json module.
        self._encode, self._decode = json.JSONEncoder().encode, json.JSONDecoder().decode

    def send(self, *message: Any) -> None:
        self._writer.write(f"{self._encode(message)}\n".encode())
        self._writer.flush()

    def receive(self) -> Any:
        if not (line := self._reader.readline()):
            os._exit(0)
        return self._decode(line.decode())

    def ask(self, *message: Any) -> Any:
        self.send(*message)
        return self.receive()


class Printer(io.RawIOBase):
    """Sends a cell's first lines at once, so that they survive its being killed, and the rest in chunks."""

    name = "<stdout>"

    def __init__(self, channel: Channel) -> None:
        self._channel, self._unsent, self._prompt_lines = channel, bytearray(), _PROMPT_LINES

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """Later cells print here too."""

    def write(self, data: Any) -> int:
        self._unsent += data
        if len(self._unsent) >= _CHUNK_BYTES or (self._prompt_lines > 0 and self._unsent.endswith(b"\n")):
            self._prompt_lines -= 1
            self._send()
        return len(data)

    def end_cell(self) -> None:
        self._prompt_lines = _PROMPT_LINES
        if self._unsent:
            self._send()

    def _send(self) -> None:
        self._channel.send("printed", self._unsent.decode(errors="replace"))
        self._unsent.clear()
