"""A scripted OpenAI-compatible server on loopback. It serves each task's reference, turn by turn.

    with ScriptedServer(tasks) as server:          # in a thread; see .url, .requests, .peak, .bought, .billed
    with server_process([path_to_jsonl]) as url:   # in its own process, so that its CPU time is not ours

It keeps no state per episode: the task is found by its request, and the turn by counting the replies so far.
"""

import argparse
import asyncio
import inspect
import subprocess
import sys
import threading
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import orjson
from aiohttp import web
from support.quirks import Quirks
from support.replies import encoded, error

from ebench.tasks.sets import read_tasks


@dataclass
class Request:
    number: int
    """Counts every request for a reply, from 0."""
    api: str
    headers: object
    raw: bytes
    body: dict
    task: object
    """None for the preflight."""
    turn: int
    """How many replies the history holds."""
    calls: list
    """What the script answers, as `{name, arguments}`. Empty when it has finished."""
    http: web.BaseRequest

    def usage(self):
        """Four bytes make a token, and half of every prompt but the first is cached."""
        size = len(self.raw) // 4
        return Counter(
            input_tokens=size,
            cached_tokens=size // 2 if self.turn else 0,
            output_tokens=12 + 20 * len(self.calls),
            reasoning_tokens=4,
        )


def chat_reply(request):
    message = {"role": "assistant", "content": None if request.calls else "Done."}
    if request.calls:
        message["tool_calls"] = [
            {"id": call_id, "type": "function", "function": function} for call_id, function in _calls(request)
        ]
    usage = request.usage()
    return {
        "model": request.body["model"],
        "choices": [
            {"index": 0, "message": message, "finish_reason": "tool_calls" if request.calls else "stop"}
        ],
        "usage": {
            "prompt_tokens": usage["input_tokens"],
            "completion_tokens": usage["output_tokens"],
            "total_tokens": usage["input_tokens"] + usage["output_tokens"],
            "prompt_tokens_details": {"cached_tokens": usage["cached_tokens"]},
            "completion_tokens_details": {"reasoning_tokens": usage["reasoning_tokens"]},
        },
    }


def responses_reply(request):
    output = [
        {
            "type": "function_call",
            "id": f"fc_{call_id}",
            "call_id": call_id,
            "status": "completed",
            **function,
        }
        for call_id, function in _calls(request)
    ]
    done = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    usage = request.usage()
    return {
        "model": request.body["model"],
        "status": "completed",
        "error": None,
        "output": output or [done],
        "usage": {
            "input_tokens": usage["input_tokens"],
            "output_tokens": usage["output_tokens"],
            "total_tokens": usage["input_tokens"] + usage["output_tokens"],
            "input_tokens_details": {"cached_tokens": usage["cached_tokens"]},
            "output_tokens_details": {"reasoning_tokens": usage["reasoning_tokens"]},
        },
    }


def scripted_reply(request):
    return chat_reply(request) if request.api == "chat" else responses_reply(request)


def _calls(request):
    for index, call in enumerate(request.calls):
        arguments = orjson.dumps(call["arguments"]).decode()
        yield f"call_{request.turn}_{index}", {"name": call["name"], "arguments": arguments}


