"""Checks a user's own files in `conf/` for the slips that Hydra would silently read as something else."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from ebench.errors import UserError


def check_model_files() -> None:
    for path, content in _own_files("model"):
        name = path.stem
        if list(content) != [name] or not isinstance(content[name], dict):
            raise UserError(
                f'{path} must have one top key, "{name}:", with the model\'s settings indented under it.'
            )


def check_sweep_files() -> None:
    for path, content in _own_files("sweep"):
        if not content:
            raise UserError(f'{path} must hold settings, one on a line, as in "trials: 3".')
        if not isinstance(content.get("model", {}), dict):
            raise UserError(f'In {path}, choose the models with "defaults: [override /model: [NAME, NAME]]".')


def _own_files(group: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    for path in sorted(Path("conf", group).glob("[!.]*.y*ml")):
        name = re.sub(r"[^A-Za-z0-9_-]", "_", path.stem)
        if path.name != f"{name}.yaml":
            raise UserError(
                f"Rename {path} to {name}.yaml. A {group}'s name has only letters, digits, - and _."
            )
        content = _content(path)
        yield path, content if isinstance(content, dict) else {}


def _content(path: Path) -> Any:
    """No message quotes a line, which could hold a key."""
    try:
        text = path.read_text("utf-8-sig")
        content = yaml.safe_load(text)
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.YAMLError as error:
        cause = getattr(error, "problem", "a bad character")
        if "\xa0" in text:
            cause += ". The file has a no-break space, which YAML does not take for a space"
        raise UserError(
            f"{_place(path, getattr(error, 'problem_mark', None))} is not YAML: {cause}."
        ) from None
    # A blank reads as null, so `budget_usd:` would lift the cap, and `{temperature:0}` would set nothing.
    for event in yaml.parse(text) if isinstance(content, dict) else ():
        if isinstance(event, yaml.ScalarEvent) and not (event.value or event.style):
            raise UserError(
                f"{_place(path, event.start_mark)} has a setting with no value. Put a space after its colon and "
                "then the value, or indent what belongs under it. For none, write null."
            )
    return content


def _place(path: Path, mark: Any) -> str:
    return f"{path}, line {mark.line + 1}," if mark else str(path)
