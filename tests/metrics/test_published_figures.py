"""Figures from the E-Bench paper (arXiv 2607.23722) and tau-bench's GPT-4o airline runs."""

import pytest
from support.runs import costing, task, write_run

from ebench.metrics import open_runs, summary_of

# Avg@3 in percent and USD per task, in base mode and then in code mode.
PAPER = {
    "Kimi-K3": (73.79, 0.634, 77.6, 0.191),
    "GPT-5.5": (72.03, 1.786, 77.2, 0.481),
    "Opus-4.8": (68.78, 3.398, 81.1, 0.833),
    "Grok-4.5": (66.10, 0.504, 69.2, 0.137),
    "GLM-5.2": (52.32, 0.258, 61.0, 0.145),
    "Qwen-3.7-Max": (50.88, 0.243, 61.9, 0.138),
    "Hy3": (50.15, 0.053, 64.4, 0.029),
    "Seed-2.1-Pro": (47.94, 0.452, 53.0, 0.138),
    "Gemini-3.5-Flash": (42.62, 0.452, 59.1, 0.189),
    "MiniMax-M3": (41.07, 0.063, 46.9, 0.041),
    "DeepSeek-V4-Pro": (34.47, 0.028, 47.7, 0.024),
}


@pytest.mark.parametrize(
    ("column", "front"),
    [
        (0, {"DeepSeek-V4-Pro", "Hy3", "Qwen-3.7-Max", "GLM-5.2", "Grok-4.5", "Kimi-K3"}),
        (2, {"DeepSeek-V4-Pro", "Hy3", "Grok-4.5", "Kimi-K3", "Opus-4.8"}),
    ],
)
def test_the_papers_fronts(tmp_path, column, front):
    tasks = [task(n, f"family-{n % 10}") for n in range(100)]
    results = [
        (model, one, [n + 100 * trial < round(3 * figures[column]) for trial in range(3)])
        for model, figures in PAPER.items()
        for n, one in enumerate(tasks)
    ]
    prices = {model: costing(figures[column + 1]) for model, figures in PAPER.items()}
    groups = summary_of(open_runs(write_run(tmp_path, results, prices)))["groups"]
    assert {group["model"] for group in groups if group["on_front"]} == front


def test_tau_benchs_pass_rates(tmp_path):
    passes = [count for count, tasks in enumerate([14, 12, 10, 4, 10]) for _ in range(tasks)]
    results = [("gpt-4o", task(n), [trial < count for trial in range(4)]) for n, count in enumerate(passes)]
    group = summary_of(open_runs(write_run(tmp_path, results)))["groups"][0]
    assert group["pass_hat"] == pytest.approx({"1": 0.420, "2": 0.273, "3": 0.220, "4": 0.200}, abs=5e-4)
    assert group["pass_at"] == pytest.approx({"1": 0.420, "2": 0.567, "3": 0.660, "4": 0.720}, abs=5e-4)
