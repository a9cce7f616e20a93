"""Reading users' text, and writing files so that a reader, or a crash, never meets half of one."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ebench.errors import UserError


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def refuse_url(path: Path) -> None:
    """A Path takes s3://bucket for a folder named "s3:", where nobody would look for the results."""
    if re.match(r"\w{2,}:/", path.as_posix()):
        raise UserError("Only a run can be written to a bucket. Give a local path, and copy the result.")


def write_whole(path: Path, content: bytes | Iterable[bytes]) -> None:
    refuse_url(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{path.name}.tmp")
    try:
        with unfinished.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        unfinished.unlink(missing_ok=True)
        raise
    unfinished.replace(path)
    # Without this, a power cut could keep a later file and lose this one.
    directory = os.open(path.parent, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems cannot.
            os.fsync(directory)
    finally:
        os.close(directory)
