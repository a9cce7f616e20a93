"""Whether a model can be called from here, and whether calling it costs money."""

import ipaddress
import os
from urllib.parse import urlsplit

from ebench.endpoints.pricing import price_of
from ebench.endpoints.settings import ModelSettings
from ebench.serving.machine import why_cannot_serve


def api_key(model: ModelSettings) -> str | None:
    """Only the variable that the model's own config names is ever read."""
    if model.api_key_env is None:
        return None
    return os.environ.get(model.api_key_env, "").strip() or None


def why_cannot_run(name: str, model: ModelSettings, *, on_cluster: bool = False) -> str | None:
    if model.scripted:
        return None
    if model.vllm:
        return why_cannot_serve(name, model.vllm, on_cluster=on_cluster)
    if not model.base_url:
        return (
            f'Model "{name}" has no address. Add model.{name}.base_url=http://127.0.0.1:8000/v1, or the like.'
        )
    if _host(model.base_url) is None:
        return f'Model "{name}" has a base_url that is not a URL. Write it like http://127.0.0.1:8000/v1.'
    if not model.id:
        return f'Model "{name}" has no id. Add model.{name}.id=NAME, with the name that its server uses.'
    key = api_key(model)
    if model.api_key_env and key is None:
        return f'Model "{name}" needs {model.api_key_env}, which is not set.'
    if key and not all("!" <= character <= "~" for character in key):
        return (
            f'Model "{name}" needs {model.api_key_env}, which holds a space or a character that no key has.'
        )
    return None


def is_paid(model: ModelSettings) -> bool:
    """It has a price above zero, or has no known price and is remote with a key."""
    if model.scripted:
        return False
    if (price := price_of(model)) is not None:
        return price.input > 0 or price.output > 0
    return bool(model.api_key_env) and not _is_loopback(_host(model.base_url or "") or "")


def _host(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.port != 0 and len(url.split()) == 1
    except ValueError:
        return None
    return parts.hostname if usable else None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback or host == "0.0.0.0"
    except ValueError:
        return host == "localhost"
