"""Starts a Ray that talks to nothing but this machine, and leaves nothing behind."""

import logging
import os
import secrets
import site
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Keeps Ray on loopback, where it would otherwise open a socket toward a public resolver to learn its address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Under `uv run`, Ray would build a new environment for its workers.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
_OBJECT_STORE_BYTES = 300_000_000


@contextmanager
def local_ray() -> Iterator[dict[str, str]]:
    """Yields the environment variables that workers must put back."""
    os.environ.update(_QUIET)  # Ray reads these at import.
    import ray

    # A short path, because Ray's sockets live below it and their names are limited to about 100 bytes.
    with TemporaryDirectory(
        prefix="ebench-", dir=os.environ.get("RAY_TMPDIR", "/tmp"), ignore_cleanup_errors=True
    ) as scratch:
        # Even with usage stats off, Ray asks three cloud metadata services where it is, unless ~ has this file.
        (Path(scratch) / "ray_bootstrap_config.yaml").write_text("{}")
        # Ray would make this itself, and announce it.
        token = Path(scratch, ".ray", "auth_token")
        token.parent.mkdir(mode=0o700)
        token.touch(mode=0o600)
        token.write_text(secrets.token_hex(32))
        real = {"HOME": str(Path.home())}
        try:
            with _environment(HOME=scratch, TMPDIR=scratch, PYTHONUSERBASE=site.getuserbase()):
                ray.init(
                    address="local",
                    include_dashboard=False,
                    object_store_memory=_OBJECT_STORE_BYTES,
                    logging_level=logging.ERROR,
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
