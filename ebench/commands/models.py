"""`ebench models`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ebench.endpoints.settings import ModelSettings


def models() -> None:
    """List each model with its key's variable, its price and whether it can run here."""
    from ebench.config.compose import load_settings, options_in

    listed = load_settings([f"model=[{','.join(options_in('model'))}]"]).model
    rows = [("model", "key", "input / cached / output", "here")]
    for name, model in sorted(
        listed.items(), key=lambda item: (not item[1].scripted, item[1].only_when_named)
    ):
        rows.append((name, model.api_key_env or "-", _price(model), _status(name, model)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    print(
        "\nPrices are USD per million tokens; + marks one that rises for long requests. No server was called."
    )


def _price(model: "ModelSettings") -> str:
    from ebench.endpoints.pricing import price_of

    if model.vllm and model.vllm.usd_per_gpu_hour is not None:
        return f"{model.vllm.usd_per_gpu_hour:g} per GPU-hour"
    if (price := price_of(model)) is None:
        return "free (scripted)" if model.scripted else "unknown"
    return f"{price.input:g} / {price.cached:g} / {price.output:g}{' +' if price.tiers else ''}"


def _status(name: str, model: "ModelSettings") -> str:
    from ebench.endpoints.access import why_cannot_run

    reason = why_cannot_run(name, model)
    if reason is None:
        return "ready, when named" if model.only_when_named else "ready"
    return (
        reason.removeprefix(f'Model "{name}" ')
        .split(". ")[0]
        .removesuffix(".")
        .removesuffix(", which is not set")
    )
