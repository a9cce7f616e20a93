from tempfile import TemporaryDirectory

import pytest


@pytest.fixture
def ray_tmp(monkeypatch):
    """Where launches keep Ray's files. Short, since sockets live below it."""
    with TemporaryDirectory(dir="/tmp", prefix="t", ignore_cleanup_errors=True) as folder:
        monkeypatch.setenv("RAY_TMPDIR", folder)
        yield folder
