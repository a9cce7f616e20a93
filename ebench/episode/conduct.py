"""Grades each request of a conversation: the state that it left, and its rubrics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from ebench.episode.scripted_user import messages_heard
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import EXEC_CODE, Turn, by_request, tool_calls
from ebench.tasks.requests import GradedRequest
from ebench.tasks.rubrics import Conduct


@dataclass
class RequestVerdict:
    kind: str
    passed: bool
    state_ok: bool
    broken_rubrics: list[str]
    fewest_turns: bool
    """It passed, with no more turns of calls than the reference has."""
    progress: float


def request_verdicts(
    toolbox: Toolbox, turns: Sequence[Turn], states: Sequence[GradedRequest], upheld: set[str]
) -> Iterator[RequestVerdict]:
    """`upheld` has the judged rubrics that the judge found true."""
    requests = toolbox.task.requests
    parts = (part or [] for part, _ in zip_longest(by_request(turns), requests))
    for request, state, own in zip(requests, states, parts, strict=True):
        early = (turn for at, turn in enumerate(own) if messages_heard(own[:at]) < len(request.messages))
        conduct = Conduct(
            text="\n".join(turn.text for turn in own if turn.speaker == "agent"),
            called=[call.name for call in tool_calls(own) if call.status == "ok"],
            wrote_early=any(
                call.status == "ok" and toolbox.stage.changes_product(call.name) for call in tool_calls(early)
            ),
            rows=state.rows,
            tried=[call.name for call in tool_calls(own) if call.status != "ok"]
            + [EXEC_CODE for turn in own for call in turn.calls if call.name == EXEC_CODE],
        )
        broken = [
            str(rubric)
            for rubric in request.rubrics
            if not (str(rubric) in upheld if rubric.kind == "judged" else rubric.holds(conduct))
        ]
        passed = state.ok and not broken
        fewest = passed and sum(bool(turn.calls) for turn in own) <= request.turns
        yield RequestVerdict(request.kind, passed, state.ok, broken, fewest, state.progress)
