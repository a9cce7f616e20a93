"""Reports a mistake in a domain's own code by its file and line, without the engine's frames."""

import inspect
import linecache
import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

from ebench.errors import UserError
from ebench.folders import PRIVATE_PACKAGE


class _Blamed(UserError):
    """Its message already says where."""


def in_domain_code(error: BaseException) -> str | None:
    """The error and where it arose, if a domain's or a family's code was running."""
    if isinstance(error, _Blamed):
        return str(error)
    places = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if _is_domain_code(frame)
    ]
    if isinstance(error, SyntaxError) and error.filename and Path(error.filename).is_file():
        places.append((error.filename, error.lineno or 1))
    if not places:
        return None
    *callers, (file, line) = places
    lines = [f"{_place(file, line)}: {_cause(error)}", f"    {linecache.getline(file, line).strip()}"]
    return "\n".join([*lines, *(f"  called from {_place(*caller)}" for caller in callers[::-1][:3])])


@contextmanager
def blamed_on(definition: Any) -> Iterator[None]:
    """For engine code that works on what a function or class declared or returned, after it has returned."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        if in_domain_code(error):
            raise
        where = _place(inspect.getfile(definition), inspect.getsourcelines(definition)[1])
        raise _Blamed(f"{where}, in {definition.__name__}: {_cause(error)}") from error


def declared_at() -> str:
    """The line of a domain's code that is running now."""
    frames = (place for place in traceback.walk_stack(inspect.currentframe()) if _is_domain_code(place[0]))
    return next((_place(frame.f_code.co_filename, line) for frame, line in frames), "The schema")


def _is_domain_code(frame: FrameType) -> bool:
    return bool(frame.f_globals.get("__name__", "").startswith(PRIVATE_PACKAGE))


def _place(file: str, line: int) -> str:
    return f"{file.removeprefix(f'{Path.cwd()}{os.sep}')}, line {line}"


def _cause(error: BaseException) -> str:
    if isinstance(error, UserError):
        return str(error)
    return f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
