"""A launch's settings. `conf/config.yaml` holds their defaults."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt, WrapValidator

from ebench.endpoints.settings import ModelSettings
from ebench.strict import StrictSettings

DEFAULT_CAP_USD = 25.0


def _as_list(value: Any) -> Any:
    return list(dict.fromkeys(map(str, value))) if isinstance(value, list) else [value]


def _as_budget(value: Any, validate: Callable[[Any], Any]) -> Any:
    # YAML reads `yes` and `off` as booleans, which would pass for $1 and $0.
    if not isinstance(value, bool):
        with suppress(ValueError):
            return validate(value)
    raise ValueError("give plain dollars, such as 1500 or 0.9, or null for no cap")


Axis = Annotated[list[str], BeforeValidator(_as_list), Field(min_length=1)]


class Settings(StrictSettings):
    name: str
    model: Annotated[dict[str, ModelSettings], Field(min_length=1)]
    every_model: bool
    domain: Axis
    suite: Axis
    mode: Axis
    user: str
    judge: str | None
    cast: dict[str, ModelSettings] = Field(exclude=True)
    """The models that `user` and `judge` name."""
    trials: Annotated[int, Field(gt=0, le=10_000)]
    limit: PositiveInt | None
    seed: int
    max_turns: PositiveInt
    budget_usd: Annotated[NonNegativeFloat | Literal["default"] | None, WrapValidator(_as_budget)]
    dry_run: bool
    out: str
    data: Path | None
    cluster: str | None
    actors: PositiveInt | None
    silence_s: PositiveFloat
    patience_s: NonNegativeFloat
    # A bare `off` in YAML is False.
    wandb: Annotated[Literal["off", "offline", "online"], BeforeValidator(lambda mode: mode or "off")]
    wandb_project: str
    wandb_transcripts: bool
    named: frozenset[str] = Field(exclude=True)
    """The settings given on the command line. What the user names is never skipped."""

    @property
    def cap_usd(self) -> float | None:
        return DEFAULT_CAP_USD if self.budget_usd == "default" else self.budget_usd
