"""A model's `vllm` section, and the command line that follows from it."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, field_validator, model_validator

from ebench.strict import StrictSettings

# With a leading dash, vLLM would read it as a flag.
Word = Annotated[str, Field(pattern=r"^[^-\s]")]

_REFUSED_ARGS = {
    "model": "use vllm.weights",
    "revision": "use vllm.revision",
    "chat-template": "use vllm.chat_template",
    "tool-call-parser": "use vllm.tool_parser",
    "reasoning-parser": "use vllm.reasoning_parser",
    "tensor-parallel-size": "it follows from vllm.gpus",
    "served-model-name": "use the model's id",
    "config": "put the file's entries under args, so that the run records them",
    "nnodes": "a replica runs on one node",
    **dict.fromkeys(
        ["host", "port", "uds", "api-key", "middleware", "enable-auto-tool-choice"], "ebench sets it"
    ),
}
_OTHER_PARALLELISM = ("pipeline-parallel-size", "data-parallel-size")
# Any other argument is taken to affect the replies.
_CAPACITY_ARGS = (
    r"gpu-memory-utilization|kv-cache-memory-bytes|max-num-(seqs|batched-tokens)|cpu-offload-gb|enforce-eager"
    r"|enable-(prefix-caching|chunked-prefill|expert-parallel)|(pipeline|data)-parallel-size|download-dir"
    r"|disable-custom-all-reduce|distributed-executor-backend|api-server-count|(.*-)?log-.*"
)


class VllmSettings(StrictSettings):
    weights: Word
    """A Hugging Face id, or a folder on the nodes that have GPUs."""
    revision: Word | None = None
    gpus: NonNegativeInt = 1
    """Of each replica. 0 is for a CPU build."""
    replicas: Annotated[int, Field(gt=0, le=1000)] = 1
    tool_parser: Word
    reasoning_parser: Word | None = None
    chat_template: Path | None = None
    """A file on the launcher's machine."""
    args: dict[str, Any] = {}
    env: dict[str, str] = {}
    executable: Word = "vllm"
    usd_per_gpu_hour: NonNegativeFloat | None = None
    start_timeout: PositiveFloat = 3600
    """Seconds, a download included."""
    wait_for_node: NonNegativeFloat = 0
    """Seconds to wait for a node with enough GPUs to join, on a cluster that grows."""

    @property
    def billed_gpus(self) -> int:
        """A server with no GPU is timed and priced as one."""
        return max(self.gpus, 1)

    @property
    def hardware(self) -> str:
        return f"{self.gpus} GPU(s)" if self.gpus else "CPU"

    def cost_of(self, gpu_seconds: float) -> float | None:
        return None if self.usd_per_gpu_hour is None else gpu_seconds / 3600 * self.usd_per_gpu_hour

    def template_text(self) -> str | None:
        return self.chat_template.expanduser().read_text("utf-8-sig") if self.chat_template else None

    def fingerprint(self) -> dict[str, Any]:
        """What the weights hold is known only where they are loaded, so `serving.json` has that."""
        template = self.template_text()
        return self.model_dump(include={"weights", "revision", "tool_parser", "reasoning_parser"}) | {
            "chat_template": template and hashlib.sha256(template.encode()).hexdigest()[:16],
            "args": {
                name: value for name, value in self.args.items() if not re.fullmatch(_CAPACITY_ARGS, name)
            },
        }

    def flags(self, **more: Any) -> Iterator[str]:
        """For `vllm serve`."""
        defaults = {
            "enable-prompt-tokens-details": True,
            "disable-uvicorn-access-log": True,
            # Inside a Ray actor, vLLM might otherwise ask Ray for GPUs of its own.
            "distributed-executor-backend": "mp" if self.gpus > 1 else None,
        }
        own = {
            "revision": self.revision,
            "tensor-parallel-size": self.gpus // self._other_parallelism or None,
            "enable-auto-tool-choice": True,
            "tool-call-parser": self.tool_parser,
            "reasoning-parser": self.reasoning_parser,
        }
        for name, value in (defaults | self.args | own | _dashed(more)).items():
            if isinstance(value, bool):
                yield f"--{name}" if value else f"--no-{name}"
            elif isinstance(value, list):
                yield from (f"--{name}", *map(_text, value))
            elif value is not None:
                yield f"--{name}={_text(value)}"

    @property
    def _other_parallelism(self) -> int:
        pipeline, data = (int(self.args.get(name, 1)) for name in _OTHER_PARALLELISM)
        return pipeline * data

    @field_validator("args", mode="before")
    @classmethod
    def _are_flags(cls, args: Any) -> dict[str, Any]:
        if not isinstance(args, dict):
            raise ValueError("write vLLM's flags as names and values, as in {max-model-len: 32768}")
        # A null takes back what the model's file sets.
        flags = {name: value for name, value in _dashed(args).items() if value is not None}
        for name, value in flags.items():
            if name in _REFUSED_ARGS:
                raise ValueError(f'"{name}" cannot be set here: {_REFUSED_ARGS[name]}')
            if not re.fullmatch(r"[a-z][\w.-]{2,}", name):
                raise ValueError(f'"{name}" is not the long name of a flag, such as max-model-len')
            if name in _OTHER_PARALLELISM and not (isinstance(value, int) and value > 0):
                raise ValueError(f'"{name}" must be a whole number above 0')
        return flags

    @model_validator(mode="after")
    def _gpus_divide(self) -> Self:
        if self.gpus % self._other_parallelism:
            raise ValueError(f"gpus must be a multiple of {' times '.join(_OTHER_PARALLELISM)}")
        return self


def _dashed(flags: dict[Any, Any]) -> dict[str, Any]:
    """vLLM takes either spelling up to the first dot. After it come the keys of a JSON value."""
    split = ((str(name).lstrip("-").partition("."), value) for name, value in flags.items())
    return {head.replace("_", "-") + dot + keys: value for (head, dot, keys), value in split}


def _text(value: Any) -> str:
    return json.dumps(value) if isinstance(value, dict) else str(value)
