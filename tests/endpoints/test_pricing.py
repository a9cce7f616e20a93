from datetime import UTC, datetime

import genai_prices
import pytest

from ebench.endpoints.pricing import price_of
from ebench.endpoints.settings import ModelSettings
from ebench.episode.turn import Usage

OPENAI = "https://api.openai.com/v1"


def cost(usage, **settings):
    return price_of(ModelSettings(**settings)).cost(usage) * 1e6


def test_each_class_of_token_has_its_price():
    usage = Usage(
        input_tokens=1000, cached_tokens=600, cache_write_tokens=300, output_tokens=50, reasoning_tokens=40
    )
    price = {"input": 2, "cached": 0.5, "cache_write": 3, "output": 10}
    assert cost(usage, price=price) == pytest.approx(100 * 2 + 600 * 0.5 + 300 * 3 + 50 * 10)
    assert cost(usage, price={"input": 2, "output": 10}, id="gpt-5.5", base_url=OPENAI) == pytest.approx(2500)


def test_a_tier_prices_the_whole_request():
    tiers = [{"above": 200, "input": 3, "output": 30}, {"above": 100, "input": 2, "output": 20}]
    price = {"input": 1, "output": 10, "tiers": tiers}
    costs = [cost(Usage(input_tokens=n, output_tokens=1), price=price) for n in (100, 101, 201)]
    assert costs == pytest.approx([110, 222, 633])


@pytest.mark.parametrize("size", [1000, 199_999, 200_000, 272_000, 272_001, 600_000])
@pytest.mark.parametrize(
    ("model_id", "url", "tier"),
    [
        ("gpt-5.5", OPENAI, "default"),
        ("gpt-5.5", OPENAI, "priority"),
        ("grok-4.5", "https://api.x.ai/v1", "default"),
        ("MiniMax-M3", "https://api.minimax.io/v1", "default"),
        ("anthropic/claude-opus-4.8", "https://openrouter.ai/api/v1", "default"),
    ],
)
def test_a_listed_price_agrees_with_the_librarys_own_sum(model_id, url, tier, size):
    theirs = genai_prices.Usage(
        input_tokens=size, cache_read_tokens=500, cache_write_tokens=200, output_tokens=70
    )
    expected = genai_prices.calc_price(
        theirs, model_id, provider_api_url=url, price_context={"service_tier": tier}
    )
    ours = cost(Usage(size, 500, 200, 70), id=model_id, base_url=url, params={"service_tier": tier})
    assert ours == pytest.approx(float(expected.total_price) * 1e6)


def test_a_price_that_depends_on_the_hour_is_taken_at_its_peak():
    model_id, url = "deepseek-v4-pro", "https://api.deepseek.com"
    hourly = [
        genai_prices.calc_price(
            genai_prices.Usage(input_tokens=10**6),
            model_id,
            provider_api_url=url,
            genai_request_timestamp=datetime.now(UTC).replace(hour=hour),
        ).total_price
        for hour in range(24)
    ]
    assert price_of(ModelSettings(id=model_id, base_url=url)).input == float(max(hourly))


@pytest.mark.parametrize(
    ("model_id", "url"),
    [("gpt-5.5", "http://127.0.0.1/v1"), ("gpt-5.5", "https://gateway.test"), ("new", OPENAI)],
)
def test_an_unknown_price_is_none(model_id, url):
    assert price_of(ModelSettings(id=model_id, base_url=url)) is None
