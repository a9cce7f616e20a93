"""Work on several domains at once, without Ray."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar

Result = TypeVar("Result")


def in_parallel(work: Callable[[str], Result], names: Sequence[str]) -> Iterator[Result]:
    """Results come in the order of the names."""
    if len(names) < 2:
        yield from map(work, names)
        return
    # A fork would copy DuckDB's locks without its threads.
    with ProcessPoolExecutor(min(len(names), 2 * (os.cpu_count() or 1)), get_context("spawn")) as pool:
        yield from pool.map(work, names)
