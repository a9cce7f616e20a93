"""Fills a world by a model: level by level, then the references that close cycles, then repair."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ebench.errors import Stopped, ToolError, UserError, unknown
from ebench.sweep.estimate import Range
from ebench.sweep.plan import Ground
from ebench.synth.assignment import assignment
from ebench.synth.edits import merge
from ebench.synth.fill_jobs import BATCH, Jobs, late_references, levels, parent_column, parents_for
from ebench.synth.filler import Filler
from ebench.synth.spending import step_cost
from ebench.synth.steps import ModelStep, Steps
from ebench.tasks.task import Task
from ebench.world import World
from ebench.world.domain import Domain
from ebench.world.filling import repair
from ebench.world.frozen import load_world, save_world
from ebench.world.invariants import broken
from ebench.world.replica import Replica

_ROWS, _MOST_ROWS = 40, 100_000


def row_counts(domain: Domain, given: Sequence[str], scale: float) -> dict[str, int]:
    """From `--rows 40` and `--rows loans=200`."""
    counts = {"": _ROWS}
    for option in given:
        if not (match := re.fullmatch(r"(?:(.+?)\s*=\s*)?([0-9]{1,9})", option.strip())):
            raise UserError(f'--rows takes a number or TABLE=NUMBER, not "{option}".')
        if match[1] and match[1] not in domain.schema.tables:
            raise unknown("table", match[1], domain.schema.tables)
        counts[match[1] or ""] = int(match[2])
    rows = {name: math.ceil(counts.get(name, counts[""]) * scale) for name in domain.schema.tables}
    if not 0 < sum(rows.values()) <= _MOST_ROWS:
        raise UserError(
            f"A model fills from 1 to {_MOST_ROWS:,} rows, and this asks for {sum(rows.values()):,}."
        )
    for table, name, ref in domain.schema.refs():
        if rows[table.name] and not ref.null and not rows[ref.table]:
            raise UserError(f"{table.name}.{name} needs rows in {ref.table}, which would have none.")
    return rows


class ModelFilling:
    def __init__(self, steps: Steps, domain: Domain, model: str, rows: dict[str, int]) -> None:
        self._steps, self._domain, self._model, self._rows = steps, domain, model, rows
        self._world = World(Replica(domain.schema, domain.product.now))
        self.clashes: Counter[str] = Counter()
        """By step: edits that were left out because they clashed with another episode's."""

    def costs(self) -> Iterator[Range]:
        """Without repairs, which cannot be foreseen."""
        domain, rows, replica = self._domain, self._rows, self._world.replica
        episodes = 0
        for table in domain.schema.order:
            count, column = rows[table.name], parent_column(table)
            parents = min(rows[table.refs[column].table], parents_for(table, column, count)) if column else 1
            episodes += parents * math.ceil(count / max(1, parents) / BATCH)
            episodes += math.ceil(count / BATCH) * bool(late_references(domain.schema, table))
        sample = assignment(domain, replica, "sample", "", "", ops=["insert"])
        step = ModelStep("sample", Filler, [self._model], Ground(domain, self._steps.out, replica), [sample])
        yield step_cost(self._steps.settings, step, episodes, (2, 5))

    def run(self, repairs: int) -> World:
        schema, filled = self._domain.schema, set[str]()
        for number, tables in enumerate(levels(schema), start=1):
            jobs = self._jobs(step := f"level-{number}")
            self._run(
                step, [job for table in tables for job in jobs.inserts(table, self._rows[table.name], filled)]
            )
            filled |= {table.name for table in tables}
        jobs = self._jobs("links")
        self._run("links", [job for table in schema.order for job in jobs.links(table)])
        for number in range(1, repairs + 1):
            if not self._still_broken():
                break
            self._run(f"repair-{number}", list(self._jobs(f"repair-{number}").repairs()))
        if problems := self._still_broken():
            raise Stopped(
                f"After {repairs} round(s) of repair, {'; '.join(problems)}. No world was saved. "
                "Raise --repairs to go on: nothing that is recorded will be bought twice."
            )
        return self._world

    def _still_broken(self) -> list[str]:
        # A domain's repairs may count on rows that its own filler would have made.
        with suppress(UserError, ToolError):
            repair(self._domain, self._world)
        return broken(self._world, self._domain.invariants)

    def _jobs(self, step: str) -> Jobs:
        """Freezes the rows so far, for the step's workers."""
        folder = self._steps.out / "worlds" / step
        save_world(self._world, folder, replace=True)
        self._ground = Ground(self._domain, folder, load_world(self._domain, folder))
        self._world = World(self._ground.replica)
        return Jobs(self._domain, self._ground.replica, self._steps.settings.seed)

    def _run(self, step: str, jobs: list[Task]) -> None:
        tries = self._steps.run(ModelStep(step, Filler, [self._model], self._ground, jobs))
        # Later steps build on this one's rows, so none may arrive afterwards.
        if len(tries) < len(jobs):
            raise Stopped("\n".join(self._steps.set_aside))
        for job in jobs:
            filler = Filler(self._domain, self._ground.replica, job)
            filler.replay(tries[job.id][0].turns)
            self.clashes[step] += merge(self._world, filler.edits, filler.rules)
