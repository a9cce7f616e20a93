"""The entries of a YAML or JSON Lines file, each of which knows the line of every field."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from ebench.errors import UserError
from ebench.files import read_text

Location = tuple[str | int, ...]
_MOST_VALUES = 100_000
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


@dataclass
class Entry:
    path: Path
    line: int
    value: Any = None
    lines: dict[Location, int] = field(default_factory=dict)

    def error(self, location: Sequence[str | int], problem: str) -> UserError:
        known = (self.lines.get(tuple(location[:end])) for end in range(len(location), 0, -1))
        name = ".".join(part for part in location if isinstance(part, str))
        place = f"{self.path}, line {next(filter(None, known), self.line)}"
        stop = "" if problem.endswith((".", "?")) else "."
        return UserError(f"{place}{name and f', field {name}'}: {problem}{stop}")


def read_entries(path: Path) -> list[Entry]:
    read = _json_lines if path.suffix.lower() == ".jsonl" else _yaml_items
    try:
        return list(read(path, read_text(path)))
    except RecursionError:
        raise UserError(f"{path} is nested too deeply.") from None


def _json_lines(path: Path, text: str) -> Iterator[Entry]:
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            if line.strip():
                yield Entry(path, number, json.loads(line))
        except ValueError as error:
            cause = getattr(error, "msg", error)
            raise UserError(f"{path}, line {number}: not one whole JSON object ({cause}).") from None


def _yaml_items(path: Path, text: str) -> Iterator[Entry]:
    try:
        documents = list(yaml.compose_all(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        hint = 'Indent with spaces, and quote text that holds ": "'
        raise UserError(f"{place}: not valid YAML ({getattr(error, 'problem', error)}). {hint}.") from None
    for document in (document for document in documents if document.value):
        for node in document.value if isinstance(document, yaml.SequenceNode) else [document]:
            entry = Entry(path, node.start_mark.line + 1)
            entry.value = _value(entry, text, node, ())
            yield entry


def _value(entry: Entry, text: str, node: yaml.Node, at: Location) -> Any:
    entry.lines.setdefault(at, node.start_mark.line + 1)
    if len(entry.lines) > _MOST_VALUES:
        raise entry.error((), f"a task holds {_MOST_VALUES:,} values at most")
    if isinstance(node, yaml.SequenceNode):
        return [_value(entry, text, item, (*at, index)) for index, item in enumerate(node.value)]
    if isinstance(node, yaml.MappingNode):
        fields = {}
        for key, item in node.value:
            name = str(key.value) if isinstance(key, yaml.ScalarNode) else "?"
            entry.lines[*at, name] = key.start_mark.line + 1
            if (
                node.flow_style
                and not item.value
                and ":" not in text[key.end_mark.index : item.end_mark.index]
            ):
                raise entry.error(at, f'YAML would drop ", {name}" from a value. Put the value in quotes')
            if name in fields:
                raise entry.error((*at, name), "it is given twice")
            fields[name] = _value(entry, text, item, (*at, name))
        return fields
    if getattr(node, "style", None):
        return node.value
    if re.compile(r" #\w").match(text, node.end_mark.index):
        raise entry.error(at, 'YAML would drop everything from the "#". Put the text in quotes')
    return _unquoted(node.value)


def _unquoted(word: str) -> Any:
    """YAML's own rules would make False of NO, 8 of 010 and 750 of 12:30. A tool's types settle those."""
    if word.lower() in _WORDS:
        return _WORDS[word.lower()]
    return int(word) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", word) else word
