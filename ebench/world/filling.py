"""Makes a world from a seed: parents before children, then a second pass, then repair."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING

from ebench.blame import blamed_on
from ebench.errors import UserError, unknown
from ebench.folders import definitions
from ebench.world.domain import Domain
from ebench.world.invariants import broken
from ebench.world.replica import Replica
from ebench.world.view import World

if TYPE_CHECKING:
    from faker import Faker

_REPAIR_ROUNDS = 5


@dataclass
class Filling:
    """What one step of a filler works with. Each step has a random stream of its own."""

    world: World
    rng: Random
    scale: float

    def count(self, at_scale_one: int) -> int:
        return max(1, round(at_scale_one * self.scale))

    @cached_property
    def fake(self) -> "Faker":
        from faker import Faker

        fake = Faker("en_US")
        fake.seed_instance(self.rng.getrandbits(64))
        return fake


@dataclass(frozen=True)
class FillerStep:
    table: str
    second_pass: bool
    run: Callable[[Filling], None]


def fills(table: str, *, second_pass: bool = False) -> Callable[[Callable[[Filling], None]], FillerStep]:
    """Marks a filler step. It runs once the table's parents are filled, or with `second_pass` once all are."""
    return lambda run: FillerStep(table, second_pass, run)


def fill(domain: Domain, seed: int, scale: float = 1) -> World:
    world = World(Replica(domain.schema, domain.product.now))
    for step in _in_graph_order(domain):
        step.run(Filling(world, Random(f"{domain.name}/{seed}/{step.run.__name__}"), scale))
    repair(domain, world)
    return world


def repair(domain: Domain, world: World) -> None:
    # One repair can break another invariant, so go round until none is needed.
    for _ in range(_REPAIR_ROUNDS):
        repaired = False
        for invariant in domain.invariants:
            if invariant.repair is not None:
                for row in invariant.places_broken(world, ordered=True):
                    invariant.repair(world, row)
                    repaired = True
        if not repaired:
            break
    if problems := broken(world, domain.invariants):
        raise UserError(f"The filled {domain.name} world is not valid: {'; '.join(problems)}.")


def _in_graph_order(domain: Domain) -> Sequence[FillerStep]:
    steps = [value for value in definitions(domain.folder, "filler") if isinstance(value, FillerStep)]
    if not steps:
        raise UserError(
            f"{domain.folder} has no filler.py with @fills steps. For your own tables, use `ebench import-world`."
        )
    position = {table.name: index for index, table in enumerate(domain.schema.order)}
    for step in steps:
        if step.table not in position:
            with blamed_on(step.run):
                raise LookupError(unknown("table", step.table, position))
    return sorted(steps, key=lambda step: (step.second_pass, position[step.table]))
