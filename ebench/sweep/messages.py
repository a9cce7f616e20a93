"""All that the launcher and its workers say to each other, in batches.

A worker asks before every request to a model. So the launcher alone owns each endpoint's slots and the budget,
has every earlier turn before another is bought, and a worker that loses it cannot spend.
"""

from dataclasses import dataclass

from ebench.endpoints.failure import Failure
from ebench.episode.turn import Speaker, Turn, Usage
from ebench.episode.verdict import Verdict
from ebench.store.tables import EpisodeKey
from ebench.tasks.task import Task


@dataclass(slots=True)
class Message:
    attempt: int
    """Names one stay of one episode on one worker."""


@dataclass(slots=True)
class Start(Message):
    key: EpisodeKey
    task: Task
    turns: list[Turn]
    roles: dict[Speaker, str]
    """The model behind each speaker other than the agent."""


@dataclass(slots=True)
class Permit(Message):
    base_url: str


@dataclass(slots=True)
class Drop(Message):
    pass


@dataclass(slots=True)
class Asks(Message):
    size: int
    """Of the request that it wants to send, in bytes."""
    model: str | None = None
    """If the request is not for the episode's agent."""


@dataclass(slots=True)
class Answered(Message):
    """Frees the slot at once. The turn follows when its calls have run."""

    usage: Usage | None


@dataclass(slots=True)
class Failed(Message):
    failure: Failure


@dataclass(slots=True)
class Played(Message):
    turn: Turn


@dataclass(slots=True)
class Graded(Message):
    verdict: Verdict


@dataclass(slots=True)
class Broke(Message):
    cause: str


Order = Start | Permit | Drop
Event = Asks | Answered | Failed | Played | Graded | Broke
