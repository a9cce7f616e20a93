"""`serving.json`: what each self-hosted model's servers did, summed over a run's launches."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from ebench.errors import UserError, field_problems

FILE = "serving.json"


class ServingRecord(BaseModel):
    weights_id: str | None = None
    gpu_types: list[str] = []
    starts: int = 0
    deaths: int = 0
    loading_gpu_seconds: float = 0
    busy_gpu_seconds: float = 0
    """With a request in flight. Episodes pay for this alone."""
    idle_gpu_seconds: float = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0

    @property
    def output_tokens_per_gpu_second(self) -> float | None:
        return self.output_tokens / self.busy_gpu_seconds if self.busy_gpu_seconds else None

    def __str__(self) -> str:
        times = self.busy_gpu_seconds, self.idle_gpu_seconds, self.loading_gpu_seconds
        parts = ["GPU time {} busy, {} idle, {} loading".format(*map(_duration, times))]
        if self.input_tokens:
            parts.append(f"{self.output_tokens_per_gpu_second:,.1f} output tokens per busy GPU-second")
            parts.append(f"{self.cached_tokens / self.input_tokens:.0%} of prompt tokens from its cache")
        if self.deaths:
            parts.append(f"{self.deaths} server(s) died")
        return "; ".join(parts)


class Serving(BaseModel):
    format: Literal[1] = 1
    models: dict[str, ServingRecord] = {}

    @classmethod
    def of(cls, run: Path) -> Self:
        """Empty if the run has served nothing."""
        if not (path := run / FILE).is_file():
            return cls()
        try:
            return cls.model_validate_json(path.read_text("utf-8-sig"))
        except ValidationError as error:
            raise UserError(f"{path} cannot be read: {field_problems(error)}.") from None

    def lines(self) -> Iterator[str]:
        for name, record in self.models.items():
            if record.starts:
                yield f"{name} on {' and '.join(record.gpu_types)}: {record}."


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
