"""The Ray actor around a worker.

This file travels to the nodes by value, so it runs even where ebench is missing or of another version, and can
say so. It must import nothing from ebench at its top.
"""

import hashlib
import socket
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

# They decide what tools return, which arguments they accept, and what is sent to a model.
_PACKAGES = ("duckdb", "openai", "pydantic")


def installed_code() -> dict[str, str]:
    spec = find_spec("ebench")
    code = {"ebench": _source_hash(Path(spec.origin).parent) if spec and spec.origin else "missing"}
    for package in _PACKAGES:
        try:
            code[package] = version(package)
        except PackageNotFoundError:
            code[package] = "missing"
    return code


def _source_hash(package: Path) -> str:
    """Leaves out bundled domains, since workers get those from the launcher."""
    digest = hashlib.sha256()
    for path in sorted(package.rglob("[!.]*.py")):
        if path.relative_to(package).parts[0] != "bundled":
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


class Host:
    async def describe(self) -> tuple[str, str, dict[str, str]]:
        """The node's id, its name for people, and the code on it."""
        import ray

        name = f"{socket.gethostname()} ({ray.util.get_node_ip_address()})"  # type: ignore[no-untyped-call]
        return ray.get_runtime_context().get_node_id(), name, installed_code()

    async def start(self) -> None:
        from ebench.sweep.worker import Worker

        self._worker = Worker()

    async def call(self, method: str, *arguments: Any) -> Any:
        return await getattr(self._worker, method)(*arguments)
