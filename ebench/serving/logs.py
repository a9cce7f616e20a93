"""The parts of a server's log that say what it is doing, and why it ended."""

import re
from collections.abc import Reversible

_LAST_LINES = 12
_WIDTH = 300


def latest_step(lines: Reversible[str]) -> str:
    """The last INFO line or progress bar, without its prefix. vLLM's warnings would look like a failed start."""
    for line in reversed(lines):
        if found := re.match(r"(?:\([^)]*\) )?(?:INFO [^]]*\] (.*)|(.*\d%.*))", _printable(line[:_WIDTH])):
            return found[1] or found[2] or ""
    return ""


def excerpt(log: str) -> str:
    """vLLM ends with a long traceback that says "see root cause above", so the first errors come too."""
    lines = [_printable(line) for line in log.splitlines()]
    errors = []
    for line in lines[:-_LAST_LINES]:
        if "WARNING" not in line and (found := re.search(r"\b[A-Z]\w*(Error|Exception): .*", line)):
            errors.append(found[0])
    shown = [*list(dict.fromkeys(errors))[:3], "..."] if errors else []
    return "\n".join(f"    {line[:_WIDTH]}" for line in [*shown, *lines[-_LAST_LINES:]] or ["(it is empty)"])


def _printable(line: str) -> str:
    """Without colours, or anything else that a terminal would obey."""
    return "".join(filter(str.isprintable, re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", line)))
