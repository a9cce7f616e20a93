"""What real servers do that the scripted one doesn't. None of it may change a score or a cost."""

import json
from collections import Counter
from random import Random

from aiohttp import web
from support.replies import encoded, error, events_of, stream

REASONING_KEYS = ("reasoning_content", "reasoning", "reasoning_details")


def reset(request, reply):
    request.http.transport.abort()
    return web.Response()


def cut_off(request, reply):
    if request.body.get("stream"):
        return stream(list(events_of(request, reply))[:1])
    return web.Response(body=encoded(request, reply).body[:40], content_type="application/json")


PASSING_ERRORS = {
    "429": lambda *_: error(429, "Rate limit reached.", {"Retry-After": "0"}, code="rate_limit_exceeded"),
    "429 in a list": lambda *_: web.json_response(
        [{"error": {"code": 429, "message": "Exhausted.", "details": [{"retryDelay": "0.05s"}]}}], status=429
    ),
    "408": lambda *_: error(408, "Request timed out."),
    "500": lambda *_: error(500, "Internal error."),
    "503": lambda *_: error(503, "Unavailable."),
    "html": lambda *_: web.Response(status=502, text="<html>Bad Gateway</html>", content_type="text/html"),
    "200 with an error": lambda *_: error(200, "Provider returned an error.", code=502),
    "200 with nothing": lambda *_: web.json_response({"choices": [], "output": []}),
    "reset": reset,
    "cut off": cut_off,
}


