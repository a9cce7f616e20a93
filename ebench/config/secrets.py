"""Settings are saved with a run and shown in its report, so a key typed into them is refused."""

import os
import re
from typing import Any
from urllib.parse import parse_qsl

from ebench.endpoints.keys import without_keys
from ebench.errors import UserError

_SECRET_SETTING = (
    r"(.*[_-])?(api[_-]?key|(access|auth|api|hf)[_-]token|secret|password|authorization|headers)|key|token"
)
_SECRET_IN_URL = r".*(key|token|secret|password|auth).*|sig|signature|code"


def refuse_keys(value: Any, path: str) -> None:
    if isinstance(value, dict):
        for name, inner in value.items():
            refuse_keys(inner, f"{path}.{name}")
    elif isinstance(value, list):
        for inner in value:
            refuse_keys(inner, path)
    elif path.endswith(".api_key_env") and value is not None and not _is_variable_name(str(value)):
        raise UserError(
            f"{path} takes the name of the variable that holds the key, such as MY_API_KEY, with no $."
        )
    elif value is not None and _is_secret(str(value), path):
        raise UserError(
            f"{path} seems to hold a key or a password, and settings are saved with the run. "
            "Put the key in a variable, and that variable's name in the model's api_key_env."
        )


def _is_secret(text: str, path: str) -> bool:
    names = path.lower().split(".")[2:]
    if names[-1:] == ["base_url"]:
        query = parse_qsl(text.lower().partition("?")[2])
        if "@" in text.split("//")[-1].split("/")[0] or any(
            re.fullmatch(_SECRET_IN_URL, key) for key, _ in query
        ):
            return True
    return without_keys(text) != text or any(re.fullmatch(_SECRET_SETTING, name) for name in names)


def _is_variable_name(text: str) -> bool:
    """Many keys are valid names too, but not ones in capitals and made of short words."""
    return text in os.environ or re.fullmatch(r"[A-Z][A-Z0-9]{0,18}(_+[A-Z0-9]{1,19})*", text) is not None
