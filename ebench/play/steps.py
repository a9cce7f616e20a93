"""What one `ebench play` command does and prints."""

from collections.abc import Iterator

from ebench.episode.agent import briefing_for
from ebench.episode.driven import DrivenEpisode
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Call, Turn
from ebench.errors import UserError
from ebench.grading.describe import describe_mismatch, describe_row
from ebench.play.saved import SavedPlay
from ebench.play.typed import describe_tool


def introduction(toolbox: Toolbox, saved: SavedPlay) -> Iterator[str]:
    briefing = briefing_for(toolbox)
    yield from (
        briefing.system,
        "\nTOOLS",
        *map(describe_tool, briefing.tools),
        "\nREQUEST",
        briefing.request,
    )
    yield from (spoken(turn) for turn in saved.turns if turn.text)
    yield f"\nCalls so far: {sum(len(turn.calls) for turn in saved.turns)}"
    yield f"""Call:   ebench play {saved.handle} TOOL '{{"argument": "value"}}' ...   (or - to read stdin)"""
    if toolbox.task.requests:
        yield f'Reply:  ebench play {saved.handle} --say "your words"   (until the user leaves)'
    yield f"Finish: ebench play {saved.handle} --done"


async def take_turns(episode: DrivenEpisode, calls: list[Call], words: str | None) -> list[str]:
    if words is not None and not episode.toolbox.task.requests:
        raise UserError("This task's user cannot answer. End the try with --done.")
    try:
        if calls:
            await episode.take(Turn(calls=calls))
    finally:
        await episode.toolbox.close()
    lines = [call.result for call in calls]
    if words is not None:
        answer = await episode.take(Turn(words))
        lines.append(spoken(answer) if answer else "The user has left.")
    return lines


def spoken(turn: Turn) -> str:
    fresh = "(A new conversation begins. An agent would no longer see the earlier one.)\n"
    return f"{fresh * (turn.cue == 'conversation')}{turn.speaker.upper()}: {turn.text}"


def ending(episode: DrivenEpisode, saved: SavedPlay) -> Iterator[str]:
    toolbox, verdict = episode.toolbox, episode.verdict()
    unjudged = toolbox.task.judged_rubrics()
    broken = [[rubric for rubric in one.broken_rubrics if rubric not in unjudged] for one in verdict.requests]
    saved.passed = verdict.change_hash is None and not any(broken)
    for title, change in (("Expected", toolbox.task.expected), ("Actual", verdict.change)):
        yield f"{title} change, {len(change)} row(s):"
        yield from (f"  {describe_row(row)}" for row in change)
    if verdict.mismatch:
        yield "Differences:"
        yield from (f"  {line}" for line in describe_mismatch(verdict.mismatch))
    for number, (request, rubrics) in enumerate(zip(verdict.requests, broken, strict=True), start=1):
        faults = ["wrong state or answer"] * (not request.state_ok) + [
            f"broke the rubric: {r}" for r in rubrics
        ]
        yield f"Request {number} ({request.kind}): {'; '.join(faults) or 'ok'}"
    yield from (f"Not graded, since it needs a judge: {rubric}" for rubric in unjudged)
    near_miss = f", with the near miss {verdict.near_miss}" if verdict.near_miss else ""
    yield f"{'PASSED' if saved.passed else 'FAILED'}: {toolbox.task.id}{near_miss}"
