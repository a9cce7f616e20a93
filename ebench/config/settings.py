"""A launch's settings. `conf/config.yaml` holds their defaults."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from ebench.endpoints.settings import ModelSettings
from ebench.strict import StrictSettings

DEFAULT_CAP_USD = 25.0


def _as_list(value: Any) -> Any:
    return list(dict.fromkeys(map(str, value))) if isinstance(value, list) else [value]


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
    budget_usd: NonNegativeFloat | Literal["default"] | None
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
