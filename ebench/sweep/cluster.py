"""Joins the user's Ray cluster, or starts a Ray that talks to nothing but this machine."""

import logging
import os
import secrets
import site
import socket
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from ebench.errors import UserError
from ebench.sweep.janitor import janitor_for
from ebench.sweep.scratch import scratch_folder

# Ray reads these at import.
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # A call after the shutdown would otherwise start a Ray with none of this care.
    "RAY_ENABLE_AUTO_CONNECT": "0",
    # Under `uv run`, Ray would build a new environment for its workers.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
_OBJECT_STORE_BYTES = 300_000_000
_CONNECT_SECONDS = 5


def cluster_address(setting: str | None) -> str | None:
    """None if the launch is to start a Ray of its own."""
    address = (setting or os.environ.get("RAY_ADDRESS", "")).strip()
    if "://" in address:
        raise UserError(
            f"{address} is not a Ray head's host:port. The launcher runs on one of the cluster's nodes: start it "
            "there with cluster=auto, send it with `ray job submit`, or use cluster=local."
        )
    return None if address in ("", "local") else address


def ray_at(address: str | None) -> AbstractContextManager[dict[str, str]]:
    return joined_ray(address) if address else local_ray()


@contextmanager
def joined_ray(address: str) -> Iterator[dict[str, str]]:
    """Yields the environment variables that workers must set, which here are none."""
    if address != "auto":
        _require_listener(address)
    os.environ.update(_QUIET, RAY_ADDRESS=address)
    import ray

    try:
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
            raise UserError(
                f"Cannot join the Ray cluster at {address}: {' '.join(str(error).split()):.400} "
                "The launcher must run on one of its nodes, with its token and its versions of Ray and Python."
            ) from None
        yield {}
    finally:
        ray.shutdown()


def _require_listener(address: str) -> None:
    """Ray itself would go on trying for minutes."""
    try:
        parts = urlsplit(f"//{address}")
        if not (parts.hostname and parts.port):
            raise ValueError("write it as host:port")
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise UserError(
            f"No Ray cluster answers at {address}: {error}. Use cluster=local to run on this machine alone."
        ) from None


@contextmanager
def local_ray() -> Iterator[dict[str, str]]:
    """Yields the environment variables that workers must put back."""
    # The second keeps Ray on loopback. It would open a socket toward a public resolver to learn its address.
    os.environ.update(_QUIET, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    import ray

    # A short path, because Ray's sockets live below it and their names are limited to about 100 bytes.
    with scratch_folder(os.environ.get("RAY_TMPDIR", "/tmp")) as folder, janitor_for(folder) as marks:
        scratch = str(folder)
        # Even with usage stats off, Ray asks three cloud metadata services where it is, unless ~ has this file.
        (folder / "ray_bootstrap_config.yaml").write_text("{}")
        # Ray would make this itself, and announce it.
        token = Path(scratch, ".ray", "auth_token")
        token.parent.mkdir(mode=0o700)
        token.touch(mode=0o600)
        token.write_text(secrets.token_hex(32))
        real = {"HOME": str(Path.home())}
        try:
            with _environment(HOME=scratch, TMPDIR=scratch, PYTHONUSERBASE=site.getuserbase(), **marks):
                ray.init(
                    address="local",
                    include_dashboard=False,
                    object_store_memory=_OBJECT_STORE_BYTES,
                    logging_level=logging.ERROR,
                    log_to_driver=False,
                    _temp_dir=scratch,
                )
            yield real
        finally:
            ray.shutdown()


@contextmanager
def _environment(**values: str) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)
