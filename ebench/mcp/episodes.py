"""The episodes of one server: one for each connection, each with its own view of the world."""

import asyncio
import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import orjson

from ebench.blame import in_domain_code
from ebench.episode.agent import briefing_for
from ebench.episode.driven import DrivenEpisode
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Call, Turn
from ebench.episode.verdict import Verdict
from ebench.errors import UserError
from ebench.mcp.ledger import MAX_TURNS, Ledger
from ebench.store.tables import EpisodeKey, episode_row, error_row

REPLY_TO_USER = {
    "name": "reply_to_user",
    "description": "Send your reply to the user, and get their next message. They see nothing else that you "
    "write, so use it wherever you would reply, until they leave.",
    "parameters": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
}


@dataclass
class _Open:
    key: EpisodeKey
    driven: DrivenEpisode
    one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)
    answered_at: float = field(default_factory=time.monotonic)
    crash: str = ""


class Episodes:
    def __init__(self, new_toolbox: Callable[[], Toolbox], ledger: Ledger, *, ignore_idle: bool) -> None:
        self._new_toolbox, self._ledger, self._ignore_idle = new_toolbox, ledger, ignore_idle
        toolbox = new_toolbox()
        self.briefing, self._talks = briefing_for(toolbox), bool(toolbox.task.requests)
        self._open: dict[str, _Open] = {}
        self._ended: dict[str, Verdict | None] = {}

    def tools(self, connection: str) -> list[dict[str, Any]]:
        """An agent that has seen the tools and calls none has had its try."""
        if not self._ignore_idle and connection not in self._ended:
            self._episode(connection)
        return [*self.briefing.tools, *[REPLY_TO_USER] * self._talks]

    async def call(self, connection: str, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        """The result, and whether it is an error."""
        if connection in self._ended:
            return _error("This episode has ended.")
        # A call that its client gives up on must still be finished and recorded.
        return await asyncio.shield(self._call(self._episode(connection), name, arguments))

    async def end(self, connection: str) -> Verdict | None:
        """Grades and records the connection's episode. None if it has none, or if a tool crashed in it."""
        if (episode := self._open.get(connection)) is not None:
            async with episode.one_at_a_time:
                if connection in self._open:
                    await episode.driven.toolbox.close()
                    self._ended[connection] = self._recorded(episode)
                    del self._open[connection]
        return self._ended.get(connection)

    async def end_all(self) -> None:
        for connection in list(self._open):
            await self.end(connection)

    def conclude(self, *, page: bool) -> bool:
        """Writes the scores, and says whether every episode was graded."""
        if self._ended:
            self._ledger.conclude(page=page)
        return all(self._ended.values())

    def _episode(self, connection: str) -> _Open:
        if connection not in self._open:
            self._open[connection] = _Open(
                self._ledger.begin(), DrivenEpisode(self._new_toolbox(), [], MAX_TURNS)
            )
        return self._open[connection]

    async def _call(self, episode: _Open, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        async with episode.one_at_a_time:
            if not self._talks or name != REPLY_TO_USER["name"]:
                call = Call(f"call_{len(episode.driven.turns)}", name, json.dumps(arguments))
                turn = Turn(calls=[call])
            elif isinstance(text := arguments.get("text"), str):
                turn = Turn(text.encode(errors="replace").decode())
            else:
                return _error("Give your reply as text.")
            turn.seconds = time.monotonic() - episode.answered_at
            try:
                answer = await episode.driven.take(turn)
            except Exception as error:
                if not episode.driven.broken:
                    if isinstance(error, UserError):
                        return _error(str(error))
                    raise
                episode.crash = episode.crash or in_domain_code(error) or repr(error)
                return _error("The product crashed. This episode is over, and will not be graded.")
            episode.answered_at = time.monotonic()
        if turn.calls:
            return call.result, call.status != "ok"
        return orjson.dumps({"user": answer.text} if answer else {"user_left": True}).decode(), False

    def _recorded(self, episode: _Open) -> Verdict | None:
        key, driven = episode.key, episode.driven
        if driven.broken:
            row = error_row(key, len(driven.turns), "crash", episode.crash, set_aside=True)
            self._ledger.record(key, driven.turns, "errors", row)
            print(f"Not graded: {key}: {episode.crash}", file=sys.stderr)
            return None
        if driven.stop is None:
            # The agent's last words never reach us. Without a turn, an idle episode's cost would be $0.
            driven.turns.append(Turn())
        verdict = driven.verdict()
        row = episode_row(key, driven.toolbox.task, driven.turns, verdict)
        self._ledger.record(key, driven.turns, "episodes", row)
        print(f"{'PASSED' if verdict.passed else 'FAILED'}: {key}", file=sys.stderr)
        return verdict


def _error(message: str) -> tuple[str, bool]:
    return orjson.dumps({"error": message}).decode(), True
