"""Stands in for `vllm serve`: the scripted server behind the same command line, with an engine process as a child.

The weights are a folder whose `config.json` says how to behave:
    delay        seconds before each reply
    load         seconds before it listens
    fail         an error to end with while loading
    die_after    how many replies it gives before its engine dies
    broken_task  the request of a task that always gets a 500
    hold         a file: while it exists, no episode gets its second reply
    hold_only    the request of the one task that `hold` is for
    role         in conversations: "agent", or "cast" for user and judge, which `hold` keeps from any reply
What it does is appended to the file in PRETEND_EVENTS.
"""

import argparse
import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from aiohttp import web
from support.replies import error
from support.server import ScriptedServer

from ebench.tasks.sets import read_tasks


def note(event, **details):
    line = {
        "event": event,
        "at": time.time(),
        "pid": os.getpid(),
        "model": flags.served_model_name,
        **details,
    }
    with Path(os.environ["PRETEND_EVENTS"]).open("a") as file:
        file.write(json.dumps(line) + "\n")


class PretendServer(ScriptedServer):
    async def _handle(self, http):
        if http.path == "/health":
            return web.Response(status=200 if engine.poll() is None else 503)
        return await super()._handle(http)


async def respond(request):
    if request.task is None:
        return None
    note("request", episode=request.body.get("seed"), turn=request.turn)
    held = request.turn and config.get("hold_only") in (None, request.task.request)
    while held and "hold" in config and Path(config["hold"]).exists():
        await asyncio.sleep(0.05)
    if request.number > config.get("die_after", sys.maxsize):
        engine.kill()
        engine.wait()
        print("ERROR EngineDeadError: the pretend engine died", flush=True)
    if engine.poll() is not None or request.task.request == config.get("broken_task"):
        return error(500, "The server had an error while processing your request.")
    return None


def in_conversations(role):
    from support.talks import DIALOGUES, THREADS, as_user_or_judge, oracle_steps, playing

    if role == "agent":
        return oracle_steps([*DIALOGUES, *THREADS])
    speak = playing(as_user_or_judge)

    async def respond(request):
        if request.body["messages"][1]["content"].startswith("{"):
            note("request")
            while Path(config["hold"]).exists():
                await asyncio.sleep(0.05)
        return speak(request)

    return respond


def stop(*_):
    engine.kill()
    note("stop")
    os._exit(0)


parser = argparse.ArgumentParser()
for name in ("command", "weights", "--host", "--port", "--served-model-name", "--chat-template"):
    parser.add_argument(name)
flags, _ = parser.parse_known_args()
config = json.loads(Path(flags.weights, "config.json").read_text()) if Path(flags.weights).is_dir() else {}
# Like vLLM's own, it outlives a parent that is killed, and here it ignores SIGTERM too.
engine = subprocess.Popen(["sh", "-c", "trap '' TERM; exec sleep 600"])
signal.signal(signal.SIGTERM, stop)
template = flags.chat_template and Path(flags.chat_template).read_text()
note("start", engine=engine.pid, argv=sys.argv[1:], env=dict(os.environ), template=template)
print(f"\x1b[32mINFO\x1b[0m Loading weights with the key {os.environ['VLLM_API_KEY']}", flush=True)
time.sleep(config.get("load", 0))
if "fail" in config:
    print(f"ERROR {config['fail']}", *["  a frame of the traceback"] * 60, "See root cause above.", sep="\n")
    note("stop")
    sys.exit(1)
with PretendServer(
    read_tasks(Path(__file__).parents[1] / "data/library/tasks/library/core.jsonl"),
    host=flags.host,
    port=int(flags.port),
    key=os.environ["VLLM_API_KEY"],
    delay=config.get("delay", 0),
    respond=in_conversations(config["role"]) if "role" in config else respond,
    keep=False,
):
    while True:
        time.sleep(1)
