"""Turns one model into several: `variants: {params.reasoning_effort: [low, high]}` gives NAME-low and NAME-high."""

import copy
import glob
import math
import os
import re
from collections.abc import Iterator
from itertools import product
from pathlib import PurePath
from typing import Any

from ebench.errors import UserError

MAX_VARIANTS = 1000
_LONGEST_NAME = 40


def with_variants(models: dict[str, Any]) -> dict[str, Any]:
    expanded: dict[str, Any] = {}
    for name, model in models.items():
        for full_name, variant in _variants_of(name, model):
            if full_name in expanded:
                raise UserError(f'Two models would both be called "{full_name}". Give each variant a name.')
            expanded[full_name] = variant
    return expanded


def _variants_of(name: str, model: Any) -> Iterator[tuple[str, Any]]:
    varied = model.pop("variants", None) if isinstance(model, dict) else None
    if not varied:
        yield name, model
        return
    where = f"model.{name}.variants"
    if not isinstance(varied, dict):
        raise UserError(f"{where} maps a setting to its values, as in {{params.temperature: [0, 1]}}.")
    axes = {path: _named(values, f"{where}.{path}") for path, values in _leaves(varied) if values is not None}
    if (count := math.prod(map(len, axes.values()))) > MAX_VARIANTS:
        raise UserError(f"{where} makes {count:,} models, and the most is {MAX_VARIANTS:,}.")
    if not axes:
        yield name, model
        return
    for choice in product(*axes.values()):
        settings = copy.deepcopy(model)
        for path, (_, value) in zip(axes, choice, strict=True):
            _put(settings, path, value, where)
        variant = "-".join(label for label, _ in choice)
        settings |= {
            "variant_of": name,
            "variant": variant,
            "label": f"{model.get('label') or name} ({variant})",
        }
        yield f"{name}-{re.sub(r'[^A-Za-z0-9_-]+', '_', variant)}", settings


def _leaves(tree: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """A file may write `a.b: x`, which the command line gives as `a: {b: x}`."""
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{path}", leaf) for path, leaf in _leaves(value))
        else:
            yield str(key), value


def _named(values: Any, where: str) -> list[tuple[str, Any]]:
    if isinstance(values, str) and re.search(r"[*?\[]", values):
        return _matches(values, where)
    if not isinstance(values, list) or not values:
        raise UserError(f"{where} takes a list of values, such as [low, high], or a glob of files.")
    return [_with_name(value, number) for number, value in enumerate(values, start=1)]


def _with_name(value: Any, number: int) -> tuple[str, Any]:
    if isinstance(value, dict) and value.keys() == {"name", "value"}:
        return str(value["name"]), value["value"]
    if value is None or isinstance(value, bool):
        return "default" if value is None else str(value).lower(), value
    fits = re.fullmatch(rf"[\w./:@+-]{{1,{_LONGEST_NAME}}}", str(value), re.ASCII)
    return str(value) if fits else str(number), value


def _matches(pattern: str, where: str) -> list[tuple[str, str]]:
    """In numeric order, so that step-500 comes before step-1000. Each is named by the parts that the glob chose."""
    parts = PurePath(os.path.expanduser(pattern)).parts  # noqa: PTH111
    paths = glob.glob(str(PurePath(*parts)))  # noqa: PTH207
    if not paths:
        raise UserError(f'{where} is "{pattern}", which matches nothing.')
    paths.sort(
        key=lambda path: [int(run) if n % 2 else run for n, run in enumerate(re.split(r"(\d+)", path))]
    )
    return [
        ("-".join(got for got, asked in zip(PurePath(path).parts, parts, strict=True) if got != asked), path)
        for path in paths
    ]


def _put(settings: dict[str, Any], path: str, value: Any, where: str) -> None:
    """A null leaves the setting out, and with it any section that is then empty."""
    first, _, rest = path.partition(".")
    if rest:
        section = settings.get(first) or {}
        if not isinstance(section, dict):
            raise UserError(f"{where} sets {path}, but {first} has no settings inside it.")
        _put(section, rest, value, where)
        value = section or None
    if value is None:
        settings.pop(first, None)
    else:
        settings[first] = value
