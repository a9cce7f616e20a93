"""Whether SIGTERM can end the processes that a thread starts."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def sigterm_in_children(*, blocked: bool) -> Iterator[None]:
    """A process inherits the signal mask of the thread that starts it, and passes it on."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK if blocked else signal.SIG_UNBLOCK, {signal.SIGTERM})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
