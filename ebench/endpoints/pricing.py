"""What tokens cost."""

from dataclasses import dataclass

from ebench.endpoints.settings import ModelSettings
from ebench.episode.turn import Usage


@dataclass(frozen=True)
class Price:
    """USD per million tokens."""

    input: float
    cached: float
    output: float

    def cost(self, usage: Usage) -> float:
        fresh = usage.input_tokens - usage.cached_tokens
        return (
            fresh * self.input + usage.cached_tokens * self.cached + usage.output_tokens * self.output
        ) / 1e6


def price_of(model: ModelSettings) -> Price | None:
    price = model.price
    if price.input is None or price.output is None:
        return None
    return Price(price.input, price.input if price.cached is None else price.cached, price.output)
