"""`ebench gate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ebench.errors import unknown


def gate(
    run: Annotated[str, typer.Argument(help="A run of +sweep=ladder.", show_default=False)],
    model: Annotated[str, typer.Option(help="As the results call it.", show_default=False)],
    require: Annotated[Literal["read", "propose", "write"], typer.Option(case_sensitive=False)] = "write",
    baseline: Annotated[
        str | None, typer.Option(help="Also fail on a real regression from this run.")
    ] = None,
    baseline_model: Annotated[
        str | None, typer.Option(help="By default its only model, or the one of the same name.")
    ] = None,
    config: Annotated[Path | None, typer.Option(help="Thresholds, in place of conf/gate.yaml.")] = None,
) -> None:
    """Print the highest rung of write access that a model has earned. Exit with 1 unless it is the one required."""
    from ebench.gate.ladder import RUNGS, Ladder
    from ebench.gate.regression import compared
    from ebench.gate.rules import load_rules
    from ebench.metrics import open_runs
    from ebench.report.gate import print_comparisons, print_ladder

    rules, results = load_rules(config), open_runs(run)
    if model not in results.runs[0].models:
        raise unknown("model", model, results.runs[0].models)
    ladder = Ladder(results, rules, model)
    needed = list(RUNGS)[: list(RUNGS).index(require) + 1]
    groups = dict.fromkeys((item.suite, RUNGS[item.rung]) for item in ladder.evidence if item.rung in needed)
    comparisons = list(compared(run, model, baseline, baseline_model, groups)) if baseline else []
    print_ladder(results.runs[0].labels[model], ladder)
    print_comparisons(comparisons)
    problems = [f"{item.suite} in {item.mode} mode: {item.problem}" for item in comparisons if item.problem]
    if require not in ladder.earned:
        problems.insert(0, f"{require} is required")
    print(f"FAIL: {'; '.join(problems)}." if problems else f"PASS: {require} is earned.")
    raise typer.Exit(int(bool(problems)))
