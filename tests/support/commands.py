"""Running ebench as a user does, and reading what it leaves."""

import contextlib
import io
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import duckdb
from support.worlds import LIBRARY

from ebench.commands import main
from ebench.tasks.sets import read_tasks

LAUNCH = [sys.executable, str(Path(__file__).parents[2] / "launch.py")]
LIBRARY_TASKS = read_tasks(LIBRARY / "tasks" / "library" / "core.jsonl")


def ebench(*arguments):
    """In this process, which is quick. Not for commands that start Ray."""
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            return SimpleNamespace(returncode=stop.code, stdout=output.getvalue())


def start(*arguments, env=None, under=()):
    """`python launch.py` in a process group of its own, with stderr in stdout."""
    command = [*under, *LAUNCH, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(command, env=os.environ | (env or {}), start_new_session=True, **pipes)


def finish(process, timeout=240):
    try:
        stdout, _ = process.communicate(timeout=timeout)
    finally:
        process.kill()
    assert "Traceback" not in stdout, stdout
    return SimpleNamespace(returncode=process.returncode, stdout=stdout)


def launch(*arguments, **how):
    return finish(start(*arguments, **how))


def write_model(name, **settings):
    """Adds conf/model/NAME.yaml to the working directory."""
    import yaml

    Path("conf/model").mkdir(parents=True, exist_ok=True)
    Path(f"conf/model/{name}.yaml").write_text(yaml.safe_dump({name: {"id": name, **settings}}))


def rows(run, query):
    """Runs SQL in which `episodes`, `turns` and `errors` are plain globs over the run's files."""
    with duckdb.connect() as database:
        for table in ("episodes", "turns", "errors"):
            database.execute(f"CREATE VIEW {table} AS FROM '{run}/{table}/*.parquet'")
        return database.execute(query).fetchall()


def wait_until(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))
