"""Scripted stand-ins for the models that make worlds and tasks, and the commands that call them."""

import os
import subprocess
import sys

import orjson
from support.commands import write_model
from support.server import ScriptedServer, chat_reply

EBENCH = [sys.executable, "-c", "from ebench.commands import main; main()"]


def call(name, /, **arguments):
    return {"name": name, "arguments": arguments}


def authors(**scripts):
    """Each script takes an episode's first message, and gives its turns. A token costs a millionth of a dollar."""

    def respond(request):
        turns = scripts[request.body["model"]](request.body["messages"][1]["content"])
        request.calls = turns[request.turn] if request.turn < len(turns) else []
        return chat_reply(request)

    return ScriptedServer(respond=respond)


def configure(server, *names):
    for name in names:
        write_model(name, base_url=server.url, preflight=False, price={"input": 1, "output": 1})


def billed_usd(server):
    return sum(r.usage()["input_tokens"] + r.usage()["output_tokens"] for r in server.requests) / 1e6


def results(server, model):
    """Every tool result that the model was sent."""
    messages = (m for r in server.requests if r.body["model"] == model for m in r.body["messages"])
    return [orjson.loads(text) for text in {m["content"] for m in messages if m["role"] == "tool"}]


def started(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([*EBENCH, *map(str, arguments)], env=os.environ, start_new_session=True, **pipes)
