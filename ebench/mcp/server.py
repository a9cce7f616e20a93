"""The MCP server, on the official SDK, and its stdio transport."""

import asyncio
import os
import signal
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from ebench.mcp.episodes import Episodes

Context = ServerRequestContext[Any, Any]


def server_for(episodes: Episodes, connection_of: Callable[[Context], str]) -> Server[Any]:
    async def list_tools(context: Context, _: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=spec["name"], description=spec["description"], input_schema=spec["parameters"])
            for spec in episodes.tools(connection_of(context))
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        result, failed = await episodes.call(connection_of(context), call.name, call.arguments or {})
        return types.CallToolResult(content=[types.TextContent(text=result)], is_error=failed)

    async def list_prompts(*_: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(
            prompts=[types.Prompt(name="request", description="What the user asks.")]
        )

    async def get_prompt(*_: object) -> types.GetPromptResult:
        request = types.TextContent(text=episodes.briefing.request)
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=request)])

    return Server(
        "ebench",
        version=version("ebench"),
        instructions=episodes.briefing.system,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


async def serve_stdio(episodes: Episodes) -> int:
    """One connection, which a client ends by closing it or by a signal. Returns the exit status."""
    server = server_for(episodes, lambda _: "stdio")

    async def serve() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    serving = asyncio.create_task(serve())
    serving.add_done_callback(lambda _: stopped.set())
    await stopped.wait()
    await episodes.end_all()
    # A page for the whole folder after each episode would take longer than clients wait.
    status = int(not episodes.conclude(page=False))
    if not serving.done():
        os._exit(status)  # The SDK's thread that reads stdin cannot be cancelled.
    serving.result()
    return status
