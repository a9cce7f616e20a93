"""What one `ebench play` command does and prints."""

from collections.abc import Iterator

from ebench.episode.agent import briefing_for
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Call, Turn
from ebench.episode.verdict import verdict_on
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
    yield f"\nCalls so far: {sum(len(turn.calls) for turn in saved.turns)}"
    yield f"""Call:   ebench play {saved.handle} TOOL '{{"argument": "value"}}' ...   (or - to read stdin)"""
    yield f"Finish: ebench play {saved.handle} --done"


async def take_turn(toolbox: Toolbox, saved: SavedPlay, calls: list[Call]) -> None:
    try:
        await toolbox.restore(saved.turns)
        for call in calls:
            await toolbox.run(call)
    finally:
        await toolbox.close()
    saved.turns.append(Turn(calls=calls))


def ending(toolbox: Toolbox, saved: SavedPlay) -> Iterator[str]:
    verdict = verdict_on(toolbox, saved.turns, "done")
    saved.passed = verdict.passed
    for title, change in (("Expected", toolbox.task.expected), ("Actual", verdict.change)):
        yield f"{title} change, {len(change)} row(s):"
        yield from (f"  {describe_row(row)}" for row in change)
    if verdict.mismatch:
        yield "Differences:"
        yield from (f"  {line}" for line in describe_mismatch(verdict.mismatch))
    near_miss = f", with the near miss {verdict.near_miss}" if verdict.near_miss else ""
    yield f"{'PASSED' if verdict.passed else 'FAILED'}: {toolbox.task.id}{near_miss}"