class ScriptedServer:
    """
    transform(task)   gives the turns to serve in place of `task.reference`
    delay             seconds before each reply, or a function of the request
    key               the only key accepted
    respond(request)  may be async. Gives None for the scripted reply, a dict to send (and bill) as the reply,
                      or any aiohttp response, such as `error(429, "Slow down")`, which is not billed
    models            what /models lists
    quirky            a seed: mixes in the quirks and passing errors of real servers, and is as strict as they are
                      about the history. What it rejects is in `.quirks.complaints`
    keep              False keeps `requests` empty, for long runs
    """

    def __init__(
        self,
        tasks=(),
        *,
        transform=None,
        delay=0,
        key=None,
        respond=None,
        models=(),
        quirky=None,
        host="127.0.0.1",
        port=0,
        keep=True,
    ):
        self._tasks = {task.request: task for task in tasks}
        self._scripts = {}
        self.transform, self.delay, self.key, self.respond = transform, delay, key, respond
        self.models, self.port, self._keep = list(models), port, keep
        self.host = host
        self.quirks = None if quirky is None else Quirks(quirky)
        self.requests = []
        self.received = self.in_flight = self.peak = 0
        self.bought = Counter()
        """Replies sent, by (task id, turn). The preflight's task id is None."""
        self.billed = Counter()
        """Tokens of those replies, by the names of the `episodes` columns. The preflight's are apart."""
        self.billed_preflight = Counter()

    @property
    def url(self):
        return f"http://{self.host}:{self.port}/v1"

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        self._runner = web.ServerRunner(web.Server(self._handle, access_log=None), shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, self.host, self.port, backlog=4096).start()
        self.port = self._runner.addresses[0][1]

    async def _stop(self):
        await self._runner.cleanup()
        # Replies whose client has gone are still waiting out their delay.
        abandoned = asyncio.all_tasks() - {asyncio.current_task()}
        for task in abandoned:
            task.cancel()
        await asyncio.gather(*abandoned, return_exceptions=True)

    async def _handle(self, http):
        if self.key and http.headers.get("Authorization") != f"Bearer {self.key}":
            return error(401, "Incorrect API key provided.", code="invalid_api_key")
        if http.path == "/v1/models":
            return web.json_response({"object": "list", "data": self.models})
        api = {"/v1/chat/completions": "chat", "/v1/responses": "responses"}.get(http.path)
        if api is None:
            return web.json_response({"detail": "Not Found"}, status=404)
        request = self._read(api, http, await http.content.read())
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            return await self._answer(request)
        finally:
            self.in_flight -= 1

    def _read(self, api, http, raw):
        body = orjson.loads(raw)
        history = body["messages" if api == "chat" else "input"]
        opening = next(item["content"] for item in history if item.get("role") == "user")
        task, script = self._script(opening if isinstance(opening, str) else opening[0]["text"])
        by_model = [
            item.get("role") == "assistant" or item.get("type") in ("function_call", "reasoning")
            for item in history
        ]
        turn = sum(now and not before for before, now in pairwise(by_model))
        calls = script[turn] if turn < len(script) else []
        request = Request(self.received, api, http.headers, raw, body, task, turn, calls, http)
        self.received += 1
        if self._keep:
            self.requests.append(request)
        return request

    def _script(self, opening):
        if opening not in self._scripts:
            found = max((request for request in self._tasks if request in opening), key=len, default=None)
            task = self._tasks.get(found)
            if task is None:
                script = [[{"name": "ping", "arguments": {"word": "hello"}}]]
            else:
                script = self.transform(task) if self.transform else task.reference
            self._scripts[opening] = task, [turn for turn in script if turn]
        return self._scripts[opening]

    async def _answer(self, request):
        if delay := self.delay(request) if callable(self.delay) else self.delay:
            await asyncio.sleep(delay)
        reply = self.respond(request) if self.respond else None
        if inspect.isawaitable(reply):
            reply = await reply
        if reply is None and self.quirks:
            reply = self.quirks.answer(request, scripted_reply(request))
        if isinstance(reply, web.StreamResponse):
            return reply
        self.bought[request.task and request.task.id, request.turn] += 1
        (self.billed if request.task else self.billed_preflight).update(request.usage())
        return encoded(request, scripted_reply(request) if reply is None else reply)


@contextmanager
def server_process(task_files, delay=0):
    """Gives the server's URL."""
    command = [sys.executable, "-m", "support.server", "--delay", str(delay)]
    command += [str(Path(file).resolve()) for file in task_files]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], text=True, **pipes) as process:
        yield process.stdout.readline().strip()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Prints its URL, and serves until its input is closed.")
    parser.add_argument("task_files", nargs="*", type=Path)
    parser.add_argument("--delay", type=float, default=0)
    parser.add_argument("--port", type=int, default=0)
    options = parser.parse_args()
    tasks = [task for path in options.task_files for task in read_tasks(path)]
    with ScriptedServer(tasks, delay=options.delay, port=options.port, keep=False) as server:
        print(server.url, flush=True)
        sys.stdin.read()