class Quirks:
    """A turn's quirks depend only on its task and number, so a history can be checked without being stored."""

    def __init__(self, seed, error_rate=0.15):
        self._seed, self.error_rate = seed, error_rate
        self._failures = Counter()
        self.used = Counter()
        self.complaints = []

    def answer(self, request, reply):
        check = self._chat_complaints if request.api == "chat" else self._responses_complaints
        if complaint := next(check(request), None):
            self.complaints.append(complaint)
            return error(400, complaint)
        # Two failures at most at one turn: more could set an episode aside. The preflight, if slow, bears one.
        failures = self._failures[
            turn := (request.body["model"], request.task and request.task.id, request.turn)
        ]
        rng = self._rng(request, request.turn, f"{request.body['model']} {failures}")
        if failures < (2 if request.task else 1) and rng.random() < self.error_rate:
            self._failures[turn] += 1
            return PASSING_ERRORS[self._pick(rng, *PASSING_ERRORS)](request, reply)
        rng = self._rng(request, request.turn, "reply")
        (self._bend_chat if request.api == "chat" else self._bend_response)(request, reply, rng)
        return reply

    def _rng(self, request, turn, purpose):
        return Random(f"{self._seed} {request.task and request.task.id} {turn} {purpose}")

    def _pick(self, rng, *names):
        self.used[name := rng.choice(names)] += 1
        return name

    def _reasoning(self, request, turn):
        key, text = (
            self._rng(request, turn, "reasoning").choice(REASONING_KEYS),
            f"Thinking over turn {turn}.",
        )
        return {
            key: [{"type": "reasoning.text", "index": 0, "text": text}]
            if key == "reasoning_details"
            else text
        }

    def _bend_calls(self, calls, id_key, rng):
        """Each is a flat object with a name, arguments and an id."""
        for call in calls:
            arguments = json.loads(call["arguments"])
            form = (
                self._pick(rng, "text", "object", "encoded twice") if arguments else self._pick(rng, "empty")
            )
            call["arguments"] = {
                "object": arguments,
                "encoded twice": json.dumps(call["arguments"]),
                "empty": "",
            }.get(form, call["arguments"])
        if calls and self._pick(rng, "whole", "whole", "not JSON") == "not JSON":
            calls.append(calls[0] | {id_key: "broken", "arguments": '{"unfinished": '})
        ids = self._pick(rng, "good ids", "empty ids", "missing ids", "repeated ids")
        for call in calls:
            if ids == "missing ids":
                del call[id_key]
            elif ids != "good ids":
                call[id_key] = "" if ids == "empty ids" else "call_0"

    def _text(self, rng):
        texts = {
            "markup": "<tool_call>",
            "surrogate": "Half an emoji: \ud83d.",
            "NUL": "a\x00b",
            "plain": "On it.",
        }
        return texts[self._pick(rng, *texts)]

    def _bend_chat(self, request, reply, rng):
        choice, usage = reply["choices"][0], reply["usage"]
        message = choice["message"]
        calls = [{"id": call["id"], **call["function"]} for call in message.get("tool_calls", [])]
        self._bend_calls(calls, "id", rng)
        message["tool_calls"] = [
            {
                "function": {"name": call.pop("name"), "arguments": call.pop("arguments")},
                "type": "function",
                **call,
            }
            for call in calls
        ]
        if calls:
            message["tool_calls"][0]["extra_content"] = {
                "google": {"thought_signature": f"sig{request.turn}"}
            }
        text = self._text(rng) if calls else "Done."
        message["content"] = rng.choice([None, text, [{"type": "text", "text": text}]])
        message |= self._reasoning(request, request.turn) | {"annotations": [], "refusal": None}
        choice["finish_reason"] = rng.choice(["stop", "tool_calls"])
        if self._pick(rng, "cached_tokens", "prompt_cache_hit_tokens") == "prompt_cache_hit_tokens":
            usage["prompt_cache_hit_tokens"] = usage.pop("prompt_tokens_details")["cached_tokens"]
        if self._pick(rng, "reasoning counted", "reasoning left out") == "reasoning left out":
            usage["completion_tokens"] -= usage.pop("completion_tokens_details")["reasoning_tokens"]

    def _bend_response(self, request, reply, rng):
        output = reply["output"]
        if request.calls:
            self._bend_calls(output, "call_id", rng)
            text = {"type": "output_text", "text": self._text(rng)}
            output.insert(0, {"type": "message", "role": "assistant", "content": [text], "status": None})
        secret = f"sealed{request.turn}"
        output.insert(0, {"type": "reasoning", "summary": [], "encrypted_content": secret, "status": None})

    def _chat_complaints(self, request):
        history = request.body["messages"]
        replies = [message for message in history if message["role"] == "assistant"]
        for turn, message in enumerate(replies):
            reasoning = self._reasoning(request, turn)
            if unknown := message.keys() - {"role", "content", "tool_calls", *reasoning}:
                yield f"Unknown keys: {unknown}"
            if any(message.get(key) != value for key, value in reasoning.items()):
                yield "The reasoning must be sent back."
            if message.get("tool_calls") == []:
                yield "tool_calls cannot be empty."
            for first in message.get("tool_calls", [])[:1]:
                if first.get("extra_content") != {"google": {"thought_signature": f"sig{turn}"}}:
                    yield "Function call is missing a thought_signature."
        calls = [
            (call["id"], call["function"]) for message in replies for call in message.get("tool_calls", [])
        ]
        yield from _call_complaints(
            calls, [item["tool_call_id"] for item in history if item["role"] == "tool"]
        )

    def _responses_complaints(self, request):
        def items(kind):
            return [item for item in request.body["input"] if item.get("type") == kind]

        if any(tool.get("strict") is not False for tool in request.body["tools"]):
            yield "A strict tool must require all of its arguments."
        if any(None in item.values() for item in request.body["input"]):
            yield "Unknown parameter: status."
        if [item["encrypted_content"] for item in items("reasoning")] != [
            f"sealed{n}" for n in range(request.turn)
        ]:
            yield "A function call was provided without its reasoning item."
        calls = [(item["call_id"], item) for item in items("function_call")]
        yield from _call_complaints(calls, [item["call_id"] for item in items("function_call_output")])


def _call_complaints(calls, answered):
    ids = [call_id for call_id, _ in calls]
    if not all(ids) or len(set(ids)) < len(ids) or ids != answered:
        yield "Each call needs an id of its own, and a result."
    for _, function in calls:
        try:
            json.loads(function["arguments"]).keys()
        except (ValueError, TypeError, AttributeError):
            yield "Arguments must be a JSON object, as text."
