"""HTTP through the `openai` SDK, with none of what it would take from the environment."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial
from typing import Any, cast

import aiohttp
import httpx2
import openai

from ebench.endpoints.decoding import decoded
from ebench.endpoints.errors import ServerError
from ebench.endpoints.failure import Failure
from ebench.errors import UserError

MAX_REPLY_BYTES = 16 * 2**20
# A stream wraps each token in a few hundred bytes.
_MAX_STREAM_BYTES = 128 * 2**20
_CONNECT_SECONDS = 5


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK's own add the organisation, project and custom headers from OPENAI_* variables."""
        return {"Content-Type": "application/json", "Accept-Encoding": "identity", "User-Agent": "ebench"}


class Transport:
    def __init__(self, api_key: str | None, *, use_proxies: bool = True) -> None:
        self._options: Any = {"headers": {"Authorization": f"Bearer {api_key}" if api_key else openai.omit}}
        self._client = _Client(
            # Each of these, left out, is read from the environment. None of them is sent.
            api_key="unused",
            admin_api_key="unused",
            base_url="http://127.0.0.1",
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=_connections(use_proxies),
        )

    @asynccontextmanager
    async def request(
        self, base_url: str, path: str, body: bytes | None = None
    ) -> AsyncIterator[httpx2.Response]:
        """A POST, or a GET if there is no body. The response is yet to be read."""
        root, mark, query = base_url.partition("?")
        url = f"{root.rstrip('/').removesuffix(f'/{path}')}/{path}{mark}{query}"
        try:
            send: Any = self._client.get if body is None else partial(self._client.post, content=body)
            response = await send(url, cast_to=httpx2.Response, options=self._options, stream=True)
        except openai.APIStatusError as error:
            refusal = error.response
            raise ServerError(
                refusal.status_code, decoded(refusal.content) or refusal.text, refusal.headers
            ) from None
        async with aclosing(response):
            yield response

    async def close(self) -> None:
        await self._client.close()


def _connections(use_proxies: bool) -> httpx2.AsyncClient:
    try:
        return openai.DefaultAioHttpClient(
            follow_redirects=False,
            trust_env=use_proxies,
            # The sweep limits requests, and None here would mean 100. vLLM closes an idle connection at 5 s.
            limits=httpx2.Limits(max_connections=2**16, keepalive_expiry=4),
            # A server on this machine is never reached through HTTP_PROXY. vLLM gives its address as 0.0.0.0.
            mounts=dict.fromkeys(["all://127.0.0.1", "all://localhost", "all://[::1]", "all://0.0.0.0"]),
            event_hooks={"response": [_limit_size]},
        )
    except OSError as error:
        raise UserError(f"The certificates in SSL_CERT_FILE cannot be read: {error}") from None
    except (ValueError, httpx2.InvalidURL) as error:
        raise UserError(f"ALL_PROXY, HTTP_PROXY, HTTPS_PROXY or NO_PROXY cannot be used: {error}") from None


def is_stream(response: httpx2.Response) -> bool:
    return "text/event-stream" in response.headers.get("content-type", "")


def failure_of_connection(error: BaseException) -> Failure:
    """The SDK calls a reset a time-out, so the cause is read from aiohttp's own exception."""
    unreached = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)
    while error.__cause__ and not isinstance(error, aiohttp.ClientError):
        error = error.__cause__
    if isinstance(error, unreached):
        return Failure("outage", f"No connection: {getattr(error, 'os_error', None) or error}")
    return Failure(
        "request", f"The reply did not arrive whole: {str(error) or type(error).__name__}", maybe_billed=True
    )


async def _limit_size(response: httpx2.Response) -> None:
    limit = _MAX_STREAM_BYTES if is_stream(response) else MAX_REPLY_BYTES
    response.stream = _Limited(cast(httpx2.AsyncByteStream, response.stream), limit)


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, limit: int) -> None:
        self._stream, self._limit = stream, limit

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > self._limit:
                raise httpx2.ReadError(f"it is larger than {self._limit // 2**20} MB")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
