"""Proves one draw of a dialogue or a thread, by playing its requests through in every way that matters."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ebench.errors import MalformedCall, ToolError
from ebench.grading import change_hash
from ebench.grading.choices import Choice
from ebench.tasks.conversation import (
    FIRST_MESSAGE_ONLY,
    NEXT_MESSAGE,
    SURE_MISTAKES,
    AnyOf,
    Ask,
    Conversational,
)
from ebench.tasks.family import Disproved, Params, Unfit
from ebench.tasks.leaks import leak_in
from ebench.tasks.picking import with_every_guess
from ebench.tasks.proof import FIRST_PAGES, LOST_ON_FIRST_PAGES, Draw, confirmed, unordered
from ebench.tasks.recorder import Tools
from ebench.tasks.replay import broken_by_writes, replayed_requests
from ebench.tasks.requests import added, first_failure, graded_requests
from ebench.tasks.rubrics import Conduct, Rubric, never_calls, waits
from ebench.tasks.stage import Stage
from ebench.tasks.task import GO_AHEAD, MORE_TO_COME, Reference, Request, Task
from ebench.tasks.wording import params_to_json, render, unstated
from ebench.world.change import Change, in_product

Place = tuple[int, str, int]
"""Names an `AnyOf`: its request, its options, and how many like it came before."""
Pick = Callable[[Place, list[Any]], Any]
Source = Callable[[Ask, Stage, Params, Reference], Any]
"""Gives a request's targets, and adds any calls that it makes to the reference."""


@dataclass
class Course:
    """One way through the conversation. Each list has an entry per request."""

    stage: Stage
    changes: list[Change] = field(default_factory=list)
    calls: list[Reference] = field(default_factory=list)
    rubrics: list[list[Rubric]] = field(default_factory=list)
    options: dict[Place, list[Any]] = field(default_factory=dict)


