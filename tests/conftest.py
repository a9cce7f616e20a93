import os
import shutil
import socket

import pytest
from hypothesis import HealthCheck, settings
from support.worlds import LIBRARY

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_provider_keys():
    """No test may spend a developer's money, or join their cluster."""
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_API_TOKEN")) or name == "RAY_ADDRESS":
            del os.environ[name]
    # Nor load a real model on their GPUs.
    os.environ["RAY_OVERRIDE_RESOURCES"] = '{"GPU": 0}'


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A user's working directory, with the library domain in it."""
    folder = shutil.copytree(LIBRARY, tmp_path / "project", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def dead_url():
    """An endpoint that refuses connections. The test holds its port, so nothing else can be listening there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"
