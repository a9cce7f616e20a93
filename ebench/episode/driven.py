"""An episode whose agent is outside ebench and hands in its turns: `play`, MCP and training loops."""

import sys

from ebench.episode.loop import stop_after
from ebench.episode.scripted_user import ScriptedUser
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Turn
from ebench.episode.verdict import Stop, Verdict, verdict_on
from ebench.errors import UserError


class DrivenEpisode:
    def __init__(self, toolbox: Toolbox, turns: list[Turn], max_turns: int = sys.maxsize) -> None:
        """Goes on from `turns`, and adds to that list."""
        self.toolbox, self.turns, self._max_turns = toolbox, turns, max_turns
        self.stop: Stop | None = None
        self.broken = False
        """A turn was cut short by a fault that is not the agent's, so the state fits no record."""
        toolbox.replay(turns)

    async def take(self, turn: Turn) -> Turn | None:
        """Runs the turn's calls. If it has none, returns what the scripted user says to it, unless they leave."""
        self._refuse_if_broken()
        if self.stop:
            raise UserError("This episode has ended.")
        self.broken = True
        for call in turn.calls:
            await self.toolbox.run(call)
        self.broken = False
        self.turns.append(turn)
        answer = None
        if stop_after(self.turns, self._max_turns) == "done" and (
            answer := await ScriptedUser(self.toolbox).reply(self.turns)
        ):
            self.toolbox.hear(answer)
            self.turns.append(answer)
        self.stop = stop_after(self.turns, self._max_turns)
        return answer

    def verdict(self) -> Verdict:
        """Ends the episode, and grades the state as it stands."""
        self._refuse_if_broken()
        self.stop = self.stop or "done"
        return verdict_on(self.toolbox, self.turns, self.stop)

    def _refuse_if_broken(self) -> None:
        if self.broken:
            raise UserError("A tool crashed in this episode, so it can neither go on nor be graded.")
