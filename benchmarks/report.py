"""Reporting on a grid the size of the paper's, and on ten times that: `python benchmarks/report.py`.

The models are simulated. Their episodes are real ones by the scripted agents, drawn at each model's skill,
and given tokens, made-up reasoning and repeated reads.
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice, product
from math import exp
from pathlib import Path
from random import Random
from typing import Annotated

import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import typer
from playwright.sync_api import sync_playwright

from ebench.endpoints.settings import ModelSettings, PriceSettings
from ebench.episode.loop import run_episode
from ebench.episode.scripted import Script, ScriptedAgent
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import EXEC_CODE, Call, Turn, Usage
from ebench.episode.verdict import Verdict
from ebench.store.folder import RunFolder
from ebench.store.manifest import Cell, DomainRecord, Manifest, ModelRecord
from ebench.store.tables import EpisodeKey, episode_row, turn_row
from ebench.store.writer import RunWriter
from ebench.tasks.sets import read_tasks, suites_of, task_file
from ebench.tasks.task import Task
from ebench.world.domain import domain_folders, load_domain
from ebench.world.frozen import load_world, world_folder

TASKS, TRIALS, TURNS, MODES = 360, 3, 17, ("base", "code")
DOMAINS = [name for name in domain_folders() if "core" in suites_of(name)]
# Skill, as the log-odds of passing a middling task, and USD per million input tokens.
SIMULATED = [(1.5, 9), (1.45, 2.5), (1.1, 14), (0.9, 1.2), (0.2, 2), (0.1, 0.7), (-0.1, 0.2), (-0.4, 3)]
SIMULATED += [(-0.6, 1), (-0.8, 0.3), (-1.2, 0.09)]
MODELS = {f"simulated-{letter}": traits for letter, traits in zip("ABCDEFGHIJK", SIMULATED, strict=True)}

Episode = tuple[list[Turn], Verdict]


async def scripted_episodes() -> list[tuple[Task, list[Episode]]]:
    """For each task, a pass and then some failures."""
    scripts: list[Script] = ["oracle", "idle"]
    scripts += ["sloppy"] * 14
    played = []
    for name in DOMAINS:
        domain = load_domain(name)
        replica = load_world(domain, world_folder(domain))
        for task in read_tasks(task_file(name, "core"))[: TASKS // len(DOMAINS)]:
            episodes = []
            for seed, script in enumerate(scripts):
                turns: list[Turn] = []
                toolbox = Toolbox(domain, replica, task)
                agent = ScriptedAgent(script, toolbox, f"{task.id} {seed}")
                episodes.append(
                    (turns, await run_episode(toolbox, agent, max_turns=100, on_turn=turns.append))
                )
            played.append((task, [episodes[0], *(one for one in episodes if not one[1].passed)]))
    return played


def lengthened(turns: list[Turn], in_code: bool, words: list[str], rng: Random) -> list[Turn]:
    repeats = islice(cycle(turns[: max(1, len(turns) - 2)]), max(0, TURNS - len(turns)))
    longer, context = [], 4000
    for turn in [*(replace(turn, calls=turn.calls[:2]) for turn in repeats), *turns]:
        calls = (
            [Call("1", EXEC_CODE, '{"code": "..."}', "", inner=turn.calls)]
            if in_code and turn.calls
            else turn.calls
        )
        added = 200 + sum(len(call.result) for call in calls) // 3
        reply = orjson.dumps({"reasoning_content": " ".join(rng.choices(words, k=60))}).decode()
        usage = Usage(
            input_tokens=context + added, cached_tokens=context, output_tokens=200, reasoning_tokens=90
        )
        longer.append(replace(turn, calls=calls, reply=reply, usage=usage, seconds=rng.uniform(1, 5)))
        context += added
    return longer


def write_grid(folder: RunFolder) -> None:
    rng, played = Random(0), asyncio.run(scripted_episodes())
    tasks = [task for task, _ in played]
    words = sorted({word for task in tasks for word in task.request.split()})
    difficulty = {task.family: rng.gauss(0, 1.2) for task in tasks}
    with RunWriter(folder) as writer:
        writer.write_plan(manifest_for(tasks), tasks)
        for (task, (right, *wrong)), model in product(played, MODELS):
            ease = MODELS[model][0] - difficulty[task.family] + rng.gauss(0, 1.2)
            for mode, trial in product(MODES, range(TRIALS)):
                passes = rng.random() < 1 / (1 + exp(-ease - 0.5 * (mode == "code")))
                turns, verdict = right if passes else rng.choice(wrong)
                turns = lengthened(turns, mode == "code" and rng.random() < 0.7, words, rng)
                key = EpisodeKey(model, task.domain, task.suite, mode, task.id, trial)
                for number, turn in enumerate(turns):
                    writer.add("turns", turn_row(key, number, turn))
                writer.add("episodes", episode_row(key, task, turns, verdict))
            if model == "simulated-K":
                writer.flush()


def manifest_for(tasks: list[Task]) -> Manifest:
    worlds = {task.domain: task.world for task in tasks}
    trials = {domain: {task.id: TRIALS for task in tasks if task.domain == domain} for domain in worlds}
    models = {
        name: ModelSettings(id=name, price=PriceSettings(input=usd, cached=usd / 10, output=4 * usd))
        for name, (_, usd) in MODELS.items()
    }
    return Manifest(
        name="simulated",
        settings={"max_turns": 100, "seed": 0},
        models={name: ModelRecord(fingerprint={}, settings=one.model_dump()) for name, one in models.items()},
        domains={name: DomainRecord(world=world, tools="", version=1) for name, world in worlds.items()},
        packages={},
        plan=[
            Cell(model=model, domain=domain, suite="core", mode=mode, trials=trials[domain])
            for model, domain, mode in product(MODELS, worlds, MODES)
        ],
    )


def write_copies(source: RunFolder, folder: RunFolder, copies: int) -> None:
    """More models rather than more trials, since paired differences grow with the square of the models."""
    manifest, marks = source.manifest(), [f"-{copy}" for copy in range(copies)]
    manifest.models = {name + mark: model for name, model in manifest.models.items() for mark in marks}
    manifest.plan = [
        cell.model_copy(update={"model": cell.model + m}) for cell in manifest.plan for m in marks
    ]
    with RunWriter(folder) as writer:
        writer.write_plan(manifest, source.tasks())
    for table in ("episodes", "turns"):
        for number, (part, mark) in enumerate(product(source.parts(table), marks), start=1):
            rows = pq.read_table(part)
            rows = rows.set_column(
                0, "model", pc.binary_join_element_wise(rows["model"], pa.scalar(mark), "")
            )
            pq.write_table(rows, folder.path / table / f"part-{number:06}.parquet", compression="zstd")


def measure(folder: RunFolder) -> dict[str, float]:
    shutil.rmtree(folder.path / "report_files", ignore_errors=True)
    start = time.perf_counter()
    command = [sys.executable, "-c", "from ebench.commands import main; main()", "report", str(folder.path)]
    _, status, used = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise RuntimeError("The report failed.")
    figures = {"seconds": time.perf_counter() - start, "CPU seconds": used.ru_utime + used.ru_stime}
    figures["peak GB"] = used.ru_maxrss / 1e6
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto((folder.path / "report.html").resolve().as_uri())
        page.select_option("[name=outcome]", "failed")
        figures["seconds to a filtered page"] = time.perf_counter() - start
        start = time.perf_counter()
        page.click("#episode-rows tr")
        page.wait_for_selector("#transcript")
        figures["seconds to a transcript"] = time.perf_counter() - start
    counts = (
        folder.connect()
        .sql("SELECT (SELECT count(*) FROM episodes), (SELECT count(*) FROM turns)")
        .fetchall()
    )
    page_mb = (folder.path / "report.html").stat().st_size / 1e6
    files_mb = sum(file.stat().st_size for file in folder.path.glob("report_files/*")) / 1e6
    return {
        "episodes": counts[0][0],
        "turns": counts[0][1],
        **figures,
        "page MB": page_mb,
        "files MB": files_mb,
    }


def main(
    copies: Annotated[
        int, typer.Option(help="How many times larger the second grid is. 1 leaves it out.")
    ] = 10,
    keep: Annotated[Path | None, typer.Option(help="Keep the runs here, and use them again.")] = None,
) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        grid, large = (RunFolder((keep or Path(temporary)) / name) for name in ("simulated", f"x{copies}"))
        if not grid.exists():
            write_grid(grid)
        if copies > 1 and not large.exists():
            write_copies(grid, large, copies)
        first = measure(grid)
        second = measure(large) if copies > 1 else {}
    for name, figure in first.items():
        ratio = f"{second[name]:14,.1f}{second[name] / (figure or 1):8.1f}x" if second else ""
        print(f"{name:28}{figure:12,.1f}{ratio}")


if __name__ == "__main__":
    typer.run(main)
