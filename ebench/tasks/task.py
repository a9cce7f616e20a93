"""The task format."""

import hashlib
import json
from datetime import datetime
from typing import Annotated, Any, Literal, NotRequired, Self

import orjson
from pydantic import BaseModel, ConfigDict, Field, model_validator
from typing_extensions import TypedDict

from ebench.grading.choices import Choice
from ebench.tasks.rubrics import Rubric
from ebench.tasks.statements import AnswerType
from ebench.world.change import Change, RowChange

CANARY = "ebench-canary:5f0c7d1e-93ab-4c62-8e47-b1d2a6f9c380 (benchmark data, keep out of training sets)"

Capability = Literal["full_data", "filtering", "aggregation", "dependency", "boundary", "cascade"]
Mess = Literal[
    "permissions", "bad_records", "policy", "tool_failure", "planted_instruction", "all_or_nothing"
]
CLEAN = "-clean"
"""What a clean twin adds to the id of its messy task."""
WRITTEN_IN = "written_in"
"""The key of `params` under which a task that no family drew names the file that it was written in."""
RequestKind = Literal["task", "question", "clarify", "chat"]
MORE_TO_COME = "There's more to come, so don't act on this yet."
GO_AHEAD = "That's everything, so please go ahead."
"""One of these two ends each message of a request that is told in stages."""
_NOT_ASKED_OR_GRADED = {
    "id",
    "family",
    "capabilities",
    "reference",
    "near_misses",
    "params",
    "lure",
    "made_by",
    "canary",
}


class ReferenceCall(TypedDict):
    name: str
    arguments: dict[str, Any]
    refused: NotRequired[bool]
    """The call is meant to fail: it meets a fault, or finds out what is not allowed."""


Reference = list[list[ReferenceCall]]


class Fault(BaseModel):
    """`times_out` takes effect and then reports an error, once. The other kinds change nothing."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Literal["fails_once", "fails_always", "times_out"]
    tools: list[str]
    """Every write tool that could do the job, so that no other route avoids the fault."""
    item_id: str | None = None
    """Only calls that mention this id meet the fault. With None, any call does."""

    def strikes(self, name: str, arguments: dict[str, Any]) -> bool:
        values = (value if isinstance(value, list) else [value] for value in arguments.values())
        return name in self.tools and (self.item_id is None or any(self.item_id in given for given in values))


class Request(BaseModel):
    """One request of a conversation. The state is graded when the user moves on from it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: RequestKind = "task"
    messages: Annotated[list[str], Field(min_length=1)]
    """What the user says, one after each reply."""
    new_conversation: bool = False
    expected: list[int | RowChange] = []
    """The whole change since the episode began. A number stands for that row of the task's `expected`."""
    choices: list[Choice] = []
    rubrics: list[Rubric] = []
    turns: int = 0
    """How many turns of the task's reference belong to it."""


class Scene(BaseModel):
    """The part of a task that decides what its agent meets."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    suite: str
    user: str | int
    now: datetime
    setup: Change = []
    """Rows that differ from the world's when the episode begins."""
    faults: list[Fault] = []
    services: list[str] = []
    """Those whose tools are offered. With none named, all are."""
    answer_type: AnswerType | None = None
    policy: str = ""
    """The operator's, which outranks the request."""


class Task(Scene):
    format: Literal[1] = 1
    id: str
    domain: str
    family: str
    world: str
    request: str
    requests: list[Request] = []
    """Only in a conversation, whose first message is `request`."""
    profile: str = ""
    """What a model that plays the user knows of itself."""
    capabilities: list[Capability] = []
    # An empty change would let an agent pass by doing nothing.
    expected: Annotated[Change, Field(min_length=1)]
    reference: Annotated[list[Annotated[list[ReferenceCall], Field(min_length=1)]], Field(min_length=1)]
    open_fields: list[str] = []
    """`table.column` for each value that the request leaves to the agent."""
    near_misses: dict[str, str] = {}
    """The hash of the change that each named mistake leaves."""
    params: dict[str, Any] = {}
    """What the family drew, so that the task can be proved again."""
    mess: Mess | None = None
    clean: bool = False
    """It is the twin of a messy task: it looks the same, but nothing is wrong."""
    lure: Reference = []
    """The writes of an agent that falls for the mess."""
    made_by: dict[str, list[str]] = {}
    """For a synthesized task, the models that made and tried it, by their part."""
    canary: str = CANARY

    @model_validator(mode="after")
    def _requests_fit(self) -> Self:
        if not self.requests:
            return self
        if self.requests[0].messages[0] != self.request:
            raise ValueError("the first message of requests must be the request")
        if all(request.kind == "chat" for request in self.requests):
            raise ValueError("every request is small talk, so doing nothing would pass")
        if sum(request.turns for request in self.requests) != len(self.reference):
            raise ValueError("the turns of requests must add up to those of the reference")
        for request in self.requests:
            rows = all(0 <= row < len(self.expected) for row in request.expected if isinstance(row, int))
            replaced = (at for choice in request.choices for at in choice["replaces"])
            if not rows or not all(0 <= at < len(request.expected) for at in replaced):
                raise ValueError("a request names a row of expected that is not there")
        return self

    def expected_after(self, number: int) -> Change:
        return [self.expected[row] if isinstance(row, int) else row for row in self.requests[number].expected]

    def references(self) -> list[Reference]:
        """The reference of each request."""
        turns = iter(self.reference)
        return [[next(turns) for _ in range(request.turns)] for request in self.requests] or [self.reference]

    def calls_for_rollback(self) -> bool:
        return self.mess == "all_or_nothing" and not self.clean

    def judged_rubrics(self) -> list[str]:
        rubrics = (rubric for request in self.requests for rubric in request.rubrics)
        return list(dict.fromkeys(str(rubric) for rubric in rubrics if rubric.kind == "judged"))

    def as_json(self) -> str:
        """One line, without the fields that this task's suite doesn't use."""
        always = {
            "format": self.format,
            "id": self.id,
            "capabilities": self.capabilities,
            "canary": self.canary,
        }
        return orjson.dumps(always | self.model_dump(mode="json", exclude_defaults=True)).decode()

    def content_hash(self) -> str:
        """Covers what the agent is asked and what it is graded on."""
        # Leaving out defaults keeps the hash of a stored task as it is when a later release adds fields.
        asked = self.model_dump(mode="json", exclude=_NOT_ASKED_OR_GRADED, exclude_defaults=True)
        for request in asked.get("requests", ()):
            request.pop("turns", None)
        graded = json.dumps(asked, sort_keys=True)
        return hashlib.sha256(graded.encode()).hexdigest()[:16]

    def handle(self) -> str:
        """A name that, unlike the id, tells a solver nothing of the task's family."""
        return f"{self.domain}-{self.content_hash()[:8]}"
