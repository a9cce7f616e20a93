"""One `vllm serve`, with all its processes: starting it, telling whether it lives, and ending it."""

import http.client
import os
import signal
import socket
import subprocess
import sys
import time
from collections import deque
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Literal

from ebench.serving.logs import latest_step
from ebench.serving.machine import executable_of, local_weights
from ebench.serving.settings import VllmSettings
from ebench.signals import sigterm_in_children

_LOG_LINES = 5000
_ANSWER_SECONDS = 5
_SILENT_SECONDS = 120
_EXIT_SECONDS = 10
# When vLLM's parent is killed, its engine lives on and keeps the GPU. So the server gets a process group, and in it
# a watcher that ends the group once our end of a pipe closes, which happens however this process dies.
_TIED_TO_STDIN = """
exec 3<&0 </dev/null
(trap '' TERM HUP; read -r _ <&3; kill -s TERM 0; sleep 3; kill -s KILL 0) >/dev/null 2>&1 &
exec "$@" 3<&-
"""


@dataclass
class Recipe:
    """All that a node needs from the launcher."""

    vllm: VllmSettings
    served_name: str
    chat_template: str | None


@dataclass
class Health:
    state: Literal["loading", "serving", "silent", "dead"]
    detail: str = ""
    """While loading, what it is doing. Once dead, the cause."""


class Server:
    def __init__(self, recipe: Recipe, host: str, key: str) -> None:
        self._host, self._key = host, key
        self._scratch = TemporaryDirectory(prefix="ebench-vllm-")
        self._reservation = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind((host, 0))
        self._port = self._reservation.getsockname()[1]
        # vLLM takes many seconds to bind. Linux lets us keep others off the port meanwhile, as we don't listen.
        if sys.platform != "linux":
            self._reservation.close()
        self._log: deque[str] = deque(maxlen=_LOG_LINES)
        self._answered_at: float | None = None
        self._deadline = time.monotonic() + recipe.vllm.start_timeout
        # A private Ray's actors have it blocked.
        with sigterm_in_children(blocked=False):
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _TIED_TO_STDIN, "vllm-watcher", *self._command(recipe)],
                env=_environment(recipe.vllm, key),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        self._reader = Thread(target=self._keep_log, daemon=True)
        self._reader.start()

    @property
    def url(self) -> str:
        return f"http://{f'[{self._host}]' if ':' in self._host else self._host}:{self._port}/v1"

    def health(self) -> Health:
        if (code := self._process.poll()) is not None:
            # When its engine dies, vLLM exits with status 0.
            return Health(
                "dead", f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
            )
        status, now = self._health_status(), time.monotonic()
        if status == 200:
            self._answered_at = now
            return Health("serving")
        if self._answered_at is None:
            if now > self._deadline:
                return Health("dead", "was not ready within its vllm.start_timeout")
            return Health("loading", latest_step(self._log.copy()))
        if status is None and now < self._answered_at + _SILENT_SECONDS:
            return Health("silent")
        return Health("dead", f"failed its health check ({f'HTTP {status}' if status else 'no answer'})")

    def stop(self) -> str:
        """Returns its log."""
        # A signal to the parent alone lets vLLM end its own children, and free their shared memory.
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        # The pipe ends when the last process has, and only then are the GPUs free.
        self._reader.join(_EXIT_SECONDS)
        self._process.poll()
        self._reservation.close()
        self._scratch.cleanup()
        return "\n".join(self._log.copy())

    def _command(self, recipe: Recipe) -> list[str]:
        vllm, template = recipe.vllm, None
        if recipe.chat_template:
            template = Path(self._scratch.name, "chat_template.jinja")
            template.write_text(recipe.chat_template, "utf-8")
        flags = vllm.flags(
            host=self._host,
            port=self._port,
            served_model_name=recipe.served_name,
            chat_template=template,
            middleware="ebench_gate.KeyGate",
        )
        return [str(executable_of(vllm)), "serve", str(local_weights(vllm) or vllm.weights), *flags]

    def _keep_log(self) -> None:
        assert self._process.stdout
        for line in self._process.stdout:
            if line := line.rstrip():
                self._log.append(line.replace(self._key, "[key]")[:4000])

    def _health_status(self) -> int | None:
        """None if it is too slow to say, and 0 if nothing listens."""
        with closing(http.client.HTTPConnection(self._host, self._port, timeout=_ANSWER_SECONDS)) as line:
            try:
                line.request("GET", "/health", headers={"Authorization": f"Bearer {self._key}"})
                return line.getresponse().status
            except ConnectionRefusedError:
                return 0
            except (OSError, http.client.HTTPException):
                return None


def _environment(vllm: VllmSettings, key: str) -> dict[str, str]:
    # Providers' keys are not for vLLM, and the thread count is the one that Ray gives its own workers.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.endswith("_API_KEY") and name not in ("OMP_NUM_THREADS", "PYTHONPATH")
    }
    quiet = {
        "VLLM_NO_USAGE_STATS": "1",
        "DO_NOT_TRACK": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        # A replica's processes share one node, so their own sockets stay on loopback.
        "VLLM_HOST_IP": "127.0.0.1",
        "GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0",
        "PYTHONUNBUFFERED": "1",
    }
    env = inherited | quiet | vllm.env
    executable = executable_of(vllm)
    assert executable
    return env | {
        # On the command line, other users of the node could read it.
        "VLLM_API_KEY": key,
        # vLLM compiles kernels with tools from its own environment.
        "PATH": os.pathsep.join([str(executable.parent), *os.get_exec_path(env)]),
        "PYTHONPATH": os.pathsep.join(
            filter(None, [str(Path(__file__).parent / "gate"), env.get("PYTHONPATH")])
        ),
    }
