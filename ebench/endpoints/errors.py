"""What a server's error means: a full context, which is graded, or one kind of failure."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from typing import Any

import orjson

from ebench.endpoints.decoding import object_in, string_in
from ebench.endpoints.failure import Failure, Kind
from ebench.endpoints.settings import ModelSettings

_OVERFLOW = (
    r"context[_ ]length[_ ]exceeded|maximum (context|prompt|model) length|exceed_context_size"
    r"|(exceed\w*|longer than|greater than) (the )?(model's |available )?context (window|size|length|limit)"
    r"|context[_ ]window[_ ]exceed|(prompt|input) is too long|input token count.{0,30}exceeds"
    r"|exceeded model token limit|reduce the length of the messages|range of input length"
    r"|prompt exceeds max length|input tokens exceed|exceed max message tokens"
)
_FILTER = (
    r"content[_ ](filter|policy|management policy|exists risk)|(was|been) flagged|data_?inspection_?failed"
    r"|sensitive ?content|(new|input|output)_sensitive|considered high risk|bio_policy|policy_violation"
)
_NO_CREDIT = (
    r"insufficient[_ ](quota|balance|credits)|credit balance is too low|exceeded_current_quota|arrearage"
)
# Alibaba sends its limit per minute as insufficient_quota. OpenRouter holds credit for requests in flight.
_ONLY_THROTTLED = r"#token-limit|allocated quota exceeded|in-flight requests"
_BAD_KEY = r"(incorrect|invalid)[_ ]api[_ ]key|api[_ ]key[_ ](not valid|invalid|expired)|a valid api key"
_NO_MODEL = (
    r"model[_ ]not[_ ](found|exist)|(unknown|invalid|not a valid) model|model \S+ (does not exist|not found)"
)
# Each is a set-up that rejects tools, with its fix.
_NO_TOOLS = {
    r"enable-auto-tool-choice": "Start vLLM with --enable-auto-tool-choice and the model's --tool-call-parser.",
    r"--jinja": "Start llama.cpp with --jinja.",
    r"tools.{0,120}/v1/responses|only supported in v1/responses": "Set the model's api to responses.",
    r"(not|n't) support (tool|function)|support tool use|(tools|tool (use|calling)) (is|are) not supported": (
        "Choose a model and a provider that support tool calls."
    ),
}


@dataclass
class ServerError(Exception):
    """An error status, or an error inside a reply whose status was 200."""

    status: int
    body: Any
    """Decoded JSON, or else text."""
    headers: Mapping[str, str] = field(default_factory=dict)

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.text, re.IGNORECASE) is not None

    @cached_property
    def text(self) -> str:
        """Of the error alone: a model's own words beside it could read like one."""
        error = self._error if isinstance(self._error, dict) else self.body
        return (error if isinstance(error, str) else orjson.dumps(error).decode())[:4000]

    @cached_property
    def _error(self) -> Any:
        body = self.body[0] if isinstance(self.body, list) and self.body else self.body
        # The second is MiniMax's.
        return object_in(body).get("error") or object_in(body).get("base_resp") or body

    @property
    def meant_status(self) -> int:
        if self.status != 200:
            return self.status
        if re.fullmatch(r"[45]\d\d", code := str(object_in(self._error).get("code"))):
            return int(code)
        return 429 if self.says(r"rate[_ ]limit|overloaded") else 500

    @property
    def is_html(self) -> bool:
        return isinstance(self.body, str) and self.says(r"\A\s*<")

    @property
    def is_overflow(self) -> bool:
        return (
            self.meant_status in (400, 413, 422, 500)
            and self.says(_OVERFLOW)
            and not self.says(r"rate[_ ]limit")
        )

    @property
    def is_bad_call(self) -> bool:
        """Groq withholds a reply whose tool call is malformed."""
        return object_in(self._error).get("code") == "tool_use_failed"

    def __str__(self) -> str:
        error = object_in(self._error)
        if self.is_html:
            return f"HTTP {self.status} with a web page, not an API's reply."
        words = string_in(error.get("message") or error.get("detail") or self._error) or self.text
        # OpenRouter keeps the provider's own words apart.
        return f"HTTP {self.status}: {words} {string_in(object_in(error.get('metadata')).get('raw'))}"


def failure_from(error: ServerError, model: ModelSettings) -> tuple[Failure, str]:
    """The failure, and what the user can do about it."""
    kind, advice = _kind(error, model)
    # A gateway that gave up may have left the model running.
    return Failure(kind, str(error), _retry_after(error), maybe_billed=error.status in (504, 524)), advice


def _kind(error: ServerError, model: ModelSettings) -> tuple[Kind, str]:
    status = error.meant_status
    if 300 <= status < 400:
        target = error.headers.get("location", "").partition("?")[0][:200]
        return "fatal", f"Redirects are not followed. If you trust {target}, put it in base_url."
    if status in (402, 429) and error.says(_ONLY_THROTTLED):
        return "rate_limit", ""
    if status == 402 or error.says(_NO_CREDIT):
        return "fatal", "Add credit to the account."
    if status in (429, 529):
        # A request that is larger than the whole limit per minute will never pass.
        return "request" if error.says("request too large") else "rate_limit", ""
    if status > 501:
        return "outage", ""
    if error.says(_FILTER):
        return "filtered", ""
    for pattern, fix in _NO_TOOLS.items():
        if error.says(pattern):
            return "fatal", fix
    if status == 401 or (status == 403 and not error.is_html) or error.says(_BAD_KEY):
        if model.api_key_env:
            return "fatal", f"Check the key in {model.api_key_env}, and that it may use this model."
        return (
            "fatal",
            "No key was sent. Set the model's api_key_env to the name of a variable that holds one.",
        )
    if error.says(_NO_MODEL):
        return "fatal", f'Check the model\'s id, "{model.id}".'
    if status in (404, 405, 501):
        return "fatal", "Check the model's base_url (most end in /v1), id and api."
    return "timeout" if status == 408 else "request", ""


def _retry_after(error: ServerError) -> float | None:
    header = error.headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d{1,9}(\.\d+)?", milliseconds := error.headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if re.fullmatch(r"\d{1,9}(\.\d+)?", header):
        return float(header)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(header):
            return max(0, mktime_tz(date) - time.time())
    delay = re.search(r"retryDelay\W{1,8}(\d{1,9}(?:\.\d+)?)s", error.text)
    return float(delay[1]) if delay else None
