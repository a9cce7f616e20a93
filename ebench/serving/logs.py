"""The part of a server's log that says why it ended."""

import re

_LAST_LINES = 12
_WIDTH = 300


def excerpt(log: str) -> str:
    """vLLM ends with a long traceback that says "see root cause above", so the first errors come too."""
    lines = [printable(line) for line in log.splitlines()]
    errors: dict[str, str] = {}
    for line in lines[:-_LAST_LINES]:
        if found := re.search(r"\b[A-Z]\w*(Error|Exception): .*", line):
            errors.setdefault(found[0], line)
    shown = [*list(errors)[:3], "..."] if errors else []
    return "\n".join(f"    {line[:_WIDTH]}" for line in [*shown, *lines[-_LAST_LINES:]] or ["(it is empty)"])


def printable(line: str) -> str:
    """Without colours, or anything else that a terminal would obey."""
    return "".join(filter(str.isprintable, re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", line)))
