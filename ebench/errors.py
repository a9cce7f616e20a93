"""The errors that are somebody's to read. Any other exception is a fault in ebench or in a domain's code."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class UserError(Exception):
    """Bad input or set-up. Printed without a traceback, so it names the cause and the next step."""


class Stopped(Exception):
    """Paid work could not finish. What it bought is on disk, and the same command goes on from there."""


class ToolError(Exception):
    """A tool refused a call. The agent reads the message and may recover."""


class MalformedCall(ToolError):
    """A call named no real tool, or its arguments don't fit the tool's schema."""


def unknown(kind: str, name: str, known: Iterable[str]) -> UserError:
    names = sorted(known)
    if close := get_close_matches(name.lower(), names, n=1):
        hint = f' Did you mean "{close[0]}"?'
    else:
        hint = f" Choose from: {', '.join(names)}." if 0 < len(names) <= 30 else ""
    return UserError(f'Unknown {kind} "{name}".{hint}')


def field_problems(error: "ValidationError") -> str:
    """A validation error on one line, as `field: problem; field: problem`."""
    problems = []
    for problem in error.errors(include_url=False)[:5]:
        field = ".".join(str(part) for part in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{field}: {message}" if field else message)
    return "; ".join(problems)


def file_problems(error: "ValidationError") -> str:
    """The same for a stored file. If its format is another, that is the cause, whatever else differs."""
    newer = any(problem["loc"] == ("format",) for problem in error.errors())
    return "a newer ebench wrote it" if newer else field_problems(error)
