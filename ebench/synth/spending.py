"""The settings of a synthesis or a filling, and its cost before anything is called."""

import math
from collections.abc import Sequence

import orjson

from ebench.config.compose import load_settings
from ebench.config.settings import DEFAULT_CAP_USD, Settings
from ebench.endpoints.access import is_paid
from ebench.endpoints.pricing import Price, price_of
from ebench.episode.agent import briefing_for
from ebench.episode.turn import Usage
from ebench.errors import UserError, unknown
from ebench.sweep.estimate import BYTES_PER_TOKEN, Range
from ebench.synth.steps import ModelStep, StepPlan

_SETTINGS = ("budget_usd", "dry_run", "out", "max_turns", "cluster", "actors", "patience_s", "silence_s")
_RESULT_TOKENS, _REPLY_TOKENS = 800, 600


def settings_for(models: Sequence[str], given: Sequence[str], *, seed: int, out: str) -> Settings:
    for argument in given:
        name = argument.lstrip("+").partition("=")[0]
        if name not in _SETTINGS and not name.startswith("model."):
            raise unknown("setting", name, [*_SETTINGS, "model.NAME.*"])
    settings = load_settings([f"model=[{','.join(models)}]", f"seed={seed}", f"out={out}", *given])
    if "://" in settings.out:
        raise UserError("out must be a local folder here.")
    for name in models:
        if name not in settings.model:
            raise UserError(f'"{name}" stands for several models. Name one that has no variants.')
        if settings.model[name].scripted:
            raise UserError(f'"{name}" is a scripted agent. Name a model: `ebench models` lists them.')
    return settings


def step_cost(settings: Settings, step: ModelStep, episodes: int, turns: tuple[int, int]) -> Range:
    """For so many episodes like the step's first, of the fewest and most turns. Refuses a model that can't run."""
    StepPlan(settings, step)
    toolbox = step.toolbox(step.ground.domain, step.ground.replica, step.tasks[0])
    opening = len(orjson.dumps(briefing_for(toolbox, getattr(toolbox, "prompt", None)))) // BYTES_PER_TOKEN
    models = [settings.model[name] for name in step.models]
    prices = [price for model in models if is_paid(model) and (price := price_of(model))]
    low = sum(_episode_usd(price, opening, turns[0], cached=True) for price in prices)
    high = sum(_episode_usd(price, opening, turns[1], cached=False) for price in prices)
    return Range(low, high).times(episodes)


def announce(settings: Settings, costs: Sequence[Range], smaller: str) -> None:
    """Without a budget of the user's own, work starts only if it is likely to finish under the default cap."""
    total = Range(sum(cost.low for cost in costs), sum(cost.high for cost in costs))
    cap = "no cap" if settings.cap_usd is None else f"capped at ${settings.cap_usd:,.2f}"
    if unpriced := [name for name, model in settings.model.items() if is_paid(model) and not price_of(model)]:
        print(f"The cost is unknown, with {cap}: {', '.join(unpriced)} has no known price.")
    elif total.high:
        print(f"Rough cost of all steps: {total}, {cap}.")
    if settings.budget_usd == "default" and total.high > DEFAULT_CAP_USD and not settings.dry_run:
        raise UserError(
            f"This may pass the default cap of ${DEFAULT_CAP_USD:.0f}. Nothing was called. "
            f"Use {smaller}, or budget_usd={math.ceil(total.high)}."
        )


def _episode_usd(price: Price, opening: int, turns: int, *, cached: bool) -> float:
    sizes = [opening + turn * (_RESULT_TOKENS + _REPLY_TOKENS) for turn in range(turns)]
    return sum(
        price.cost(Usage(input_tokens=size, cached_tokens=before * cached, output_tokens=_REPLY_TOKENS))
        for before, size in zip([0, *sizes], sizes, strict=False)
    )
