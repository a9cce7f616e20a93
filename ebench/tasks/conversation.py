"""Families whose tasks are conversations: dialogues, and threads of requests."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar

from ebench.tasks.family import AnyFamily, Params, Unfit
from ebench.tasks.recorder import Tools
from ebench.tasks.rubrics import Rubric
from ebench.tasks.task import RequestKind
from ebench.world import World

NEXT_MESSAGE = "||"
"""Parts a wording into the messages that the user sends one by one."""

FIRST_MESSAGE_ONLY = "first_message_only"
SURE_MISTAKES = (FIRST_MESSAGE_ONLY, "ignores_profile", "ignores_time_zones")
"""Near misses that must fail whichever option they take. Any other need only open the way to a wrong one."""

_MOST_OPTIONS = 8


class AnyOf:
    """Stands in the targets for one thing with several right options. `act` gets one option in its place."""

    def __init__(self, options: Iterable[Any]) -> None:
        self.options = list(options)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.options)

    def check(self) -> None:
        if not 1 <= len(self.options) <= _MOST_OPTIONS:
            raise Unfit("too many options are right" if self.options else "no option is right")


class Ask(ABC):
    """One request of a conversation. `derive` and `find` meet the world as the earlier requests left it.

    `p.earlier` lists the targets of the earlier requests, and `p.made` what their `act` returned.
    """

    kind: ClassVar[RequestKind] = "task"
    wordings: Sequence[str]
    new_conversation: ClassVar[bool] = False
    """The agent no longer sees what was said before. It keeps its memory tools."""

    @abstractmethod
    def derive(self, world: World, p: Params, variant: str | None) -> Any: ...

    @abstractmethod
    def find(self, tools: Tools, p: Params) -> Any:
        """`p` holds only the parameters that the user has stated so far."""

    @abstractmethod
    def act(self, tools: Tools, p: Params, targets: Any) -> Any: ...

    def rubrics(self, world: World, p: Params, targets: Any) -> Sequence[Rubric]:
        """`world` is as `act` left it."""
        return ()


class AskQuestion(Ask):
    """Its targets are the answer: a number, a date, a name, or a list of names or ids."""

    kind = "question"

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        parts = sorted(targets) if isinstance(targets, list | set) else [targets]
        tools.call("submit_answer", answer=", ".join(map(str, parts)))


class AskVaguely(Ask):
    """A wording is a request that lacks something, `||`, and the answer to the question that it calls for."""

    kind = "clarify"


class SmallTalk(Ask):
    """Needs no tool, and fails if one is called."""

    kind = "chat"

    def __init__(self, *wordings: str) -> None:
        self.wordings = wordings

    def derive(self, world: World, p: Params, variant: str | None) -> None: ...

    def find(self, tools: Tools, p: Params) -> None: ...

    def act(self, tools: Tools, p: Params, targets: Any) -> None: ...


class Conversational(AnyFamily):
    @abstractmethod
    def asks(self) -> Sequence[Ask]: ...

    def profile(self, world: World, p: Params) -> str:
        """What a model that plays the user knows of itself, in the first person and with no ids."""
        return ""


class Dialogue(Conversational, Ask):
    """One errand, told in several messages."""

    suite = "dialogues"
    wordings: ClassVar[Sequence[str]]  # type: ignore[misc]
    afterwards: ClassVar[Sequence[Ask]] = ()
    """What the user asks once the errand is done, such as a change of mind."""

    def asks(self) -> Sequence[Ask]:
        return [self, *self.afterwards]


class Thread(Conversational):
    """Several requests in one conversation. The first needs three wordings, and the others one or more."""

    suite = "threads"
    answer_type = "any"
    requests: ClassVar[Sequence[Ask]]

    def __init_subclass__(cls) -> None:
        if hasattr(cls, "requests"):
            cls.wordings = cls.requests[0].wordings

    def asks(self) -> Sequence[Ask]:
        return self.requests
