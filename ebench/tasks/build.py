"""Draws from a family until it has given enough proven tasks."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import cycle, islice
from random import Random

from ebench.errors import UserError
from ebench.tasks.conversation import Conversational
from ebench.tasks.conversation_proof import ConversationProof
from ebench.tasks.family import AnyFamily, Disproved, Family, Params, Unfit
from ebench.tasks.proof import Proof
from ebench.tasks.task import Task
from ebench.tasks.wording import render
from ebench.world import World
from ebench.world.domain import Domain
from ebench.world.replica import Replica, quoted

_DRAWS_PER_TASK = 200


@dataclass
class Yield:
    tasks: list[Task] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    """How many draws were unfit, by reason."""


def proof_of(
    domain: Domain, replica: Replica, family: AnyFamily, user: str | int, params: Params, *, clean: bool
) -> Proof | ConversationProof:
    if isinstance(family, Conversational):
        return ConversationProof(domain, replica, family, user, params)
    assert isinstance(family, Family)
    return Proof(domain, replica, family, user, params, clean=clean)


def build_family(domain: Domain, replica: Replica, family: AnyFamily, seed: int, count: int) -> Yield:
    if len(family.wordings) < 3 or len(family.near_misses) < 2:
        raise UserError(f"The family {family.name} needs three wordings and two near misses, or more.")
    rng = Random(f"{domain.name}/{family.name}/{seed}")
    people = domain.schema.tables[domain.product.users]
    users = sorted(
        set(World(replica).column(family.users or f'SELECT {quoted(people.key)} FROM "{people.name}"'))
    )
    rng.shuffle(users)
    built, unfit = Yield(), dict[object, str]()
    for user in islice(cycle(users), count * _DRAWS_PER_TASK):
        number = sum(not task.clean for task in built.tasks) + 1
        wording = family.wordings[(number + seed) % len(family.wordings)]
        draw = None
        try:
            params = family.sample(World(replica, user), rng)
            # A family with few possible draws repeats them, and a proof costs far more than a draw.
            if (draw := (user, wording, repr(params))) in unfit:
                raise Unfit(unfit[draw])
            if any(task.request == render(wording, params) and not task.requests for task in built.tasks):
                raise Unfit("another task has the same request")
            task_id = f"{domain.name}-{family.name}-{number}"
            drawn = [
                proof_of(domain, replica, family, user, params, clean=clean).task(task_id, wording)
                for clean in ((False, True) if family.mess else (False,))
            ]
            if len({(str(task.setup), str(task.faults)) for task in drawn}) < len(drawn):
                raise Unfit("the clean twin is no different")
            if any(other.expected == drawn[0].expected for other in built.tasks):
                raise Unfit("another task has the same change")
        except Disproved as fault:
            raise UserError(f"The family {family.name} is faulty for {user} and {params}: {fault}") from None
        except Unfit as reason:
            unfit[draw] = str(reason)
            built.dropped[re.sub(r"\d{3,}", "#", str(reason))] += 1
            continue
        built.tasks += drawn
        if number == count:
            break
    return built
