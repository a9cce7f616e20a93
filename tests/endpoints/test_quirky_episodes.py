import asyncio
import copy
from collections import Counter
from dataclasses import asdict

import pytest
from support.quirks import PASSING_ERRORS
from support.server import ScriptedServer
from support.worlds import opened

from ebench.endpoints.client import Endpoint
from ebench.endpoints.failure import Failure
from ebench.endpoints.settings import ModelSettings
from ebench.episode.agent import briefing_for
from ebench.episode.loop import run_episode
from ebench.episode.toolbox import Toolbox
from ebench.tasks.sets import read_tasks, task_file


class Persistent:
    """Tries again at once, and checks each body against the one that a resumed episode would send."""

    def __init__(self, endpoint, briefing, url, tokens):
        self.endpoint, self.briefing, self.url, self.tokens = endpoint, briefing, url, tokens
        self.history, self.previous = endpoint.history(briefing, 1), b""

    async def reply(self, turns):
        body = self.history.body(turns)
        assert body == self.endpoint.history(self.briefing, 1).body(copy.deepcopy(turns))
        assert body.startswith(self.previous.removesuffix(b"]}"))
        self.previous = body
        for _ in range(3):
            turn = await self.endpoint.send(self.history, body, self.url)
            if not isinstance(turn, Failure):
                self.tokens.update(asdict(turn.usage))
                return turn
            assert turn.kind not in ("fatal", "filtered")
        raise AssertionError(turn)


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize("stream", [False, True])
def test_no_quirk_changes_a_verdict_or_a_token_count(api, stream):
    tasks, tokens = read_tasks(task_file("music", "core"))[::2], Counter()

    async def run_all(url):
        endpoint = Endpoint(ModelSettings(id="m", api=api, stream=stream), None)
        toolboxes = [Toolbox(*opened("music"), task) for task in tasks]
        agents = [Persistent(endpoint, briefing_for(toolbox), url, tokens) for toolbox in toolboxes]
        verdicts = await asyncio.gather(
            *(
                run_episode(toolbox, agent, max_turns=100)
                for toolbox, agent in zip(toolboxes, agents, strict=True)
            )
        )
        await endpoint.close()
        return verdicts

    with ScriptedServer(tasks, quirky=1, keep=False) as server:
        server.quirks.error_rate = 0.3
        verdicts = asyncio.run(run_all(server.url))
    assert server.quirks.complaints == []
    assert {(verdict.passed, verdict.stop) for verdict in verdicts} == {(True, "done")}
    assert +tokens == server.billed
    assert server.quirks.used.keys() >= {*PASSING_ERRORS, "object", "not JSON", "repeated ids", "surrogate"}
