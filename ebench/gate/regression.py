"""Compares a model with a baseline on the tasks that both completed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ebench.errors import UserError, unknown
from ebench.metrics import open_runs

_DIFFERENCE = """
SELECT difference, low, high, d.families / s.families AS families_covered
FROM differences d JOIN scores s USING (model, suite, mode, domain)
WHERE model = $model AND other = $other AND suite = $suite AND mode = $mode AND domain = 'all'
"""


@dataclass
class Comparison:
    suite: str
    mode: str
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    families_covered: float = 0

    @property
    def problem(self) -> str | None:
        if self.high is None:
            return "no tasks in common"
        # Only a drop that chance cannot explain counts, or a gate in CI would fail at random.
        if self.high < 0:
            return "regression"
        # So a baseline that barely began would excuse any drop.
        return "too few tasks in common" if self.families_covered < 0.5 else None


def compared(
    run: str, model: str, baseline: str, baseline_model: str | None, groups: Iterable[tuple[str, str]]
) -> Iterator[Comparison]:
    """`groups` holds suites, each with a mode."""
    results = open_runs(run, baseline)
    new, old = results.runs[0], results.runs[-1]
    other = baseline_model or (next(iter(old.models)) if len(old.models) == 1 else model)
    if other not in old.models:
        raise UserError(f"{unknown('baseline model', other, old.models)} Name it with --baseline-model.")
    if new is old and other == model:
        raise UserError(
            "The baseline is this same run and model. Give another --baseline or --baseline-model."
        )
    for suite, mode in groups:
        names = {
            "model": new.models[model],
            "other": old.models[other],
            "suite": new.suites.get((suite, ""), suite),
        }
        row = next(iter(results.rows(_DIFFERENCE, **names, mode=mode)), {})
        yield Comparison(suite, mode, **row)
