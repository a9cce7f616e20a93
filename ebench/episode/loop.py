"""The episode loop."""

from collections.abc import Callable, Sequence

from ebench.episode.agent import Agent
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Turn
from ebench.episode.verdict import Stop, Verdict, verdict_on


async def run_episode(
    toolbox: Toolbox,
    agent: Agent,
    *,
    max_turns: int,
    recorded: Sequence[Turn] = (),
    on_turn: Callable[[Turn], None] = lambda turn: None,
) -> Verdict:
    """Goes on from the recorded turns until the agent stops or meets a limit, then grades the state."""
    turns = list(recorded)
    try:
        await toolbox.restore(turns)
        while (stop := stop_after(turns, max_turns)) is None:
            turn = await agent.reply(turns)
            for call in turn.calls:
                await toolbox.run(call)
            turns.append(turn)
            on_turn(turn)
    finally:
        await toolbox.close()
    return verdict_on(toolbox, turns, stop)


def stop_after(turns: Sequence[Turn], max_turns: int) -> Stop | None:
    if not turns:
        return None
    last = turns[-1]
    if last.finish != "stop" and all(call.status == "malformed" for call in last.calls):
        return last.finish
    if not last.calls:
        return "done"
    return "max_turns" if len(turns) >= max_turns else None
