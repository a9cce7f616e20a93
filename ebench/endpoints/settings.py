"""A model's settings, as written in `conf/model/<name>.yaml`."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, NonNegativeFloat, PositiveInt

from ebench.episode.scripted import Script


class Section(BaseModel):
    """Hydra accepts any key, so a misspelt one is caught here."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class PriceSettings(Section):
    """USD per million tokens."""

    input: NonNegativeFloat | None = None
    cached: NonNegativeFloat | None = None
    output: NonNegativeFloat | None = None


class ModelSettings(Section):
    label: str | None = None
    scripted: Script | None = None
    only_when_named: bool = False
    id: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    api: Literal["chat", "responses"] = "chat"
    concurrency: PositiveInt = 16
    prompt: str | None = None
    params: dict[str, Any] = {}
    price: PriceSettings = PriceSettings()

    def fingerprint(self) -> dict[str, Any]:
        """The settings that affect what the model says. A run resumes only if they are unchanged."""
        return self.model_dump(mode="json", include={"scripted", "id", "api", "prompt", "params"})
