"""What the scores were measured on."""

import json
from collections.abc import Iterator

from ebench.metrics import Results
from ebench.metrics.public import public_parameters
from ebench.metrics.results import Row
from ebench.report.blocks import PageTable, Section, number_column, text_column
from ebench.report.numbers import dollars
from ebench.serving.record import Serving

_ERRORS = """
SELECT label, kind, count(*) AS attempts, count(*) FILTER (set_aside) AS set_aside
FROM errors JOIN models USING (model) GROUP BY ALL ORDER BY ALL
"""


def section(results: Results) -> Section:
    models = [
        *(text_column(title, title.lower()) for title in ("Model", "Id", "Parameters")),
        *([] if results.public else [text_column("Endpoint", "endpoint")]),
        *(number_column(f"{name.title()} price", name, dollars) for name in ("input", "cached", "output")),
    ]
    worlds = [text_column(title, title.lower()) for title in ("Run", "Domain", "World", "Tools", "Ebench")]
    errors = [
        text_column("Model", "label"),
        text_column("Kind", "kind"),
        number_column("Attempts", "attempts"),
        number_column("Set aside", "set_aside"),
    ]
    prices = "USD per million tokens. A self-hosted model costs the GPU time that was recorded for it."
    tables = [
        PageTable("Models and prices", models, list(_models(results)), prices, folded=True),
        PageTable(
            "Worlds", [*worlds, number_column("Turn limit", "max_turns")], list(_worlds(results)), folded=True
        ),
        _serving(results),
        PageTable(
            "Infrastructure errors",
            errors,
            results.rows(_ERRORS),
            "These never count as failures.",
            folded=True,
        ),
    ]
    return Section("Setup", [table for table in tables if table.rows])


def _models(results: Results) -> Iterator[Row]:
    settings = {
        name: run.manifest.models[old].settings for run in results.runs for old, name in run.models.items()
    }
    for model in results.rows("FROM models ORDER BY scripted, label"):
        own, price = settings[model["model"]], results.prices.get(model["model"])
        parameters = public_parameters(own) if results.public else own["params"]
        yield {
            "model": model["label"],
            "id": model["id"],
            "parameters": ", ".join(f"{name}={json.dumps(value)}" for name, value in parameters.items()),
            "endpoint": own.get("base_url"),
            **{name: getattr(price, name, None) for name in ("input", "cached", "output")},
        }


def _serving(results: Results) -> PageTable:
    rows = [
        vars(record)
        | {"model": run.labels[name], "gpus": ", ".join(record.gpu_types)}
        | {"speed": record.output_tokens_per_gpu_second}
        for run in results.runs
        for name, record in Serving.of(run.folder.path).models.items()
        if record.starts and name in run.labels
    ]
    columns = [
        text_column("Model", "model"),
        text_column("GPU", "gpus"),
        *(
            number_column(f"{use.title()} GPU-seconds", f"{use}_gpu_seconds")
            for use in ("busy", "idle", "loading")
        ),
        number_column("Output tokens per busy GPU-second", "speed"),
    ]
    return PageTable("Self-hosted models", columns, rows, "Only busy time is in a model's cost.", folded=True)


def _worlds(results: Results) -> Iterator[Row]:
    for run in results.runs:
        shared = {"run": run.name, "ebench": run.manifest.packages.get("ebench"), **run.manifest.settings}
        yield from (shared | {"domain": name} | vars(domain) for name, domain in run.manifest.domains.items())
