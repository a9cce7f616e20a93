"""The generator, which makes a change and states its intent, and the validators, which share its privileges."""

from dataclasses import dataclass
from random import Random
from typing import Annotated, Any, get_args

import orjson

from ebench.episode.code_toolbox import CodeToolbox
from ebench.episode.turn import EXEC_CODE, Turn
from ebench.errors import ToolError, UserError
from ebench.synth.assignment import AssignmentToolbox, assignment, described
from ebench.synth.ids import ShownIds
from ebench.synth.sql import WithSql
from ebench.tasks.replay import broken_by_writes
from ebench.tasks.task import Capability, Reference, ReferenceCall, Task
from ebench.world import Row, World, tool
from ebench.world.domain import Domain
from ebench.world.replica import Replica

CAPABILITIES: tuple[Capability, ...] = get_args(Capability)
_MEANINGS = {
    "full_data": "the targets lie on several pages of a listing",
    "filtering": "several conditions hold at once",
    "aggregation": "counts, sums or rankings decide",
    "dependency": "one step's result is needed for the next",
    "boundary": "some rows lie just on or beside a threshold or the edge of a period",
    "cascade": "the agent must itself follow a change through to related rows",
}
_PROMPT = f"""\
You write one task for a benchmark of agents. A task is a request that the signed-in user might really make, \
and it is graded by the exact change that it leaves in the database. The agent under test will have the product's \
tools only: no SQL and no code.

1. Look at this user's data with query_sql, and choose a rule that picks some rows and leaves out others like them. \
The rule must have one reading and one answer, with no ties. It may rest only on what the product's tools show. \
Aim for a change of 3 to 30 rows.
2. Find the targets with the product's read tools, as the agent must, then make the change with its write tools. \
An id that only query_sql has shown you is not accepted. exec_code helps with paging. \
These calls become the reference solution. start_over undoes them, \
and then the targets must be found again.
3. Call submit_intent. Once it is accepted, reply without calling a tool.

Other models will get only the request, and must write exactly your values. So give the exact words of any text, \
and say how a computed amount is rounded. Avoid amounts that fall exactly halfway. \
The final request may not give away how many rows change, so use a threshold rather than "the top three".

Capabilities:
{chr(10).join(f"- {name}: {meaning}" for name, meaning in _MEANINGS.items())}"""


def generator_assignments(
    domain: Domain, replica: Replica, count: int, seed: int, max_calls: int
) -> list[Task]:
    """A larger count keeps those of a smaller one."""
    users = _users_with_data(domain, replica)
    if not users:
        raise UserError(f"The {domain.name} world has no rows in {domain.product.users}.")
    Random(f"{domain.name}/{seed}").shuffle(users)
    writes = [name for name, one in domain.tools.items() if one.writes]
    if not writes:
        raise UserError(f"{domain.name} has no tool that writes, so no task can change it.")
    tasks = []
    for number in range(count):
        rng = Random(f"{domain.name}/{seed}/{number}")
        first = CAPABILITIES[number % len(CAPABILITIES)]
        second = rng.choice([other for other in CAPABILITIES if other != first])
        text = (
            f"Write a task for this user that needs {first} and {second}, as far as their data allows. "
            f"For variety, use {rng.choice(writes)} if it fits. Make {max_calls} calls of the product's tools at most."
        )
        user = users[number % len(users)]
        tasks.append(assignment(domain, replica, f"candidate-{number + 1}", user, text, max_calls=max_calls))
    return tasks


def _users_with_data(domain: Domain, replica: Replica) -> list[Any]:
    """A small world has many users that nothing refers to, and a candidate for one would be paid for in vain."""
    world, children = World(replica), domain.schema.children[domain.product.users]
    users = sorted(replica.rows(domain.product.users).by_key)
    known = {row[column] for table, column in children for row in world.where(table.name)}
    return [user for user in users if user in known] or users


