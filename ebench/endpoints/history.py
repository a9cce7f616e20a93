"""An episode's turns, as the body of its next request."""

import hashlib
from collections.abc import Sequence

import orjson

from ebench.endpoints import chat, responses
from ebench.endpoints.settings import ModelSettings
from ebench.episode.agent import Briefing
from ebench.episode.turn import Turn


class History:
    """A body depends only on the recorded turns, and extends the one before it. Each turn is encoded once."""

    def __init__(self, model: ModelSettings, briefing: Briefing, seed: int) -> None:
        self.api = chat if model.api == "chat" else responses
        head = {"model": model.id, **(self.api.STREAMING if model.stream else {}), **model.params}
        if "seed" in head:
            head["seed"] = (model.params["seed"] + seed) % 2**31
        if briefing.tools:
            head["tools"] = list(map(self.api.tool, briefing.tools))
        head[self.api.HISTORY] = [{"role": "system", "content": briefing.system}]
        self.briefing = briefing
        self._head = orjson.dumps(head, option=orjson.OPT_NON_STR_KEYS).removesuffix(b"]}")
        self._turns: list[Turn] = []
        self._encoded = [_from_user(briefing.request)]
        self._call_ids: set[str] = set()

    @property
    def has_begun(self) -> bool:
        return bool(self._turns)

    def body(self, turns: Sequence[Turn]) -> bytes:
        known = len(self._turns)
        if known and (len(turns) < known or turns[known - 1] is not self._turns[-1]):
            self._turns, self._encoded, self._call_ids = [], [_from_user(self.briefing.request)], set()
        for turn in turns[len(self._turns) :]:
            self._turns.append(turn)
            if turn.cue == "conversation":
                self._encoded = [_from_user(self.briefing.header + turn.text)]
            else:
                self._encoded.append(self._encode(turn))
            self._call_ids.update(call.id for call in turn.calls)
        return b"".join([self._head, *self._encoded, b"]}"])

    def _encode(self, turn: Turn) -> bytes:
        if turn.speaker != "agent":
            return _from_user(turn.text) if turn.speaker == "user" and turn.text else b""
        items = self.api.history(turn)
        return b"," + orjson.dumps(items)[1:-1] if items else b""

    def make_ids_unique(self, reply: Turn) -> None:
        """A made id has nine letters and digits, which is all that Mistral accepts."""
        taken = {""}
        for index, call in enumerate(reply.calls):
            if call.id in taken or call.id in self._call_ids:
                call.id = hashlib.sha256(f"{len(self._turns)} {index}".encode()).hexdigest()[:9]
            taken.add(call.id)


def _from_user(text: str) -> bytes:
    return b"," + orjson.dumps({"role": "user", "content": text})
