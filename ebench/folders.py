"""Where configs, domains and tasks are found, and how their Python files load."""

import hashlib
import importlib
import pkgutil
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

from ebench.errors import UserError

PRIVATE_PACKAGE = "_ebench_"
_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the bundled folders inside the package; a checkout keeps them beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def roots(data: Path | None = None) -> list[Path]:
    """The folders searched, first match winning: a data folder, the working directory, the bundled files."""
    if data is not None and not data.is_dir():
        raise UserError(f"The data folder {data} does not exist. `ebench fill --seed N` makes one.")
    return list(dict.fromkeys([*([data.resolve()] if data else []), Path.cwd(), BUNDLED]))


def find_all(pattern: str, data: Path | None = None) -> list[Path]:
    return [path for root in roots(data) for path in sorted(root.glob(pattern))]


def find(relative: str, data: Path | None = None) -> Path | None:
    return next((root / relative for root in roots(data) if (root / relative).exists()), None)


def definitions(folder: Path, part: str) -> Iterator[Any]:
    """The top-level values of `folder/part.py`, or of each file in `folder/part/`, once each, in order."""
    if not (folder / f"{part}.py").is_file() and not (folder / part).is_dir():
        return
    top = importlib.import_module(f"{_package_for(folder)}.{part}")
    children = sorted(child.name for child in pkgutil.iter_modules(getattr(top, "__path__", [])))
    modules = [top, *(importlib.import_module(f"{top.__name__}.{child}") for child in children)]
    yield from {id(value): value for module in modules for value in vars(module).values()}.values()


def _package_for(folder: Path) -> str:
    """Makes a folder importable under a private name, so that its files can use relative imports."""
    name = f"{PRIVATE_PACKAGE}{folder.name}_{hashlib.sha256(bytes(folder.resolve())).hexdigest()[:8]}"
    if name not in sys.modules:
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(folder.resolve())]
        sys.modules[name] = module_from_spec(spec)
    return name
