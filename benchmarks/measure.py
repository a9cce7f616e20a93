"""Runs a command, and counts the CPU and memory of every process that it starts."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
EBENCH = [sys.executable, "-c", "from ebench.commands import main; main()"]
sys.path.append(str(ROOT / "tests"))  # The benchmarks use the tests' scripted server.


@dataclass
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float


def measured(command: Sequence[object], *, memory: bool = False, cores: int | None = None) -> Cost:
    """Ray's workers are not waited for by their parents, so the processes are sampled while they live."""
    cpu: dict[int, float] = {}
    peak, began = 0.0, time.monotonic()
    with tempfile.TemporaryFile("w+") as output:
        root = psutil.Popen([str(word) for word in command], stdout=output, stderr=subprocess.STDOUT)
        if cores:
            root.cpu_affinity(root.cpu_affinity()[:cores])
        for sample in count():
            if root.poll() is not None:
                break
            # Reading memory is slow, so it is done about once a second.
            held, weigh = 0.0, memory and sample % 20 == 0
            with suppress(psutil.Error):
                for process in [root, *root.children(recursive=True)]:
                    with suppress(psutil.Error):
                        cpu[process.pid] = sum(process.cpu_times()[:2])
                        held += process.memory_full_info().pss / 1e6 if weigh else 0
            peak = max(peak, held)
            time.sleep(0.05)
        if root.returncode:
            output.seek(0)
            raise RuntimeError(f"{command} failed:\n{output.read()[-2000:]}")
    return Cost(sum(cpu.values()), time.monotonic() - began, peak)


def fresh_set(folder: Path, domain: str, seed: int, per_family: int, scale: int = 1) -> Path:
    """Returns its `core` task file."""
    where = ["--seed", seed, "--data", folder]
    measured([*EBENCH, "fill", domain, "--scale", scale, *where])
    measured([*EBENCH, "tasks", "build", domain, "--suite", "core", "--per-family", per_family, *where])
    return folder / "tasks" / domain / "core.jsonl"


def endpoint(url: str, concurrency: int) -> list[str]:
    settings = {"base_url": url, "id": "scripted", "concurrency": concurrency}
    return ["model=endpoint", *(f"model.endpoint.{name}={value}" for name, value in settings.items())]
