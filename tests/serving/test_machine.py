import asyncio
import random

import pytest
from support.endpoints import send
from support.server import ScriptedServer

from ebench.serving.gate.ebench_gate import KeyGate
from ebench.serving.machine import executable_of, weights_id
from ebench.serving.settings import VllmSettings


def test_retrained_weights_of_the_same_size_have_another_id(tmp_path):
    vllm, shard = VllmSettings(weights=str(tmp_path), tool_parser="hermes"), tmp_path / "model.safetensors"
    size = 33 * 2**20
    shard.write_bytes(bytes(size))
    first = weights_id(vllm)
    (tmp_path / "notes.txt").write_text("not part of the model")
    shard.touch()
    assert weights_id(vllm) == first
    with shard.open("r+b") as file:
        file.seek(size // 2)
        file.write(random.Random(0).randbytes(2**20))
    assert weights_id(vllm) != first


@pytest.mark.parametrize(("header", "status"), [(b"Bearer right", 200), (b"Bearer wrong", 401), (None, 401)])
def test_every_path_needs_the_key(monkeypatch, header, status):
    monkeypatch.setenv("VLLM_API_KEY", "right")
    sent = []

    async def record(message):
        sent.append(message)

    async def app(scope, receive, reply):
        await reply({"status": 200})

    scope = {
        "type": "http",
        "path": "/invocations",
        "headers": [(b"authorization", header)] if header else [],
    }
    asyncio.run(KeyGate(app)(scope, None, record))
    assert sent[0]["status"] == status


def test_a_self_hosted_server_is_never_called_through_a_proxy(monkeypatch):
    with ScriptedServer() as server, ScriptedServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        # Loopback, in a spelling that stands for a node's address since it has no exemption of its own.
        url = f"http://[::ffff:127.0.0.1]:{server.port}/v1"
        send(url)
        assert (server.received, proxy.received) == (0, 1)
        send(url, vllm={"weights": "org/m", "tool_parser": "hermes"})
        assert (server.received, proxy.received) == (1, 1)


def test_a_program_in_the_working_directory_is_found_by_its_path(pretend, monkeypatch):
    monkeypatch.chdir(pretend.executable.parent)
    settings = VllmSettings(weights="org/m", tool_parser="hermes", executable="./vllm")
    assert executable_of(settings) == pretend.executable
