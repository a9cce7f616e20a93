"""What a grid will cost: from the sizes of its references, or from real usage once the run has some."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, islice
from statistics import fmean
from typing import NamedTuple

import orjson

from ebench.endpoints.pricing import Price
from ebench.episode.agent import briefing_for
from ebench.episode.judge import OVERLAP, WINDOW
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Call, Usage
from ebench.sweep.plan import Plan
from ebench.tasks.task import Task

# JSON full of ids and dates splits into shorter tokens than prose does.
BYTES_PER_TOKEN = 3
_SAMPLED_TASKS = 10
# The high end: a model that takes three turns for each of the reference's, thinks in each, and gets no cache.
_TURNS_PER_REFERENCE_TURN = 3
_THINKING_TOKENS = 500
_USER_TURN = Usage(input_tokens=1200, output_tokens=60)
_JUDGE_TURN = Usage(input_tokens=3000, output_tokens=80)


class Range(NamedTuple):
    low: float
    high: float

    def times(self, count: float) -> "Range":
        return Range(self.low * count, self.high * count)

    def __str__(self) -> str:
        return f"${self.low:,.2f} to ${self.high:,.2f}"


class Estimator:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def per_episode(self, price: Price, seen: Sequence[float] = (), limit: int | None = None) -> Range:
        """`seen` holds what the model's episodes have really cost. `limit` gives what a smaller plan would."""
        if seen:
            spread = 1 + max(0.1, 2 / len(seen) ** 0.5)
            return Range(fmean(seen) / spread, fmean(seen) * spread)
        return _range(price, [turns for suite in self._sample for turns in suite[:limit]])

    def per_episode_supported(self, name: str, price: Price) -> Range:
        """What a model costs as the user or the judge, on average over all of the plan's tasks."""

        def turns(task: Task) -> list[Usage]:
            roles, messages = self._plan.cast.roles_in(task), _messages(task)
            windows = math.ceil((len(task.reference) + 2 * messages) / (WINDOW - OVERLAP))
            as_user, as_judge = (roles.get(role) == name for role in ("user", "judge"))
            return [_USER_TURN] * messages * as_user + [_JUDGE_TURN] * windows * as_judge

        return _range(price, list(map(turns, self._plan.tasks())))

    @cached_property
    def longest_tokens(self) -> int:
        """The context that the longest reference needs."""
        longest = sorted(self._plan.tasks(), key=lambda task: sum(map(len, task.reference)))[-_SAMPLED_TASKS:]
        return max(turns[-1].input_tokens for turns in chain(*self._sample, map(self._usage, longest)))

    @cached_property
    def _sample(self) -> list[list[list[Usage]]]:
        """The turns of the first tasks of each suite."""
        suites = [suite for ground in self._plan.grounds.values() for suite in ground.suites.values()]
        return [[self._usage(task) for task in islice(suite.values(), _SAMPLED_TASKS)] for suite in suites]

    def _usage(self, task: Task) -> list[Usage]:
        """What each turn of the reference would use, with a perfect prefix cache."""
        ground = self._plan.grounds[task.domain]
        toolbox = Toolbox(ground.domain, ground.replica, task)
        told = briefing_for(toolbox)
        context, cached, usage = (
            len(orjson.dumps([told.system, told.tools, told.request])) // BYTES_PER_TOKEN,
            0,
            [],
        )
        for turn in [*task.reference, *[[]] * max(1, _messages(task))]:
            calls = [Call("", call["name"], orjson.dumps(call["arguments"]).decode()) for call in turn]
            for call in calls:
                toolbox.apply(call)
            written = len(orjson.dumps(turn)) // BYTES_PER_TOKEN
            usage.append(Usage(input_tokens=context, cached_tokens=cached, output_tokens=written))
            cached, context = (
                context,
                context + written + sum(len(call.result) for call in calls) // BYTES_PER_TOKEN,
            )
        return usage


def _messages(task: Task) -> int:
    return sum(len(request.messages) for request in task.requests)


def _range(price: Price, episodes: Sequence[Sequence[Usage]]) -> Range:
    low = fmean(sum(map(price.cost, turns)) for turns in episodes)
    high = fmean(sum(price.cost(_uncached_with_thought(turn)) for turn in turns) for turns in episodes)
    return Range(low, high * _TURNS_PER_REFERENCE_TURN)


def _uncached_with_thought(turn: Usage) -> Usage:
    return Usage(input_tokens=turn.input_tokens, output_tokens=turn.output_tokens + _THINKING_TOKENS)
