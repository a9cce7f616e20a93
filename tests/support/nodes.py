"""A Ray cluster on one machine. Each node but the head has its own network, processes and /tmp."""

import os
import secrets
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
from support.commands import wait_until
from support.network import UNSHARE

RAY = str(Path(sys.executable).with_name("ray"))
HEAD = "10.77.0.1"
ADDRESS = f"{HEAD}:6379"
ENDPOINT_HOST = "10.77.1.1"
"""On the head, and reached only by nodes that are given a route to it."""
_SMALL = ["--object-store-memory=100000000", "--block"]
_INSTALLED = {Path(path).resolve() for path in (Path(__file__).parents[2], sys.prefix, sys.base_prefix)}
_KEPT_IN_TMP = sorted(path.relative_to("/tmp") for path in _INSTALLED if path.is_relative_to("/tmp"))


def ip(*commands):
    subprocess.run(["ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


def files_with(secret, *folders):
    """Ray is still running, and may move a file meanwhile."""
    paths = [path for folder in map(Path, folders) for path in (folder, *folder.rglob("*")) if path.is_file()]
    assert any(path.name == "raylet.out" for path in paths)
    found = []
    for path in paths:
        with suppress(FileNotFoundError):
            found += [path] * (secret.encode() in path.read_bytes())
    return found


def _twice(command):
    """On a busy machine, Ray's agents may miss the fixed 15 s that they have to load."""
    return " || ".join([shlex.join([*command, *_SMALL])] * 2)


def _own_tmp():
    """Shell commands that give a node an empty /tmp, but for ebench and Python if they are installed there."""
    commands = ["mount -t tmpfs tmpfs /mnt"]
    for kept in map(shlex.quote, map(str, _KEPT_IN_TMP)):
        commands += [f"mkdir -p /mnt/{kept}", f"mount --rbind /tmp/{kept} /mnt/{kept}"]
    return "; ".join([*commands, "mount --rbind /mnt /tmp"])


class Cluster:
    """Only for a test that runs `in_own_network`, whose end is what stops the nodes."""

    def __init__(self, folder, *, dashboard=False, head_env=None):
        self.folder, self._nodes = Path(folder), {}
        ip(
            # Left to itself, a bridge takes its address from a port, and changes it when nodes come and go.
            "link add switch address 02:00:00:00:00:01 type bridge",
            f"addr add {HEAD}/24 dev switch",
            f"addr add {ENDPOINT_HOST}/32 dev switch",
            "link set switch up",
        )
        # With this file in its home, the head asks no metadata service where it is.
        (self.folder / "ray_bootstrap_config.yaml").write_text("{}")
        self.env = {"RAY_AUTH_TOKEN": secrets.token_hex(16), "RAY_USAGE_STATS_ENABLED": "0"}
        self._env = os.environ | self.env | {"HOME": str(folder), "RAY_TMPDIR": "/tmp"}
        head = [RAY, "start", "--head", f"--node-ip-address={HEAD}", "--num-cpus=0", f"--temp-dir={folder}"]
        self._start("head", ["sh", "-c", _twice([*head, f"--include-dashboard={dashboard}"])], head_env)
        self.wait_for("head")

    def add(self, number, *, reaches_endpoint=True, first="true"):
        """`first` is a shell command to run on the node before Ray."""
        node = [RAY, "start", f"--address={ADDRESS}", f"--node-ip-address=10.77.0.{number}", "--num-cpus=1"]
        script = f"""
            set -e
            read _
            ip link set lo up
            ip addr add 10.77.0.{number}/24 dev eth0
            ip link set eth0 up
            {f"ip route add {ENDPOINT_HOST} dev eth0" if reaches_endpoint else ""}
            {first}
            {_own_tmp()}
            {_twice(node)}
        """
        process = self._start(number, [*UNSHARE, "sh", "-c", script])
        wait_until(psutil.Process(process.pid).children)
        ip(
            f"link add to{number} type veth peer name eth0 netns {process.pid}",
            f"link set to{number} master switch up",
        )
        process.stdin.write(b"\n")
        process.stdin.close()

    def wait_for(self, *names):
        for name in names:
            process, log = self._nodes[name], self.folder / f"{name}.log"
            wait_until(lambda p=process, log=log: "started" in log.read_text() or p.poll() is not None, 240)
            assert process.poll() is None, log.read_text()

    def kill(self, number):
        self._nodes[number].kill()

    def link(self, number, state):
        ip(f"link set to{number} {state}")

    def files(self, number):
        """What the node has put in its own /tmp."""
        tmp = Path(f"/proc/{psutil.Process(self._nodes[number].pid).children()[0].pid}/root/tmp")
        return [path for path in tmp.iterdir() if all(path.name != kept.parts[0] for kept in _KEPT_IN_TMP)]

    def _start(self, name, command, env=None):
        with (self.folder / f"{name}.log").open("w") as log:
            self._nodes[name] = subprocess.Popen(
                command,
                cwd="/",
                env=self._env | {"PYTHONUNBUFFERED": "1"} | (env or {}),
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )
        return self._nodes[name]
