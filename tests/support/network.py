"""Tests that need a network of their own, with no route out of it."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

UNSHARE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
_INSIDE = "EBENCH_TEST_NETWORK"
long = pytest.mark.skipif("LONG_TESTS" not in os.environ, reason="takes most of a minute; set LONG_TESTS=1")


def in_own_network(test):
    """Runs the test in a second pytest, in namespaces that end with it and take all its processes along."""

    @functools.wraps(test)
    def outer(*arguments, **fixtures):
        if _INSIDE in os.environ:
            return test(*arguments, **fixtures)
        missing = not all(map(shutil.which, ["unshare", "nsenter", "ip"]))
        if missing or subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
            pytest.skip("needs root, network namespaces and iproute2")
        name = os.environ["PYTEST_CURRENT_TEST"].rpartition(" ")[0]
        inner = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", name]
        result = subprocess.run(
            [*UNSHARE, "sh", "-c", 'ip link set lo up && "$@"; exit $?', "sh", *inner],
            cwd=Path(__file__).parents[2],
            env={name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
            | {_INSIDE: "1"},
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0 and "1 passed" in result.stdout, result.stdout + result.stderr
        return None

    return outer
