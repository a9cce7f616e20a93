"""Joins the user's Ray cluster, or starts a Ray that talks to nothing but this machine."""

import logging
import os
import secrets
import site
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from unittest.mock import patch
from urllib.parse import urlsplit

from ebench.errors import UserError
from ebench.signals import sigterm_in_children
from ebench.sweep.janitor import janitor_for
from ebench.sweep.scratch import scratch_folder

# Ray reads these at import.
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # A call after the shutdown would otherwise start a Ray with none of this care.
    "RAY_ENABLE_AUTO_CONNECT": "0",
    # Under `uv run`, Ray would build a new environment for its workers.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # After a SIGTERM during its start, Ray would wait this long for work that it does not have.
    "RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S": "0",
}
_OBJECT_STORE_BYTES = 300_000_000
_CONNECT_SECONDS = 5
_START_TRIES = 3
_LAST_WORDS = (
    "ebench was killed, or Ray ended it because its node or the head was lost. "
    "What is recorded is safe: run the same command again to go on."
)


class Cluster(ExitStack):
    """A Ray that is started or joined when a launch first needs it, and left at the end of the block."""

    def __init__(self, setting: str | None) -> None:
        super().__init__()
        self.address = cluster_address(setting)

    @cached_property
    def environment(self) -> dict[str, str]:
        """The variables that workers must set."""
        self.enter_context(_last_words())
        return self.enter_context(_joined_ray(self.address) if self.address else _local_ray())


def cluster_address(setting: str | None) -> str | None:
    """None if the launch is to start a Ray of its own."""
    address = (setting or os.environ.get("RAY_ADDRESS", "")).strip()
    if "://" in address:
        raise UserError(
            f"{address} is not a Ray head's host:port. The launcher runs on one of the cluster's nodes: start it "
            "there with cluster=auto, send it with `ray job submit`, or use cluster=local."
        )
    return None if address in ("", "local") else address


@contextmanager
def _last_words() -> Iterator[None]:
    """Ray's own code may end this process where no Python can run, so another has to say what to do."""
    command = ["/bin/sh", "-c", 'read -r _ || echo "$0" >&2', _LAST_WORDS]
    with sigterm_in_children(blocked=True):
        witness = Popen(command, stdin=PIPE, stdout=DEVNULL, start_new_session=True)
    try:
        yield
    finally:
        witness.communicate(b"\n")


@contextmanager
def _joined_ray(address: str) -> Iterator[dict[str, str]]:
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
def _local_ray() -> Iterator[dict[str, str]]:
    # The second keeps Ray on loopback. It would open a socket toward a public resolver to learn its address.
    os.environ.update(_QUIET, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    # At Ray's own 15, any other work on the machine starves the workers, and endpoints wait for them.
    os.environ.setdefault("RAY_worker_niceness", "0")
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
            with (
                _environment(HOME=scratch, TMPDIR=scratch, PYTHONUSERBASE=site.getuserbase(), **marks),
                # Schedulers send SIGTERM to every process of a job. Ray must outlast the launcher's clean stop.
                sigterm_in_children(blocked=True),
            ):
                _start_ray(scratch)
            yield real
        finally:
            # Ray would wait a second for each process to obey SIGTERM.
            with patch.object(Popen, "terminate", Popen.kill):
                ray.shutdown()


def _start_ray(scratch: str) -> None:
    """Ray gives its agents a fixed 15 s to load, which a busy machine or a cold network disk may not manage."""
    import ray

    for _ in range(_START_TRIES):
        try:
            ray.init(
                address="local",
                include_dashboard=False,
                object_store_memory=_OBJECT_STORE_BYTES,
                logging_level=logging.ERROR,
                log_to_driver=False,
                _temp_dir=scratch,
            )
        except Exception as error:  # Ray raises no narrower kind.
            if "timed out during startup" not in str(error):
                raise
        else:
            return
    raise UserError(
        f"Ray timed out while starting, {_START_TRIES} times. The machine or its disk may be overloaded."
    )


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
