"""Models that the pretend vllm serves."""

import json
import sys
from pathlib import Path

from support.commands import write_model


class Pretend:
    """A `vllm` that needs no GPU, four GPUs that do not exist, and what its servers did."""

    def __init__(self, folder):
        self._folder, self._events = folder, folder / "events.jsonl"
        self._events.touch()
        self.executable = folder / "vllm"
        tests = Path(__file__).parents[1]
        self.executable.write_text(
            f'#!/bin/sh\nPYTHONPATH="$PYTHONPATH:{tests}" exec "{sys.executable}" -m support.pretend_vllm "$@"\n'
        )
        self.executable.chmod(0o755)
        self.env = {
            "PRETEND_EVENTS": str(self._events),
            "RAY_OVERRIDE_RESOURCES": '{"GPU": 4}',
            "CUDA_VISIBLE_DEVICES": "0,1,2,3",
        }

    def weights(self, name, **behaviour):
        (folder := self._folder / name).mkdir(parents=True, exist_ok=True)
        (folder / "config.json").write_text(json.dumps(behaviour))
        return str(folder)

    def model(self, name, behaviour=None, concurrency=4, **vllm):
        """With a seed in params, each episode's requests carry one of its own."""
        usual = {
            "weights": self.weights(name, **behaviour or {}),
            "tool_parser": "hermes",
            "executable": str(self.executable),
        }
        write_model(name, concurrency=concurrency, params={"seed": 0}, vllm=usual | vllm)

    def events(self, kind, model=None):
        lines = self._events.read_text().split("\n")[:-1]
        return [e for e in map(json.loads, lines) if e["event"] == kind and model in (None, e["model"])]
