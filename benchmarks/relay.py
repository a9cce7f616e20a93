"""An OpenAI-compatible server whose requests and replies pass through files, so that a person, or a model with no
API, can play the user, the agent or the judge of a real sweep.

    python benchmarks/relay.py serve DIR        # writes DIR/conf/model/relay_{user,agent,judge}.yaml
    cd DIR; ebench run model=relay_agent user=relay_user domain=trip suite=dialogues limit=10 trials=1
    python benchmarks/relay.py next DIR ROLE    # waits, then prints each request that has no reply yet

A reply is the text of DIR/ROLE/N.reply. An agent calls tools with a reply that starts with CALL:
    CALL get_profile search_cities {"name": "Lisbon"}
"""

import argparse
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from ebench.errors import UserError
from ebench.files import write_whole
from ebench.play.typed import describe_tool, parse_calls

ROLES = ("user", "agent", "judge")
_POLL_SECONDS = 0.2
Json = dict[str, Any]


class Relay(ThreadingHTTPServer):
    def __init__(self, folder: Path, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.folder, self._lock = folder, threading.Lock()
        for role in ROLES:
            url = f"http://127.0.0.1:{self.server_port}/v1"
            model = {"id": role, "base_url": url, "preflight": False, "stream": False, "timeout": 3600}
            write_whole(
                folder / f"conf/model/relay_{role}.yaml", json.dumps({f"relay_{role}": model}).encode()
            )
            (folder / role).mkdir(exist_ok=True)

    def answer(self, body: Json) -> Json:
        place = self.folder / body["model"]
        with self._lock:
            number = len(list(place.glob("*.request"))) + 1
            write_whole(place / f"{number}.request", _shown(body).encode())
        text = _awaited(place / f"{number}.reply")
        if not text.startswith("CALL"):
            return {"role": "assistant", "content": text}
        calls = [
            {
                "id": f"call_{number}_{n}",
                "type": "function",
                "function": {"name": c.name, "arguments": c.arguments},
            }
            for n, c in enumerate(parse_calls(text.replace("\nCALL ", "\n").removeprefix("CALL")))
        ]
        return {"role": "assistant", "content": None, "tool_calls": calls}


class _Handler(BaseHTTPRequestHandler):
    server: Relay

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply: Json
        try:
            if body["model"] not in ROLES:
                raise UserError(f"The model must be one of {', '.join(ROLES)}.")
            choice = {"index": 0, "message": self.server.answer(body), "finish_reason": "stop"}
            status, reply = 200, {"model": body["model"], "choices": [choice]}
        except UserError as error:
            # The sweep then sends the request again, under a new number.
            status, reply = 500, {"error": {"message": str(error)}}
        content = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


def _shown(body: Json) -> str:
    """A conversation's first request whole, and after that only what is new since the last reply."""
    messages = body["messages"]
    replies = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    lines = [
        f"[{message['role']}] {message['content']}"
        for message in messages[replies[-1] + 1 if replies else 0 :]
    ]
    if tools := body.get("tools"):
        lines.insert(0, f"Conversation {hashlib.sha256(messages[1]['content'].encode()).hexdigest()[:6]}")
        if not replies:
            lines.insert(2, "\n".join(["[tools]", *(describe_tool(tool["function"]) for tool in tools)]))
    return "\n\n".join(lines)


def _awaited(path: Path) -> str:
    """Its text, once that has stopped changing."""
    before = ""
    while not (text := path.read_text("utf-8-sig").strip() if path.exists() else "") or text != before:
        before = text
        time.sleep(_POLL_SECONDS)
    return text


def print_waiting(place: Path, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not (
        waiting := [path for path in place.glob("*.request") if not path.with_suffix(".reply").exists()]
    ):
        if time.monotonic() > deadline:
            print("No request is waiting.")
            return
        time.sleep(_POLL_SECONDS)
    for path in sorted(waiting, key=lambda path: int(path.stem)):
        print(f"===== Write your reply to {path.with_suffix('.reply')}\n{path.read_text('utf-8')}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=["serve", "next"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("role", nargs="?", choices=ROLES, default="user")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--wait", type=float, default=60, help="seconds that next waits")
    options = parser.parse_args()
    if options.action == "serve":
        Relay(options.folder, options.port).serve_forever()
    else:
        print_waiting(options.folder / options.role, options.wait)