class Validating(WithSql, CodeToolbox):
    def instructions(self) -> str:
        return f"{super().instructions()}\n\n{described(self.domain.schema)}"

    def specs(self) -> list[dict[str, Any]]:
        specs = super().specs()
        outside = [spec["name"] for spec in specs if spec["name"] not in (*self.domain.tools, EXEC_CODE)]
        note = f" Exception: these can be called only directly, not from code: {', '.join(outside)}."
        return [
            spec | {"description": spec["description"] + note} if spec["name"] == EXEC_CODE else spec
            for spec in specs
        ]


@dataclass(frozen=True)
class Intent:
    text: str
    found_values: list[str]
    capabilities: list[Capability]


class Generating(AssignmentToolbox, Validating):
    prompt = _PROMPT
    intent: Intent | None

    def __init__(self, domain: Domain, replica: Replica, task: Task) -> None:
        super().__init__(domain, replica, task)
        self._begin()

        @tool(writes=False)
        def start_over(world: World) -> Row:
            """Undo all of your writes, and forget all of your calls of the product's tools."""
            self.stage.discard_writes()
            self._begin()
            return {"undone": True}

        @tool(writes=False)
        def submit_intent(
            world: World,
            intent: Annotated[
                str,
                "What the user wants, with the exact rule that picks the targets, and every value that the user "
                "chooses, such as a new name or a number of days.",
            ],
            found_values: Annotated[
                list[str],
                "Names, titles, dates and amounts that the agent should have to find by the rule. "
                "The request will not be allowed to contain them. Leave out ids, values that the user chooses, "
                "and the name of anything that the request starts from.",
            ],
            capabilities: Annotated[list[Capability], "Those that the task really needs."],
        ) -> Row:
            """Hand in the task, once you have made its change."""
            if problem := self._problem_with_change():
                raise ToolError(problem[1])
            if len(intent.split()) < 4 or not capabilities:
                raise ToolError("Give the intent in full sentences, and one capability or more.")
            self.intent = Intent(intent.strip(), found_values, sorted(set(capabilities)))
            return {"accepted": True}

        self.stage.tools |= {own.name: own for own in (start_over, submit_intent)}

    def hear(self, turn: Turn) -> None:
        self._turns.append([])

    def call(self, name: str, arguments: dict[str, Any]) -> Any:
        result = super().call(name, arguments)
        if name in self.domain.tools:
            self._turns[-1].append(ReferenceCall(name=name, arguments=arguments))
            self._unseen += self._shown.missing_from(arguments)
            self._shown.add(orjson.loads(orjson.dumps(result)))
            if self.stage.changes_product(name):
                self.intent = None  # It described an earlier change.
        return result

    def is_handed_in(self) -> bool:
        return self.drop_reason() is None

    def reference(self) -> Reference:
        """The calls of the product's tools that succeeded, those made by code included, up to the last write."""
        turns = [turn for turn in self._turns if turn]
        while turns and not any(self.stage.changes_product(call["name"]) for call in turns[-1]):
            turns.pop()
        return turns

    def drop_reason(self) -> str | None:
        if self.intent:
            return None
        problem = self._problem_with_change()
        return problem[0] if problem else "no usable intent"

    def _begin(self) -> None:
        self.intent = None
        self._turns: Reference = [[]]
        self._shown = ShownIds(self.stage.world.replica, self.domain.product.users, self.task.user)
        self._unseen: list[str] = []

    def _problem_with_change(self) -> tuple[str, str] | None:
        """The name under which it is counted, and what the generator is told."""
        calls, most = sum(map(len, self.reference())), self.task.params["max_calls"]
        if not self.stage.change():
            return "no change", "Nothing has changed yet. Make the change with the product's tools first."
        if calls > most:
            return "too many calls", f"You made {calls} calls, and {most} are allowed. Call start_over."
        if self._unseen:
            return "targets found by SQL alone", (
                f"You used {self._unseen[0]} before any of the product's tools had shown it, so an agent might "
                "never find it. Call start_over, and find the targets with the read tools first."
            )
        if problems := broken_by_writes(self.domain, self.stage.world):
            return "broken invariant", f"After your change, {problems[0]}. Call start_over."
        return None
