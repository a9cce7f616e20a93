"""What an agent is told, and the one method that scripted agents and models share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Turn
from ebench.tasks.suites import suite_named

_ROLE = "You act for one signed-in user, through the tools. Do all that they ask and nothing else."


class Agent(Protocol):
    async def reply(self, turns: Sequence[Turn]) -> Turn:
        """The next turn, with its calls not yet run."""


class Onlooker(Protocol):
    """A user or a judge. It may speak whenever the agent has stopped."""

    async def reply(self, turns: Sequence[Turn]) -> Turn | None: ...


class Consult(Protocol):
    """Puts one question to a model that plays a user or a judge. A reply that meets an objection is a failure."""

    async def __call__(
        self, system: str, question: str, objection: Callable[[Turn], str | None] | None = None
    ) -> Turn: ...


@dataclass(frozen=True)
class Briefing:
    """What is particular to the task comes last, so that all episodes of a domain share a cached prefix."""

    system: str
    tools: Sequence[dict[str, Any]]
    """Each has a `name`, a `description` and a JSON schema of `parameters`."""
    request: str
    header: str = ""
    """What `request` begins with, and so does the first message of any later conversation."""
    quotes_agent: bool = False
    """`request` holds what an agent wrote, so one that is too long says nothing about the set-up."""


def briefing_for(toolbox: Toolbox, prompt: str | None = None) -> Briefing:
    """`prompt` replaces the general advice. What the product is, the agent is always told."""
    task = toolbox.task
    weekday = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")[
        task.now.weekday()
    ]
    header = f"[Signed in as {task.user}. It is {weekday} {task.now:%Y-%m-%d %H:%M}.]\n\n"
    conduct = prompt or f"{_ROLE} {suite_named(task.suite).advice}"
    return Briefing(
        system=f"{conduct}\n\n{toolbox.instructions()}",
        tools=toolbox.specs(),
        request=header + task.request,
        header=header,
    )
