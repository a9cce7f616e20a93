"""A small process that outlives the launcher just long enough to clear away its Ray.

After a kill -9, Ray's agents would linger for a minute, and its files would stay.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_MARK = "EBENCH_RAY_FOLDER"


@contextmanager
def janitor_for(folder: Path) -> Iterator[dict[str, str]]:
    """Yields variables. Whatever is started with them, and all that it starts in turn, ends with this block."""
    with subprocess.Popen(
        [sys.executable, "-I", "-S", __file__, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ):
        # Without the second, a process that Ray renames loses sight of its environment.
        yield {_MARK: str(folder), "SPT_NOENV": "1"}


def _kill_marked(folder: str) -> bool:
    """True if there were any. Off Linux there is no /proc, and Ray's own reaper does this."""
    mark, found = os.fsencode(f"{_MARK}={folder}"), False
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if mark in (process / "environ").read_bytes().split(b"\0"):
                os.kill(int(process.name), signal.SIGKILL)
                found = True
    return found


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.stdin.read()  # Returns when the launcher closes the pipe, or dies.
    for _ in range(50):
        if not _kill_marked(sys.argv[1]):
            break
        time.sleep(0.1)
    shutil.rmtree(sys.argv[1], ignore_errors=True)
