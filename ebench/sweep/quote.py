"""The plan and its cost, as shown before a launch, and the refusal of a bill that nobody agreed to."""

import math
from bisect import bisect_left
from collections.abc import Iterator

from ebench.config.settings import DEFAULT_CAP_USD
from ebench.endpoints.access import is_paid
from ebench.endpoints.pricing import price_of
from ebench.errors import UserError
from ebench.sweep.backlog import Backlog
from ebench.sweep.estimate import Estimator, Range
from ebench.sweep.plan import Plan


class Quote:
    def __init__(self, plan: Plan, backlog: Backlog) -> None:
        self._plan, self._backlog = plan, backlog
        self.estimator = Estimator(plan)
        self.per_episode = {
            name: self.estimator.per_episode(price, backlog.shares[name].costs)
            for name, model in plan.models.items()
            if is_paid(model) and (price := price_of(model))
        }
        costs = [cost.times(len(backlog.shares[name].pending)) for name, cost in self.per_episode.items()]
        self.supporting = {
            name: self.estimator.per_episode_supported(name, price)
            for name, model in plan.supporting.items()
            if is_paid(model) and (price := price_of(model))
        }
        """What the user's and the judge's models add to each episode."""
        self._pending = sum(len(share.pending) for share in backlog.shares.values())
        costs += [cost.times(self._pending) for cost in self.supporting.values()]
        self.total = Range(sum(cost.low for cost in costs), sum(cost.high for cost in costs))

    def lines(self) -> Iterator[str]:
        plan, settings, shares = self._plan, self._plan.settings, self._backlog.shares
        cells = plan.cells_for("")
        per_model = sum(len(cell.trials) for cell in cells) * settings.trials
        yield from (f"Skipped: {reason}" for reason in plan.skipped)
        for name, model in plan.unfunded.items():
            price = price_of(model)
            cost = f" It would cost {self.estimator.per_episode(price).times(per_model)}." if price else ""
            yield f'Skipped: Model "{name}" is paid for.{cost} Name it in model=, or set budget_usd.'
        graded = sum(share.graded for share in shares.values())
        yield (
            f"Plan: {per_model * len(shares):,} episodes in {settings.out}: {len(shares)} model(s), "
            f"{len(plan.tasks())} task(s) in {', '.join(plan.grounds)}, "
            f"mode {' and '.join(dict.fromkeys(cell.mode for cell in cells))}, {settings.trials} trial(s)."
            + (f" {graded:,} are already graded." if graded else "")
        )
        for name, model in plan.models.items():
            left, cost = len(shares[name].pending), "price unknown" if is_paid(model) else "no API cost"
            if model.vllm:
                cost = f"self-hosted ({model.vllm.replicas} x {model.vllm.hardware}), outside the budget"
            if name in self.per_episode:
                cost = str(self.per_episode[name].times(left))
            yield f"  {name}: {left:,} to run, {plan.UNCALLED if model.scripted else cost}"
        roles = {role: name for task in plan.tasks() for role, name in plan.cast.roles_in(task).items()}
        if any(task.requests for task in plan.tasks()):
            yield f"  User: {roles.get('user', 'scripted')}. Judge: {roles.get('judge', 'none')}."
        for name, each in self.supporting.items():
            parts = " and ".join(role for role in roles if roles[role] == name)
            yield f"  {name}, as {parts}: {each.times(self._pending)}"
        if self.per_episode or self.supporting:
            cap = "no cap" if settings.cap_usd is None else f"capped at ${settings.cap_usd:,.2f}"
            yield f"Estimated cost: {self.total}. Spent so far: ${self._backlog.spent_usd:,.2f}, {cap}."

    def most_per_episode(self, name: str) -> float:
        """For one agent, with its user and its judge."""
        own = self.per_episode.get(name, Range(0, 0))
        return own.high + sum(cost.high for cost in self.supporting.values())

    def objection(self) -> UserError | None:
        """Without a budget of the user's own, a launch starts only if it is likely to finish under the cap."""
        plan, spent = self._plan, self._backlog.spent_usd
        if not plan.models:
            lacking = (
                "has a budget. Set budget_usd" if plan.unfunded else "can run here. The lines above say why"
            )
            return UserError(f"No model {lacking}.")
        if (
            plan.settings.budget_usd != "default"
            or not self.total.high
            or spent + self.total.high <= DEFAULT_CAP_USD
        ):
            return None
        limit = self._largest_limit(DEFAULT_CAP_USD - spent)
        return UserError(
            f"This would cost {self.total}, which may pass the default cap of ${DEFAULT_CAP_USD:.0f}. Nothing was "
            f"called. Use {f'limit={limit}, or ' if limit else ''}budget_usd={math.ceil(spent + self.total.high)}."
        )

    def _largest_limit(self, available: float) -> int:
        suites = [suite for ground in self._plan.grounds.values() for suite in ground.suites.values()]
        place = {task.id: index for suite in suites for index, task in enumerate(suite.values())}
        shares = self._backlog.shares
        places = {name: sorted(place[key.task_id] for key in share.pending) for name, share in shares.items()}
        prices = {name: price_of(self._plan.models[name]) for name in self.per_episode}
        support = sum(cost.high for cost in self.supporting.values())

        def cost_under(limit: int) -> float:
            own = {
                n: self.estimator.per_episode(p, shares[n].costs, limit).high for n, p in prices.items() if p
            }
            return sum(bisect_left(places[name], limit) * (own.get(name, 0) + support) for name in shares)

        return next((limit for limit in range(len(place)) if cost_under(limit + 1) > available), len(place))
