"""The five steps from a world to validated tasks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ebench.episode.toolbox import Toolbox
from ebench.grading import change_hash
from ebench.sweep.estimate import Range
from ebench.sweep.plan import Ground
from ebench.synth.generating import CAPABILITIES, Generating, Validating, generator_assignments
from ebench.synth.rewriting import Rewriting, rewriter_assignment
from ebench.synth.spending import step_cost
from ebench.synth.steps import ModelStep, Steps, Try
from ebench.tasks.check import task_problems
from ebench.tasks.proof import unwritten_prose
from ebench.tasks.task import Task

VALIDATORS, MUST_REPRODUCE = 3, 2
Kind = TypeVar("Kind", bound=Toolbox)


@dataclass(frozen=True, kw_only=True)
class SynthesisOptions:
    generator: str
    validators: Sequence[str]
    weak: str | None
    candidates: int
    per_capability: int
    max_calls: int
    suite: str
    seed: int


class Synthesis:
    def __init__(self, steps: Steps, ground: Ground, options: SynthesisOptions) -> None:
        self._steps, self._ground, self._options = steps, ground, options
        self.dropped: dict[str, Counter[str]] = {
            step: Counter() for step in ("generate", "rewrite", "validate", "weak", "balance")
        }
        first = generator_assignments(
            ground.domain, ground.replica, options.candidates, options.seed, options.max_calls
        )
        self._generate = ModelStep("generate", Generating, [options.generator], ground, first)

    def costs(self) -> Iterator[Range]:
        """As if no candidate were dropped."""
        settings, options, first = self._steps.settings, self._options, self._generate
        yield step_cost(settings, first, options.candidates, (5, 12))
        yield step_cost(settings, replace(first, toolbox=Rewriting), options.candidates, (2, 3))
        validate = replace(first, toolbox=Validating, models=options.validators)
        yield step_cost(settings, validate, options.candidates, (3, 8))
        if options.weak:
            weak = replace(first, toolbox=Toolbox, models=[options.weak])
            yield step_cost(settings, weak, options.candidates, (4, 15))

    def run(self) -> list[Task]:
        tasks = self._too_hard_for_weak(list(self._validated(list(self._rewritten(list(self._generated()))))))
        kept = balanced(tasks, self._options.per_capability)
        self.dropped["balance"].update(["its capabilities are covered"] * (len(tasks) - len(kept)))
        return kept

    def account(self, kept: Sequence[Task]) -> dict[str, Any]:
        models, options = self._steps.settings.model, self._options
        return {
            "format": 1,
            "world": self._ground.replica.hash,
            **vars(options),
            "model_ids": {name: model.id for name, model in models.items()},
            "dropped": self.dropped,
            "kept": len(kept),
            "kept_by_capability": {
                name: sum(name in task.capabilities for task in kept) for name in CAPABILITIES
            },
        }

    def _generated(self) -> Iterator[tuple[Task, Task]]:
        """Each candidate, with its intent for a request, and the assignment that rewrites it."""
        domain, replica, options = self._ground.domain, self._ground.replica, self._options
        changes = set()
        for job, (attempt,) in self._tries(self._generate):
            made = self._replayed(Generating, job, attempt)
            change, reference = made.stage.change(), made.reference()
            if made.intent is None:
                self.dropped["generate"][str(made.drop_reason())] += 1
                continue
            open_fields = sorted(unwritten_prose(domain, change))
            if (identity := change_hash(domain.schema, change, open_fields)) in changes:
                self.dropped["generate"]["same change as another"] += 1
                continue
            changes.add(identity)
            writes = {
                call["name"] for turn in reference for call in turn if domain.tools[call["name"]].writes
            }
            candidate = Task(
                id=f"{domain.name}-{options.suite}-{job.id.removeprefix('candidate-')}",
                domain=domain.name,
                suite=options.suite,
                # Intervals take a family's tasks to be alike, and those that write alike are.
                family=f"synth_{'_and_'.join(sorted(writes))}",
                world=replica.hash,
                user=job.user,
                now=job.now,
                request=made.intent.text,
                capabilities=made.intent.capabilities,
                expected=change,
                reference=reference,
                open_fields=open_fields,
                made_by={"generator": [attempt.model]},
            )
            yield candidate, rewriter_assignment(domain, replica, job, made.intent, change)

    def _rewritten(self, pairs: Sequence[tuple[Task, Task]]) -> Iterator[Task]:
        candidates, requests = {job.id: candidate for candidate, job in pairs}, set()
        step = replace(self._generate, name="rewrite", toolbox=Rewriting, tasks=[job for _, job in pairs])
        for job, (attempt,) in self._tries(step):
            made = self._replayed(Rewriting, job, attempt)
            task = candidates[job.id].model_copy(update={"request": made.request})
            if made.request is None:
                self.dropped["rewrite"]["leak" if made.leaked else "no usable intent"] += 1
            elif made.request in requests:
                self.dropped["rewrite"]["same request as another"] += 1
            elif any(task_problems(self._ground.domain, self._ground.replica, {}, [task])):
                self.dropped["rewrite"]["fails ebench check"] += 1
            else:
                requests.add(made.request)
                yield task

    def _validated(self, tasks: Sequence[Task]) -> Iterator[Task]:
        for task, tries in self._tries(
            ModelStep("validate", Validating, self._options.validators, self._ground, tasks)
        ):
            agreed = [attempt.model for attempt in tries if attempt.passed]
            if len(agreed) < MUST_REPRODUCE:
                self.dropped["validate"][f"reproduced by {len(agreed)} of {len(tries)}"] += 1
            else:
                others = [attempt.model for attempt in tries if not attempt.passed]
                yield _credited(task, reproduced_by=agreed, not_reproduced_by=others)

    def _too_hard_for_weak(self, tasks: list[Task]) -> list[Task]:
        if self._options.weak is None:
            return tasks
        hard = []
        for task, (attempt,) in self._tries(
            ModelStep("weak", Toolbox, [self._options.weak], self._ground, tasks)
        ):
            if attempt.passed:
                self.dropped["weak"]["solved by the weak model"] += 1
            else:
                hard.append(_credited(task, not_solved_by=[attempt.model]))
        return hard

    def _tries(self, step: ModelStep) -> list[tuple[Task, list[Try]]]:
        tries = self._steps.run(step)
        self.dropped[step.name].update(["set aside, not judged"] * (len(step.tasks) - len(tries)))
        return [(task, tries[task.id]) for task in step.tasks if task.id in tries]

    def _replayed(self, kind: type[Kind], job: Task, attempt: Try) -> Kind:
        toolbox = kind(self._ground.domain, self._ground.replica, job)
        toolbox.replay(attempt.turns)
        return toolbox


def balanced(tasks: Sequence[Task], per_capability: int) -> list[Task]:
    """Takes a task for the least covered capability, until each has its share or has no task left."""
    left, covered = {task.id: task for task in tasks}, Counter[str]()
    while wanted := [
        name
        for name in CAPABILITIES
        if covered[name] < per_capability and any(name in task.capabilities for task in left.values())
    ]:
        rarest = min(wanted, key=lambda name: covered[name])
        fitting = (task for task in left.values() if rarest in task.capabilities)
        chosen = min(fitting, key=lambda task: max(covered[name] for name in task.capabilities))
        covered.update(left.pop(chosen.id).capabilities)
    return [task for task in tasks if task.id not in left]


def _credited(task: Task, **models: list[str]) -> Task:
    return task.model_copy(update={"made_by": task.made_by | models})
