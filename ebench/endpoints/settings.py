"""A model's settings, as written in `conf/model/<name>.yaml`."""

from typing import Any, Literal, Self

from pydantic import (
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from ebench.episode.scripted import Script
from ebench.serving.settings import VllmSettings
from ebench.strict import StrictSettings

_REFUSED_PARAMS = {
    "model": "use the model's id setting",
    "stream": "use the model's stream setting",
    "instructions": "use the model's prompt setting",
    "extra_body": "put its entries straight under params",
    **dict.fromkeys(["tools", "functions"], "the domain gives the tools"),
    **dict.fromkeys(
        ["messages", "input", "previous_response_id", "conversation"], "the episode gives the history"
    ),
    "background": "each reply is awaited",
}
_LOWEST_PRICE = 0.001


class TierSettings(StrictSettings):
    """The prices of a whole request whose input is `above` so many tokens."""

    above: PositiveInt
    input: NonNegativeFloat
    cached: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None
    output: NonNegativeFloat


class PriceSettings(StrictSettings):
    """USD per million tokens. `cached` and `cache_write` default to `input`."""

    input: NonNegativeFloat | None = None
    cached: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None
    output: NonNegativeFloat | None = None
    tiers: list[TierSettings] = []

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if self.model_dump(exclude_defaults=True) and None in (self.input, self.output):
            raise ValueError("give both input and output, in USD per million tokens")
        if 0 < max(self.input or 0, self.output or 0) < _LOWEST_PRICE:
            raise ValueError("prices are in USD per million tokens, and these look like prices per token")
        return self


class ModelSettings(StrictSettings):
    label: str | None = None
    scripted: Script | None = None
    only_when_named: bool = False
    id: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    api: Literal["chat", "responses"] = "chat"
    stream: bool = False
    timeout: PositiveFloat = 1800
    """Seconds to wait for a reply or, on a stream, for its next event."""
    context: PositiveInt | None = None
    """Tokens that fit. By default, what the server's list of models says."""
    preflight: bool = True
    concurrency: PositiveInt = 16
    prompt: str | None = None
    params: dict[str, Any] = {}
    price: PriceSettings = PriceSettings()
    vllm: VllmSettings | None = None
    variant_of: str | None = None
    """The model whose `variants` made this one. Variants come in the order of their values."""
    variant: str | None = None

    @property
    def reply_limit(self) -> int | None:
        limits = map(self.params.get, ("max_tokens", "max_completion_tokens", "max_output_tokens"))
        return next((limit for limit in limits if isinstance(limit, int)), None)

    def fingerprint(self) -> dict[str, Any]:
        """The settings that affect what the model says. A run resumes only if they are unchanged."""
        own = self.model_dump(mode="json", include={"scripted", "id", "api", "prompt", "params"})
        return own | ({"vllm": self.vllm.fingerprint()} if self.vllm else {})

    @model_validator(mode="after")
    def _is_served_one_way(self) -> Self:
        if self.vllm:
            if self.base_url or self.api_key_env or self.scripted:
                raise ValueError("ebench serves a model with a vllm section, so it takes no base_url or key")
            if self.price.input is not None:
                raise ValueError(
                    "a model with a vllm section is priced by vllm.usd_per_gpu_hour, not by tokens"
                )
            self.id = self.id or self.vllm.weights
        return self

    @field_validator("params")
    @classmethod
    def _leaves_the_protocol_alone(cls, params: dict[str, Any]) -> dict[str, Any]:
        # A null takes back what the model's file sets.
        params = {name: value for name, value in params.items() if value is not None}
        for name in params:
            if name in _REFUSED_PARAMS:
                raise ValueError(f'"{name}" cannot be set here: {_REFUSED_PARAMS[name]}')
            if "." in name:
                raise ValueError(f'a server would ignore "{name}": nest it, as in reasoning: {{effort: low}}')
        if params.get("n", 1) != 1:
            raise ValueError('"n" must be 1: use trials for more tries')
        if not isinstance(params.get("seed", 0), int):
            raise ValueError('"seed" must be a whole number')
        return params
