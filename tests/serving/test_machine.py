import asyncio
import random

import pytest

from ebench.serving.gate.ebench_gate import KeyGate
from ebench.serving.machine import weights_id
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

    async def send(message):
        sent.append(message)

    async def app(scope, receive, send):
        await send({"status": 200})

    scope = {
        "type": "http",
        "path": "/invocations",
        "headers": [(b"authorization", header)] if header else [],
    }
    asyncio.run(KeyGate(app)(scope, None, send))
    assert sent[0]["status"] == status
