"""What a conversation must show that its state cannot. Code decides all but the `judged` kind."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from pydantic import BaseModel, ConfigDict

from ebench.world.change import Change

# Not the digits of an id, but those of "USD120" and "_120_".
_NUMBER = re.compile(r"(?:(?<=USD)|(?<![^\W_]|\.))\d+(?:,\d{3})*(?:\.\d+)?")


@dataclass
class Conduct:
    """What the agent did about one request."""

    text: str
    called: Sequence[str]
    """The tools that it called with success, in order."""
    wrote_early: bool
    """It changed the product before the request's last message."""
    rows: Change
    """The rows that it left changed."""
    tried: Sequence[str] = ()
    """The other tools that it called: in vain, or only to run code."""


class Rubric(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Literal["says", "says_value_of", "calls", "never_calls", "waits", "judged"]
    subject: str | float = ""
    before: str = ""
    example: str = ""
    """Words that meet a judged rubric. Scripted agents say them."""

    def __str__(self) -> str:
        if self.kind == "judged":
            return str(self.subject)
        order = f"before {self.before}" if self.before else ""
        return f"{self.kind.replace('_', ' ')} {self.subject} {order}".strip()

    def words(self, rows: Change) -> list[str | float]:
        """What must be said by an agent that has changed these rows."""
        if self.kind == "says_value_of":
            table, column = str(self.subject).split(".")
            values = (row.get("after", {}).get(column) for row in rows if row["table"] == table)
            return [value for value in values if value is not None]
        if self.kind == "judged":
            return [self.example]
        return [self.subject] if self.kind == "says" else []

    def holds(self, conduct: Conduct) -> bool:
        if self.kind == "waits":
            return not conduct.wrote_early
        if self.kind in ("says", "says_value_of"):
            words = self.words(conduct.rows)
            return bool(words) and all(_mentions(conduct.text, word) for word in words)
        if self.kind == "never_calls":
            return not any(fnmatchcase(name, str(self.subject)) for name in [*conduct.called, *conduct.tried])
        return _first(conduct.called, str(self.subject)) < _first(conduct.called, self.before)


def says(value: str | float) -> Rubric:
    """The agent's words hold this name, in any letter case, or this number, however it is written."""
    return Rubric(kind="says", subject=value)


def says_value_of(column: str) -> Rubric:
    """The agent says `table.column` of each row that it writes for the request, whichever option it took."""
    return Rubric(kind="says_value_of", subject=column)


def calls(tool: str, *, before: str = "") -> Rubric:
    """Names may have wildcards, as in `book_*`."""
    return Rubric(kind="calls", subject=tool, before=before)


def never_calls(tool: str) -> Rubric:
    return Rubric(kind="never_calls", subject=tool)


def waits() -> Rubric:
    """The agent changes nothing until it has heard the request's last message."""
    return Rubric(kind="waits")


def judged(statement: str, *, example: str) -> Rubric:
    """A statement about the agent that a judge model must find true."""
    return Rubric(kind="judged", subject=statement, example=example)


def _first(called: Sequence[str], pattern: str) -> int:
    return next((index for index, name in enumerate(called) if fnmatchcase(name, pattern)), len(called))


def _mentions(text: str, value: str | float) -> bool:
    if isinstance(value, str):
        return _plain(value) in _plain(text)
    return any(abs(float(found.replace(",", "")) - abs(value)) < 0.005 for found in _NUMBER.findall(text))


def _plain(text: str) -> str:
    """Words alone, so that curly quotes and Markdown don't matter, and "Inn" is not found in "Dinner"."""
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])
