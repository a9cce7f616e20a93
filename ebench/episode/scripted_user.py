"""The user that needs no model. It says its messages in order, and never guesses at what the agent means."""

import re
from collections.abc import Sequence

from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Turn, by_request
from ebench.tasks.task import Task

GO_ON = (
    "What I asked for stands, with nothing added or dropped. If any of it is still undone, do it now without "
    "checking with me. Where it leaves you a choice, make it yourself."
)
_NO_ANSWER_YET = "Please give me that answer through submit_answer."
# Wide on purpose: a needless go-ahead costs one turn, and a missed one costs the agent its task.
_MAY_AWAIT_A_WORD = re.compile(
    r"[?\N{FULLWIDTH QUESTION MARK}]|\b(?:please|confirm(?:ation)?|approv\w+|proceed|go.ahead|a?wait\w*|reply"
    r"|say|let me know|tell me|(?:if|once|when|unless|whether) you|(?:shall|should) I)\b",
    re.IGNORECASE,
)


class ScriptedUser:
    def __init__(self, toolbox: Toolbox) -> None:
        self._task, self._stage = toolbox.task, toolbox.stage

    async def reply(self, turns: Sequence[Turn]) -> Turn | None:
        if not self._task.requests:
            return None
        parts = by_request(turns)
        words = self.next_words(parts)
        return Turn(words, speaker="user") if words else opening(self._task, len(parts))

    def next_words(self, parts: Sequence[Sequence[Turn]]) -> str | None:
        """What is left to say about the last of the requests that have been opened."""
        request, heard = self._task.requests[len(parts) - 1], messages_heard(parts[-1])
        if heard < len(request.messages):
            return request.messages[heard]
        if heard > len(request.messages) or request.kind == "chat":
            return None
        if request.kind == "question":
            return None if self._stage.world.statements else _NO_ANSWER_YET
        # An agent that checks before it acts gets one go-ahead. Whether it is right so far plays no part.
        checks = _MAY_AWAIT_A_WORD.search(parts[-1][-1].text) or not self._stage.changed_since_last_request()
        return GO_ON if checks else None


def messages_heard(turns: Sequence[Turn]) -> int:
    """Of one request's turns. Its opening message counts, although the first request has no turn for that."""
    return 1 + sum(turn.speaker == "user" and not turn.opens for turn in turns)


def opening(task: Task, number: int) -> Turn | None:
    if number == len(task.requests):
        return None
    request = task.requests[number]
    return Turn(
        request.messages[0], speaker="user", cue="conversation" if request.new_conversation else "request"
    )
