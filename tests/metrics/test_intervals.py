"""The 95% intervals, on simulated models whose true rates are known."""

from random import Random

import duckdb
import pyarrow as pa
import pytest

from ebench.metrics.results import ANALYSIS

REPEATS, TASKS_PER_FAMILY, TRIALS = 400, 3, 3
RATES = [0.1, 0.3, 0.5, 0.7, 0.9, 0.97]
# The correlation between two episodes of one family: from next to none to nearly all or nothing.
LIKENESSES = [0.05, 0.7]


def model_runs(rng, name, families, rate, likeness):
    weight = 1 / likeness - 1
    for family in range(families):
        chance = rng.betavariate(rate * weight, (1 - rate) * weight)
        for number in range(TASKS_PER_FAMILY):
            yield (
                name,
                family,
                family * TASKS_PER_FAMILY + number,
                sum(rng.random() < chance for _ in range(TRIALS)),
            )


def metrics_over(rows, *names):
    """The real queries over simulated task results: as run folders, these would be millions of episodes."""
    database = duckdb.connect()
    columns = ["model", "family", "task_id", "passes"]
    database.register("simulated", pa.table(list(zip(*rows, strict=True)), columns))
    database.execute((ANALYSIS / "macros.sql").read_text())
    database.execute(f"""
        CREATE TABLE task_results AS
        SELECT *, 1 AS suite, 1 AS mode, 'music' AS domain, {TRIALS} AS trials, {TRIALS} AS graded FROM simulated;
        CREATE TABLE slices AS SELECT DISTINCT suite, mode, domain, task_id, 1 AS facet, 1 AS slice FROM task_results
    """)
    for name in names:
        database.execute(f"CREATE VIEW {name} AS {(ANALYSIS / 'metrics' / f'{name}.sql').read_text()}")
    return database


@pytest.mark.parametrize("families", [8, 24, 72])
def test_intervals_cover_the_truth(families):
    rng = Random(families)
    cases = [(rate, likeness) for rate in RATES for likeness in LIKENESSES]
    rows = [
        row
        for model in range(len(cases) * REPEATS)
        for row in model_runs(rng, model, families, *cases[model // REPEATS])
    ]
    query = "SELECT model // ?, low, high FROM rates WHERE k = 1 AND metric = 'pass_at'"
    intervals = metrics_over(rows, "task_rates", "rates").execute(query, [REPEATS]).fetchall()
    for number, (rate, _) in enumerate(cases):
        coverage = sum(low <= rate <= high for case, low, high in intervals if case == number) / REPEATS
        assert coverage >= 0.92
        assert coverage <= 0.98 or (families, rate) != (72, 0.5)


@pytest.mark.parametrize(("families", "rate"), [(8, 0.5), (24, 0.5), (24, 0.97)])
def test_equal_models_are_seldom_separated(families, rate):
    rng = Random(families)
    rows = [row for model in range(80) for row in model_runs(rng, model, families, rate, 0.3)]
    query = "SELECT avg(separated::INTEGER) FROM differences WHERE domain = 'all'"
    assert metrics_over(rows, "differences").execute(query).fetchone()[0] <= 0.08


def test_models_ten_points_apart_are_mostly_separated_by_72_families():
    rng = Random(0)
    rows = [row for model in range(40) for row in model_runs(rng, model, 72, 0.5 + model % 2 / 10, 0.05)]
    query = "SELECT avg((low > 0)::INTEGER) FROM differences WHERE domain = 'all' AND model % 2 > other % 2"
    assert metrics_over(rows, "differences").execute(query).fetchone()[0] >= 0.7
