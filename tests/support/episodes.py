"""Real episodes of scripted agents, written as a run without starting Ray."""

import asyncio
from pathlib import Path

from ebench.config.compose import load_settings
from ebench.episode.loop import run_episode
from ebench.episode.modes import MODES
from ebench.episode.scripted import ScriptedAgent
from ebench.store.folder import RunFolder
from ebench.store.tables import episode_row, turn_row
from ebench.store.writer import RunWriter
from ebench.sweep.plan import Plan


def scripted_run(out, *settings):
    plan = Plan(load_settings(settings))

    async def play(writer, key):
        ground, task, turns = plan.grounds[key.domain], plan.task(key), []
        toolbox = MODES[key.mode](ground.domain, ground.replica, task)
        agent = ScriptedAgent(plan.models[key.model].scripted, toolbox, f"{key.task_id}/{key.trial}")
        verdict = await run_episode(toolbox, agent, max_turns=plan.settings.max_turns, on_turn=turns.append)
        for number, turn in enumerate(turns):
            writer.add("turns", turn_row(key, number, turn))
        writer.add("episodes", episode_row(key, task, turns, verdict))

    async def play_all(writer):
        for key in (key for cell in plan.cells for key in cell.episodes()):
            await play(writer, key)

    with RunWriter(RunFolder(Path(out))) as writer:
        writer.write_plan(plan.manifest(), plan.tasks())
        asyncio.run(play_all(writer))
        writer.flush()
    return out
