"""The HTTP transport, on loopback. An episode is an MCP session, or else is named in the address."""

import asyncio
import signal
import socket
import sys

import uvicorn
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from ebench.errors import UserError
from ebench.mcp.episodes import Episodes
from ebench.mcp.server import server_for

_HOST = "127.0.0.1"
_SESSION = "mcp-session-id"
_LOCAL = ["127.0.0.1:*", "localhost:*"]
_NO_WEB_PAGES = TransportSecuritySettings(
    allowed_hosts=_LOCAL, allowed_origins=[f"http://{host}" for host in _LOCAL]
)


class _App:
    def __init__(self, episodes: Episodes) -> None:
        self._episodes = episodes
        server = server_for(episodes, lambda context: _connection_of(context.request))
        self._mcp = server.streamable_http_app(
            json_response=True, session_idle_timeout=None, transport_security=_NO_WEB_PAGES
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        own = await self._own_answer(Request(scope)) if scope["type"] == "http" else None
        await (own or self._mcp)(scope, receive, send)

    async def _own_answer(self, request: Request) -> Response | None:
        if refusal := await TransportSecurityMiddleware(_NO_WEB_PAGES).validate_request(request):
            return refusal
        named, protocol = request.query_params.get("episode"), request.headers.get("mcp-protocol-version")
        if request.method == "DELETE" and not (named and _SESSION in request.headers):
            verdict = await self._episodes.end(_connection_of(request))
            if named:
                return JSONResponse({"passed": verdict and verdict.passed}, 200 if verdict else 404)
        elif not named and protocol and protocol not in HANDSHAKE_PROTOCOL_VERSIONS:
            # Later protocols have no sessions, so their clients could not be told apart. Most now fall back.
            message = "Open a session with initialize, or add ?episode=NAME to the address."
            return JSONResponse(
                {"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": message}}, 400
            )
        return None


def _connection_of(request: Request | None) -> str:
    assert request is not None
    named = request.query_params.get("episode")
    return f"named {named}" if named else f"session {request.headers.get(_SESSION)}"


async def serve_http(episodes: Episodes, port: int) -> int:
    """Until a signal comes. Returns the exit status."""
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        raise UserError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from None
    # asyncio leaves Nagle's algorithm on for a socket made this way, which costs 40 ms a call.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(uvicorn.Config(_App(episodes), log_level="warning", timeout_graceful_shutdown=2))
    # Uvicorn raises each signal again when it has stopped, which would end the process before the grading.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, setattr, server, "should_exit", True)
    print(f"Serving at http://{_HOST}:{listener.getsockname()[1]}/mcp until Ctrl-C.", file=sys.stderr)
    await server.serve([listener])
    await episodes.end_all()
    return int(not episodes.conclude(page=True))
