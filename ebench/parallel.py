"""Work on several domains at once, without Ray."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import TypeVar

from ebench.blame import in_domain_code
from ebench.errors import UserError

Result = TypeVar("Result")


def in_parallel(work: Callable[[str], Result], names: Sequence[str]) -> Iterator[Result]:
    """Results come in the order of the names."""
    if len(names) < 2:
        yield from map(work, names)
        return
    # A fork would copy DuckDB's locks without its threads.
    with ProcessPoolExecutor(min(len(names), 2 * (os.cpu_count() or 1)), get_context("spawn")) as pool:
        yield from pool.map(partial(_explained, work), names)


def _explained(work: Callable[[str], Result], name: str) -> Result:
    """An error's frames don't reach the parent process, so a domain's mistake is put into words here."""
    try:
        return work(name)
    except Exception as error:
        if mistake := in_domain_code(error):
            raise UserError(mistake) from error
        raise
