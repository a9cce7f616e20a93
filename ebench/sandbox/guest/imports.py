"""The standard library, for a process that cannot open files."""

import base64
import importlib
import io
import sys
import zoneinfo
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ebench.sandbox.guest.channel import Channel

# Compiled modules cannot be loaded once confined. The others are here so that all sandboxes share one copy.
_PRELOADED = """
    _strptime array base64 bisect bz2 calendar cmath collections contextvars copy csv dataclasses decimal
    difflib enum fractions functools graphlib hashlib heapq itertools json lzma math operator pickle pprint
    pyexpat queue re statistics string struct textwrap typing unicodedata uuid zlib
"""


def preload() -> None:
    for name in _PRELOADED.split():
        with suppress(ImportError):  # Some builds of Python lack a compression or XML library.
            importlib.import_module(name)


def import_through(channel: Channel) -> None:
    """From now on, other modules' source and time zones are asked of the host."""

    def zone(key: str) -> io.BytesIO:
        if (data := channel.ask("zone", key)) is None:
            raise zoneinfo.ZoneInfoNotFoundError(f"No time zone found with key {key}")
        return io.BytesIO(base64.b64decode(data))

    vars(zoneinfo)["_common"].load_tzdata = zone
    sys.path.clear()
    sys.meta_path[:] = [
        importlib.machinery.BuiltinImporter,
        importlib.machinery.FrozenImporter,
        _Host(channel),
    ]


class _Host:
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self._module = cache(lambda name: self.channel.ask("module", name))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        found = self._module(name)
        return ModuleSpec(name, self, is_package=found["is_package"]) if found else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = f"<{module.__name__}>"
        exec(compile(self._module(module.__name__)["source"], module.__file__, "exec"), vars(module))
