"""Talking to the scripted server through the real client."""

import asyncio

from support.server import ScriptedServer, scripted_reply

from ebench.endpoints.client import Endpoint
from ebench.endpoints.settings import ModelSettings
from ebench.episode.agent import Briefing

PING = {"name": "ping", "description": "Checks the line.", "parameters": {"type": "object", "properties": {}}}
BRIEFING = Briefing("Use the tools.", [PING], "Call ping.")


def send(url, turns=(), key=None, briefing=BRIEFING, **settings):
    """One request, from a new client, with these turns as its history."""

    async def once():
        endpoint = Endpoint(ModelSettings(id="m", **settings), key)
        history = endpoint.history(briefing, 0)
        try:
            return await endpoint.send(history, history.body(turns), url)
        finally:
            await endpoint.close()

    return asyncio.run(once())


def answered_by(respond, turns=(), **settings):
    with ScriptedServer(respond=respond) as server:
        return send(server.url, turns, **settings)


def changed(change):
    """A `respond` hook that edits the scripted reply in place."""

    def respond(request):
        change(reply := scripted_reply(request))
        return reply

    return respond


def request_after(turns, **settings):
    with ScriptedServer() as server:
        send(server.url, turns, **settings)
    return server.requests[0]
