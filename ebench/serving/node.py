"""What runs on the nodes that have GPUs. Import it only once Ray has started."""

import os

import ray

from ebench.serving.machine import weights_id, what_is_missing
from ebench.serving.server import Health, Recipe, Server
from ebench.serving.settings import VllmSettings


def inspect(
    wanted: dict[str, VllmSettings], environment: dict[str, str]
) -> dict[str, tuple[str | None, str | None]]:
    """For each model, what this node lacks to serve it, and the id of the weights that it has."""
    os.environ.update(environment)
    found = {}
    for name, vllm in wanted.items():
        try:
            found[name] = what_is_missing(vllm), weights_id(vllm)
        except OSError as error:
            found[name] = f"cannot read {error.filename}: {error.strerror}.", None
    return found


class GpuHolder:
    """A Ray actor that holds one replica's GPUs, also while its server is started again."""

    def __init__(self, environment: dict[str, str]) -> None:
        os.environ.update(environment)
        self._server: Server | None = None

    def place(self) -> tuple[str, str]:
        """Its node's id, and its type of GPU."""
        context = ray.get_runtime_context()
        gpu_type = context.get_node_labels().get("ray.io/accelerator-type") or "an unknown GPU"
        return context.get_node_id(), str(gpu_type) if ray.get_gpu_ids() else "CPU"

    def inspect(self, vllm: VllmSettings) -> tuple[str | None, str | None]:
        return inspect({"": vllm}, {})[""]

    def start(self, recipe: Recipe, key: str) -> str:
        """Returns its URL. A local Ray's address is loopback."""
        host = ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
        self._server = Server(recipe, host, key)
        return self._server.url

    def health(self) -> Health:
        assert self._server
        return self._server.health()

    def stop(self) -> str:
        server, self._server = self._server, None
        return server.stop() if server else ""
