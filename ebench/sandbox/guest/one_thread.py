"""Lets code written for threads or asyncio run in the sandbox's one thread, in the same order each time."""

import asyncio
import concurrent.futures.thread
import itertools
import sys
import threading
import time
from collections.abc import Callable
from typing import Any


def run_everything_in_one_thread() -> None:
    for module in (concurrent.futures, concurrent.futures.thread):
        vars(module).update(ThreadPoolExecutor=_Pool, ProcessPoolExecutor=_Pool)
    vars(asyncio)["new_event_loop"] = vars(asyncio.events)["new_event_loop"] = _Loop
    threading.Thread.start = _run_thread  # type: ignore[method-assign, assignment]
    threading.Thread.join = lambda self, timeout=None: None  # type: ignore[method-assign]


def _run_thread(thread: threading.Thread) -> None:
    try:
        thread.run()
    except Exception:
        sys.excepthook(*sys.exc_info())


class _Future(concurrent.futures.Future[Any]):
    _serials = itertools.count()

    def __init__(self) -> None:
        super().__init__()
        self._serial = next(self._serials)

    def __hash__(self) -> int:
        """`as_completed` goes through a set, whose order would otherwise follow memory addresses."""
        return self._serial


class _Pool(concurrent.futures.Executor):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """There are no workers to set up."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> _Future:
        future = _Future()
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


class _Loop(asyncio.BaseEventLoop):
    """An event loop with timers and no I/O."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self

    def select(self, timeout: float | None) -> list[Any]:
        if timeout is None:
            raise RuntimeError("Every task is waiting, and nothing can wake one.")
        time.sleep(timeout)
        return []

    def _process_events(self, events: list[Any]) -> None:
        """There are none."""

    def _write_to_self(self) -> None:
        """No other thread could need to wake this one."""
