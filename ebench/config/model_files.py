"""Checks a user's own model files. Hydra would merge one with the wrong top key into another model, silently."""

import re
from pathlib import Path

import yaml

from ebench.errors import UserError


def check_model_files() -> None:
    for path in sorted(Path("conf/model").glob("[!.]*.y*ml")):
        name = re.sub(r"[^A-Za-z0-9_-]", "_", path.stem)
        if path.name != f"{name}.yaml":
            raise UserError(
                f"Rename {path} to {name}.yaml, and its top key to {name}. "
                "A model's name has only letters, digits, - and _; its label can be anything."
            )
        try:
            content = yaml.safe_load(path.read_text("utf-8-sig"))
        except UnicodeDecodeError:
            raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
        except yaml.YAMLError as error:
            # The library's own message quotes the line, which could hold a key.
            mark = getattr(error, "problem_mark", None)
            place = f", line {mark.line + 1}," if mark else ""
            raise UserError(
                f"{path}{place} is not YAML: {getattr(error, 'problem', 'a bad character')}."
            ) from None
        if not isinstance(content, dict) or list(content) != [name] or not isinstance(content[name], dict):
            raise UserError(
                f'{path} must have one top key, "{name}:", with the model\'s settings indented under it.'
            )
