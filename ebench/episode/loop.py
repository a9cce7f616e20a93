"""The episode loop."""

from collections.abc import Callable, Sequence

from ebench.episode.agent import Agent, Onlooker
from ebench.episode.scripted_user import ScriptedUser
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Turn
from ebench.episode.verdict import Stop, Verdict, verdict_on


async def run_episode(
    toolbox: Toolbox,
    agent: Agent,
    *,
    max_turns: int,
    user: Onlooker | None = None,
    judge: Onlooker | None = None,
    recorded: Sequence[Turn] = (),
    on_turn: Callable[[Turn], None] = lambda turn: None,
) -> Verdict:
    """Goes on from the recorded turns until nobody has more to say or a limit is met, then grades."""
    turns, user = list(recorded), user or ScriptedUser(toolbox)
    try:
        await toolbox.restore(turns)
        while True:
            stop = stop_after(turns, max_turns)
            turn = await agent.reply(turns) if stop is None else None
            if stop == "done":
                turn = await user.reply(turns)
            if turn is None and judge:
                turn = await judge.reply(turns)
            if turn is None:
                return verdict_on(toolbox, turns, stop or "done")
            toolbox.hear(turn)
            for call in turn.calls:
                await toolbox.run(call)
            turns.append(turn)
            on_turn(turn)
    finally:
        await toolbox.close()


def stop_after(turns: Sequence[Turn], max_turns: int) -> Stop | None:
    """None if the agent is to speak next. Only its own turns count toward the limit."""
    last = next((turn for turn in reversed(turns) if turn.speaker != "judge"), None)
    if last is None:
        return None
    if last.speaker == "user":
        if not last.text:
            return "done"
    elif last.finish != "stop" and all(call.status == "malformed" for call in last.calls):
        return last.finish
    elif not last.calls:
        return "done"
    at_limit = len(turns) >= max_turns and sum(turn.speaker == "agent" for turn in turns) >= max_turns
    return "max_turns" if at_limit else None
