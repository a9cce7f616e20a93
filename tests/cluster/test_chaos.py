"""Kills the launcher or an actor at seeded moments. CHAOS_KILLS=50 makes it the long form; add -s for its counts."""

import os
import time
from bisect import bisect
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

import psutil
from support.commands import LIBRARY_TASKS, finish, rows, start, wait_until, write_model
from support.processes import actors, alive, descendants
from support.server import ScriptedServer

KILLS = int(os.environ.get("CHAOS_KILLS", 2))
TRIALS = 6 * KILLS
CONCURRENCY = 8
LIVE_EPISODES = CONCURRENCY + 2
COMMAND = ["model=remote", "domain=library", f"trials={TRIALS}", "actors=2", "out=run"]


def test_every_episode_appears_once_and_little_is_bought_twice(project, ray_tmp):
    rng, replied_at, launchers = Random(7), [], []
    victims = rng.sample([("launcher", "actor")[number % 2] for number in range(KILLS)], KILLS)
    with ScriptedServer(
        LIBRARY_TASKS, delay=0.2, keep=False, respond=lambda request: replied_at.append(time.monotonic())
    ) as server:
        write_model("remote", base_url=server.url, concurrency=CONCURRENCY)
        try:
            launchers.append(start(*COMMAND))
            for number, victim in enumerate(victims):
                launcher = launchers[-1]
                # Most moments fall among the episodes. The others may fall anywhere in a start-up.
                if number % 5 != 4:
                    wait_for_replies(server, CONCURRENCY + 3)
                time.sleep(rng.uniform(0, 2))
                assert launcher.poll() is None, finish(launcher).stdout
                if victim == "actor":
                    kill_an_actor(launcher, rng.random())
                    continue
                family = descendants(launcher.pid)
                launcher.kill()
                received = server.received
                wait_until(lambda family=family: not alive(family), timeout=30)
                assert server.received - received <= CONCURRENCY
                launchers.append(start(*COMMAND))
            paced, server.delay = replied_at.copy(), 0
            result = finish(launchers[-1], timeout=600)
        finally:
            for launcher in launchers:
                launcher.kill()
                launcher.communicate()
    assert result.returncode == 0, result.stdout
    assert not [*Path(ray_tmp).iterdir()]

    episodes = rows("run", "SELECT task_id, trial, passed FROM episodes ORDER BY ALL")
    assert episodes == sorted((task.id, trial, True) for task in LIBRARY_TASKS for trial in range(TRIALS))
    needed = Counter({(t.id, turn): TRIALS for t in LIBRARY_TASKS for turn in range(len(t.reference) + 1)})
    turns = rows("run", "SELECT task_id, turn, trial FROM turns")
    assert len(turns) == len(set(turns)) and Counter(turn[:2] for turn in turns) == needed

    twice = sum(count for (task, _), count in (server.bought - needed).items() if task)
    # A launcher that stalls before it is killed loses the two seconds after its last save, not its last two.
    two_seconds = max(bisect(paced, at + 2) - number for number, at in enumerate(paced))
    allowed = KILLS * LIVE_EPISODES + victims.count("launcher") * two_seconds
    print(
        f"{Counter(victims)}: {len(episodes)} episodes, {needed.total()} replies, {twice} twice of {allowed} allowed"
    )
    assert twice <= allowed


def wait_for_replies(server, count):
    goal = server.bought.total() + count
    wait_until(lambda: server.bought.total() >= goal)


def kill_an_actor(launcher, luck):
    found = []
    wait_until(lambda: found.extend(actors(launcher.pid)) or found)
    with suppress(psutil.NoSuchProcess):
        found[int(luck * len(found))].kill()