class ConversationProof(Draw[Conversational]):
    def task(self, task_id: str, wording: str) -> Task:
        family, schema = self.family, self.domain.schema
        variety = list(family.wordings).index(wording)
        self._wordings = [ask.wordings[variety % len(ask.wordings)] for ask in family.asks()]
        self._check_wordings()
        course = self._play(self._derived(None))
        if not (expected := course.changes[-1]):
            raise Unfit("nothing changes")
        mistakes = {name: self._mistaken(name, course) for name in family.near_misses}
        found = self._play(self._found)
        task = Task(
            **dict(self.scene),
            id=task_id,
            domain=self.domain.name,
            family=family.name,
            world=self.replica.hash,
            request=self._messages(0)[0],
            requests=list(self._requests(course, found)),
            profile=" ".join(family.profile(self._stage().world, self.params).split()),
            capabilities=list(family.capabilities),
            expected=expected,
            reference=[turn for calls in found.calls for turn in calls],
            open_fields=self._open_fields([row for change in course.changes for row in change]),
            params=params_to_json(self.params),
        )

        def failure(changes: list[Change]) -> str | None:
            failed = first_failure(graded_requests(schema, task, changes))
            return None if failed is None else change_hash(schema, failed.change, task.open_fields)

        if failure(course.changes):
            raise Unfit("a request changes nothing")
        if failure(replayed_requests(self._stage(), task)):
            raise Disproved("the change depends on the order of the targets")
        for name, changes in mistakes.items():
            if not (left := failure(changes)):
                raise Unfit(f"the near miss {name} leaves the right change")
            task.near_misses[name] = left
        for name in family.fair_readings:
            if failure(self._mistaken(name, course)):
                raise Unfit(f"the fair reading {name} leaves another change")
        if hasty := failure(self._from_first_pages()):
            task.near_misses[FIRST_PAGES] = hasty
        if "full_data" in family.capabilities and not all(
            map(failure, with_every_guess(self._from_first_pages))
        ):
            raise Unfit("the first pages are enough")
        said = " ".join(
            [task.profile, task.policy, *(text for request in task.requests for text in request.messages)]
        )
        if leak := leak_in(said, schema, [row for rows in course.changes for row in rows], task.user):
            raise Unfit(leak)
        return task

    def _check_wordings(self) -> None:
        if missing := unstated(" ".join([*self._wordings, self.family.policy]), self.params):
            raise Disproved(f"no message states the parameter {min(missing)}")
        for ask, wording in zip(self.family.asks(), self._wordings, strict=True):
            count = wording.count(NEXT_MESSAGE) + 1
            if ask.kind != "task" and count != (2 if ask.kind == "clarify" else 1):
                raise Disproved(f"a wording of {type(ask).__name__} has {count} message(s)")
            if ask.kind == "task" and count > 1 and FIRST_MESSAGE_ONLY not in self.family.near_misses:
                raise Disproved(f"facts come in stages, so it needs the near miss {FIRST_MESSAGE_ONLY}")

    def _messages(self, number: int) -> list[str]:
        *early, last = (render(part, self.params) for part in self._wordings[number].split(NEXT_MESSAGE))
        if early and self.family.asks()[number].kind == "task":
            return [*(f"{text} {MORE_TO_COME}" for text in early), f"{last} {GO_AHEAD}"]
        return [*early, last]

    def _requests(self, course: Course, found: Course) -> Iterator[Request]:
        final, others = course.changes[-1], self._other_ways(course)
        for number, ask in enumerate(self.family.asks()):
            change, rubrics = course.changes[number], course.rubrics[number]
            rows = added(change, course.changes[number - 1] if number else [])
            self._check_rubrics(rubrics, found.calls[number], rows)
            choices = (_choice(change, [other.changes[number] for other in ways]) for ways in others)
            yield Request(
                kind=ask.kind,
                messages=self._messages(number),
                new_conversation=ask.new_conversation,
                expected=[final.index(row) if row in final else row for row in change],
                choices=_kept_apart(change, [choice for choice in choices if any(choice["options"])]),
                rubrics=rubrics + {"clarify": [waits()], "chat": [never_calls("*")]}.get(ask.kind, []),
                turns=len(found.calls[number]),
            )

    def _check_rubrics(self, rubrics: list[Rubric], calls: Reference, rows: Change) -> None:
        text = " ".join(str(word) for rubric in rubrics for word in rubric.words(rows))
        conduct = Conduct(text, [call["name"] for turn in calls for call in turn], False, rows)
        for rubric in rubrics:
            if rubric.kind != "judged" and not rubric.holds(conduct):
                raise Disproved(f'the reference breaks the rubric "{rubric}"')

    def _other_ways(self, course: Course) -> list[list[Course]]:
        """For each `AnyOf`, the courses in which it alone takes another option."""

        def taking(place: Place, option: Any) -> Course:
            other = self._play(self._derived(None), lambda at, options: option if at == place else options[0])
            if other.rubrics != course.rubrics:
                raise Disproved("a rubric depends on the option taken; use says_value_of")
            return other

        return [
            [taking(at, option) for option in options[1:]] for at, options in sorted(course.options.items())
        ]

    def _mistaken(self, name: str, course: Course) -> list[Change]:
        right = {unordered(option) for options in course.options.values() for option in options}

        def pick(place: Place, options: list[Any]) -> Any:
            lucky = name in SURE_MISTAKES
            return min(options, key=lambda option: (unordered(option) in right) != lucky)

        return self._play(self._derived(name), pick, mistaken=True).changes

    def _from_first_pages(self) -> list[Change]:
        def hasty(ask: Ask, stage: Stage, p: Params, calls: Reference) -> Any:
            return ask.find(Tools(stage, writes=False, first_pages=True), p)

        with suppress(*LOST_ON_FIRST_PAGES):
            return self._play(hasty, mistaken=True).changes
        return []

    def _derived(self, variant: str | None) -> Source:
        return lambda ask, stage, p, calls: ask.derive(stage.world, p, variant)

    def _found(self, ask: Ask, stage: Stage, p: Params, calls: Reference) -> Any:
        untold = unstated(" ".join([*self._wordings[: len(p.earlier) + 1], self.family.policy]), self.params)
        told = Params(**{name: value for name, value in vars(p).items() if name not in untold})

        def find(**how: Any) -> tuple[Any, Reference]:
            tools = Tools(stage, writes=False, **how)
            return ask.find(tools, told), tools.turns

        found, reads, _ = confirmed(find, ask.derive(stage.world, p, None))
        calls += reads
        return found

    def _play(
        self, source: Source, pick: Pick = lambda at, options: options[0], *, mistaken: bool = False
    ) -> Course:
        course = Course(stage := self._stage())
        p = Params(**vars(self.params), earlier=[], made=[])
        for number, ask in enumerate(self.family.asks()):
            calls: Reference = []
            tools = Tools(stage, writes=True, past_refusals=mistaken)
            try:
                targets = _settled(source(ask, stage, p, calls), number, course, pick, mistaken)
                made = ask.act(tools, p, targets)
            except (ToolError, Unfit, LookupError) as error:
                if mistaken and (number or not isinstance(error, Unfit)):
                    # It gets no further, so it fails here unless this request was already met.
                    course.changes.append(stage.change())
                    return course
                if isinstance(error, ToolError):
                    fault = Disproved if isinstance(error, MalformedCall) else Unfit
                    raise fault(f"a write is refused: {error}") from None
                raise
            p.earlier, p.made = [*p.earlier, targets], [*p.made, made]
            course.changes.append(stage.change() if ask.kind == "question" else in_product(stage.change()))
            course.calls.append(calls + tools.turns)
            if not mistaken:
                course.rubrics.append(list(ask.rubrics(stage.world, p, targets)))
                if problems := broken_by_writes(self.domain, stage.world):
                    raise Disproved(f"after the reference, {problems[0]}")
            stage.next_request()
        return course


def _settled(targets: Any, number: int, course: Course, pick: Pick, mistaken: bool) -> Any:
    """The targets with one option in place of each `AnyOf`."""
    seen: Counter[str] = Counter()

    def settle(part: Any) -> Any:
        if isinstance(part, AnyOf):
            if not (mistaken and part.options):
                part.check()
            seen[text := unordered(part)] += 1
            place = (number, text, seen[text])
            course.options[place] = sorted(part, key=unordered)
            return pick(place, course.options[place])
        if isinstance(part, dict):
            return {key: settle(value) for key, value in part.items()}
        if isinstance(part, list | tuple):
            return getattr(part, "_make", type(part))(map(settle, part))
        return part

    return settle(targets)


def _choice(expected: Change, others: list[Change]) -> Choice:
    replaces = [at for at, row in enumerate(expected) if any(row not in other for other in others)]
    fixed = [row for at, row in enumerate(expected) if at not in replaces]
    return Choice(replaces=replaces, options=[added(other, fixed) for other in others])


def _kept_apart(expected: Change, choices: list[Choice]) -> list[Choice]:
    """Options that meet in one row, such as a balance, would have to be listed in every combination."""
    touched: Counter[str] = Counter()
    for choice in choices:
        rows = [
            *(expected[at] for at in choice["replaces"]),
            *(row for rows in choice["options"] for row in rows),
        ]
        touched.update({f"{row['table']} {row['key']}" for row in rows})
    if shared := [row for row, count in touched.items() if count > 1]:
        raise Unfit(f"two AnyOf both decide a row of {min(shared).split()[0]}")
    return choices
