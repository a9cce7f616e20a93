"""The user that needs no model. It says its messages in order, and never guesses at what the agent means."""

from collections.abc import Sequence

from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Turn, by_request
from ebench.tasks.task import Task

NOTHING_TO_ADD = (
    "I have nothing to add. If any of what I asked is still undone, do it now without checking with me. "
    "If several options fit, any of them is fine."
)
_NO_ANSWER_YET = "Please give me that answer through submit_answer."


class ScriptedUser:
    def __init__(self, toolbox: Toolbox) -> None:
        self._task, self._stage = toolbox.task, toolbox.stage

    async def reply(self, turns: Sequence[Turn]) -> Turn | None:
        if not self._task.requests:
            return None
        *earlier, current = by_request(turns)
        request, heard = self._task.requests[len(earlier)], messages_heard(current)
        if heard < len(request.messages):
            return Turn(request.messages[heard], speaker="user")
        if heard == len(request.messages) and request.kind != "chat":
            # An agent that checks before it acts gets one go-ahead. Whether it is right so far plays no part.
            if request.kind == "question":
                if not self._stage.world.statements:
                    return Turn(_NO_ANSWER_YET, speaker="user")
            elif "?" in current[-1].text or not self._stage.changed_since_last_request():
                return Turn(NOTHING_TO_ADD, speaker="user")
        return opening(self._task, len(earlier) + 1)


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
