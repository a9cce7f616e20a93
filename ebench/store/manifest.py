"""`run.json`: what a run planned, and everything that must stay the same for it to be resumed."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, Self
from uuid import uuid4

import orjson
from pydantic import BaseModel, Field

from ebench.store.tables import EpisodeKey
from ebench.world.domain import Domain
from ebench.world.replica import Replica


class ModelRecord(BaseModel):
    fingerprint: dict[str, Any]
    settings: dict[str, Any]
    """As of its latest launch. A key appears only as the name of its variable."""


class DomainRecord(BaseModel):
    world: str
    tools: str
    """A hash of the tools' schemas and the product's instructions."""
    version: int

    @classmethod
    def of(cls, domain: Domain, replica: Replica) -> Self:
        shown = [domain.product.instructions, [tool.spec for tool in domain.tools.values()]]
        tools = hashlib.sha256(orjson.dumps(shown, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]
        return cls(world=replica.hash, tools=tools, version=domain.product.version)


class Cell(BaseModel):
    model: str
    domain: str
    suite: str
    mode: str
    trials: dict[str, int]
    """By task id."""
    user: str = ""

    @property
    def key(self) -> tuple[str, str, str, str, str]:
        return self.model, self.domain, self.suite, self.mode, self.user

    def episodes(self) -> Iterator[EpisodeKey]:
        for task, count in self.trials.items():
            for trial in range(count):
                yield EpisodeKey(self.model, self.domain, self.suite, self.mode, task, trial, self.user)


class Manifest(BaseModel):
    format: Literal[1] = 1
    id: str = Field(default_factory=lambda: uuid4().hex[:12])
    name: str
    settings: dict[str, Any]
    """The latest launch's, models aside."""
    models: dict[str, ModelRecord]
    domains: dict[str, DomainRecord]
    packages: dict[str, str]
    plan: list[Cell]
    cast: dict[str, ModelRecord] = {}
    """The models that play the user or the judge."""
    judge: str | None = None
    judged_from: str | None = None
    """The id of the run whose conversations `ebench judge` copied here."""
    copied_usd: float = 0
    """What those conversations had cost. The judging's budget leaves it out."""
    preflight_usd: float = 0
    """Spent on trying endpoints. It belongs to no episode, but counts toward the budget."""

    def planned_by_model(self) -> Counter[str]:
        planned: Counter[str] = Counter()
        for cell in self.plan:
            planned[cell.model] += sum(cell.trials.values())
        return planned

    def fingerprint(self) -> dict[str, Any]:
        """The values that affect outputs, named as a user would set them."""
        return {
            "max_turns": self.settings["max_turns"],
            "seed": self.settings["seed"],
            "model": {name: model.fingerprint for name, model in (self.cast | self.models).items()},
            "domain": {name: domain.model_dump() for name, domain in self.domains.items()},
        }

    def conflicts(self, later: "Manifest", *, unstarted: frozenset[str] = frozenset()) -> list[str]:
        """Each as "setting=old, not new". A model that has not said anything yet is free to change."""
        old, new = self.fingerprint(), later.fingerprint()
        for axis, free in (("model", unstarted), ("domain", frozenset())):
            shared = (old[axis].keys() & new[axis].keys()) - free
            old[axis], new[axis] = ({name: side[axis][name] for name in shared} for side in (old, new))
        if self.judge and later.judge and self.judge not in unstarted:
            old["judge"], new["judge"] = self.judge, later.judge
        return list(_differences("", old, new))

    def extended_by(self, later: "Manifest") -> "Manifest":
        cells = {cell.key: cell for cell in self.plan}
        for cell in later.plan:
            before = cells[cell.key].trials if cell.key in cells else {}
            trials = before | {task: max(count, before.get(task, 0)) for task, count in cell.trials.items()}
            cells[cell.key] = cell.model_copy(update={"trials": trials})
        union = {
            "id": self.id,
            "preflight_usd": self.preflight_usd,
            "models": self.models | later.models,
            "judged_from": self.judged_from,
            "copied_usd": self.copied_usd,
            "cast": self.cast | later.cast,
            "judge": later.judge or self.judge,
            "domains": self.domains | later.domains,
            "plan": list(cells.values()),
        }
        return later.model_copy(update=union)


def _differences(path: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in sorted(old.keys() | new.keys()):
            yield from _differences(f"{path}.{name}".lstrip("."), old.get(name), new.get(name))
    elif old != new:
        yield f"{path}={json.dumps(old):.80}, not {json.dumps(new):.80}"
