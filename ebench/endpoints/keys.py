"""Keeps keys out of messages."""

import os
import re

# Stars too: servers echo a wrong key with its middle starred out.
_KEY = re.compile(
    r"(?<![\w-])(?:(?:sk|xai|pplx|nvapi|csk)-[\w*.-]{16,}|(?:gsk|hf|fw)_[A-Za-z0-9]{20,}|AIza[\w-]{30,})"
    r"|Bearer [\w*.~+/=-]{16,}"
)


def without_keys(text: str, key: str | None = None) -> str:
    """Hides `key`, the keys in this process's environment, and whatever is shaped like a provider's key."""
    known = [value.strip() for name, value in os.environ.items() if name.endswith(("_KEY", "_TOKEN"))]
    # Short values are placeholders, and hiding them would garble the message.
    for secret in [*([key] if key and len(key) > 3 else []), *(value for value in known if len(value) >= 12)]:
        text = text.replace(secret, "[key]")
    return _KEY.sub("[key]", text)
