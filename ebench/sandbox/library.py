"""The only files whose content a guest is given: the standard library's source, and time zones."""

import base64
import re
import sys
import sysconfig
import zoneinfo
from pathlib import Path
from typing import Any

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


def module_source(name: str) -> dict[str, Any] | None:
    parts = name.split(".")
    if parts[0] in sys.stdlib_module_names and re.fullmatch(r"\w{1,60}(\.\w{1,60}){0,5}", name, re.ASCII):
        stem = _STANDARD_LIBRARY.joinpath(*parts)
        for path in (stem / "__init__.py", stem.with_suffix(".py")):
            if path.is_file():
                return {"source": path.read_text("utf-8", "replace"), "is_package": path.parent == stem}
    return None


def time_zone(key: str) -> str | None:
    if re.fullmatch(r"[A-Z][\w+-]{0,30}(/[A-Z][\w+-]{0,30}){0,2}", key, re.ASCII):
        for folder in zoneinfo.TZPATH:
            if (path := Path(folder, key)).is_file():
                return base64.b64encode(path.read_bytes()).decode()
    return None
