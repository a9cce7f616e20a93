"""What tokens cost."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

from ebench.endpoints.settings import ModelSettings, PriceSettings, TierSettings
from ebench.episode.turn import Usage


@dataclass(frozen=True)
class Price:
    """USD per million tokens."""

    input: float
    cached: float
    output: float
    cache_write: float | None = None
    """None: as `input`."""
    above: int = 0
    tiers: tuple["Price", ...] = ()
    """In rising order. The last whose `above` a request's input exceeds prices all of that request."""

    def cost(self, usage: Usage) -> float:
        """Of one request: a sum of several would land in the wrong tier."""
        rates = next((tier for tier in reversed(self.tiers) if usage.input_tokens > tier.above), self)
        return (
            (usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens) * rates.input
            + usage.cached_tokens * rates.cached
            + usage.cache_write_tokens * (rates.input if rates.cache_write is None else rates.cache_write)
            + usage.output_tokens * rates.output
        ) / 1e6


def price_of(model: ModelSettings) -> Price | None:
    """The config's price, or else the one that genai-prices lists for this id at this provider."""
    if price := _configured(model.price):
        tiers = (
            _configured(tier, tier.above) for tier in sorted(model.price.tiers, key=lambda tier: tier.above)
        )
        return replace(price, tiers=tuple(filter(None, tiers)))
    # The id alone says nothing: the same weights may be served for free next door.
    if model.id and model.base_url and model.base_url.lower().startswith("https://"):
        return _listed(model.id, model.base_url.lower(), str(model.params.get("service_tier", "default")))
    return None


def _configured(rates: PriceSettings | TierSettings, above: int = 0) -> Price | None:
    if rates.input is None or rates.output is None:
        return None
    cached = rates.input if rates.cached is None else rates.cached
    return Price(rates.input, cached, rates.output, rates.cache_write, above)


@cache
def _listed(model_id: str, base_url: str, service_tier: str) -> Price | None:
    from genai_prices.data_snapshot import get_snapshot

    try:
        _, listing = get_snapshot().find_provider_model(model_id, None, None, base_url)
    except LookupError:
        return None
    # Where a price depends on the hour, the peak one keeps a budget safe and a run's costs comparable.
    midnight = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    hours = (midnight + timedelta(hours=hour) for hour in range(24))
    prices = (_tiered(vars(listing.get_prices(hour, {"service_tier": service_tier}))) for hour in hours)
    return max(filter(None, prices), key=lambda price: price.input + price.output, default=None)


def _tiered(listed: dict[str, Any]) -> Price | None:
    """genai-prices gives each class of token its own tiers."""
    if listed.get("input_mtok") is None or listed.get("output_mtok") is None:
        return None

    def rate(name: str, above: int) -> float:
        value = listed["input_mtok"] if listed.get(name) is None else listed[name]
        reached = [tier.price for tier in getattr(value, "tiers", []) if tier.start <= above]
        return float(reached[-1] if reached else getattr(value, "base", value))

    def price(above: int) -> Price:
        names = ("input_mtok", "cache_read_mtok", "output_mtok", "cache_write_mtok")
        fresh, cached, output, written = (rate(name, above) for name in names)
        return Price(fresh, cached, output, written, above)

    starts = sorted({tier.start for value in listed.values() for tier in getattr(value, "tiers", [])})
    return replace(price(0), tiers=tuple(map(price, starts)))
