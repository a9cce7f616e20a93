"""Fixes the clock and the random seeds, so that a cell gives the same result when it is run again."""

import ctypes
import gc
import os
import random
import time
from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import Any


def fix_clock(now: datetime) -> None:
    """Dates stand at `now`. `sleep` returns at once, and moves only the clocks that code times a wait by."""
    stamp, slept = now.replace(tzinfo=UTC).timestamp(), 0.0

    def sleep(seconds: float) -> None:
        nonlocal slept
        slept += seconds

    clocks: dict[str, Callable[[], float]] = {"time": lambda: stamp + slept}
    clocks |= dict.fromkeys(["monotonic", "perf_counter", "process_time", "thread_time"], lambda: slept)
    for name, clock in clocks.items():
        vars(time).update({name: clock, f"{name}_ns": _in_nanoseconds(clock)})
    gmtime, strftime, asctime = time.gmtime, time.strftime, time.asctime

    def parts(seconds: float | None = None) -> time.struct_time:
        return gmtime(stamp if seconds is None else seconds)

    vars(time).update(
        sleep=sleep,
        gmtime=parts,
        localtime=parts,
        ctime=lambda seconds=None: asctime(parts(seconds)),
        asctime=lambda when=None: asctime(when or parts()),
        strftime=lambda pattern, when=None: strftime(pattern, when or parts()),
    )
    _set_class_method(date, "today", lambda cls: cls.fromtimestamp(stamp))
    _set_class_method(datetime, "now", lambda cls, tz=None: cls.fromtimestamp(stamp, tz))
    _set_class_method(datetime, "utcnow", lambda cls: cls.fromtimestamp(stamp))


def fix_seeds() -> None:
    entropy, seed = random.Random(0), random.Random.seed

    def seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, entropy.getrandbits(64) if a is None else a, version)

    random.Random.seed = seed_repeatably  # type: ignore[method-assign]
    vars(os)["urandom"] = vars(random)["_urandom"] = entropy.randbytes
    vars(random)["seed"] = vars(random)["_inst"].seed
    random.seed()


def _in_nanoseconds(clock: Callable[[], float]) -> Callable[[], int]:
    return lambda: int(clock() * 1e9)


def _set_class_method(builtin: type, name: str, method: Callable[..., Any]) -> None:
    # A subclass would show in every repr, and fail `isinstance` for the dates that other modules make.
    gc.get_referents(vars(builtin))[0][name] = classmethod(method)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(builtin))
