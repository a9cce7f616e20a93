"""`query_sql`: read-only SQL over an episode's view, run in other processes so that it stalls nobody."""

import asyncio
import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Timer, local
from typing import Any

import pyarrow as pa

from ebench.episode.toolbox import Toolbox, parsed_arguments
from ebench.episode.turn import Call
from ebench.errors import MalformedCall
from ebench.world import World
from ebench.world.replica import Replica, words_in

QUERY_SQL = "query_sql"
LIMITS = {"cpu_seconds": 5, "memory_mb": 256, "rows": 200, "characters": 20_000}
_LONGEST_QUERY = 20_000
_WALL_SECONDS = 300
_SPEC = {
    "name": QUERY_SQL,
    "description": (
        "Run one DuckDB SELECT on the product's tables, as your writes have left them. It changes nothing. "
        "$user is the signed-in user's id and $now is the present time. "
        "Limits: {rows} rows, {characters:,} characters, {cpu_seconds} s of CPU, {memory_mb} MB."
    ).format(**LIMITS),
    "parameters": {"type": "object", "properties": {"sql": {"type": "string"}}, "required": ["sql"]},
}
_ARROW = {
    "VARCHAR": pa.string(),
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "BOOLEAN": pa.bool_(),
    "DATE": pa.date32(),
    "TIMESTAMP": pa.timestamp("us"),
}
# Each thread keeps one process, and a new thread starts only while all the others are busy.
_threads, _own = ThreadPoolExecutor(8, "query_sql"), local()


class WithSql(Toolbox):
    def specs(self) -> list[dict[str, Any]]:
        return [*super().specs(), _SPEC]

    async def run(self, call: Call) -> None:
        if call.name != QUERY_SQL:
            return await super().run(call)
        try:
            result = await query(self.stage.world, _sql_of(call))
            call.status = "refused" if "error" in result else "ok"
        except MalformedCall as error:
            call.status, result = "malformed", {"error": str(error)}
        call.result = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
        return None

    def replay_call(self, recorded: Call) -> None:
        if recorded.name != QUERY_SQL:
            super().replay_call(recorded)


async def query(world: World, sql: str) -> dict[str, Any]:
    """`columns` and `rows`, or `error`."""
    tables = {name: _as_written(world, name) for name in world.schema.tables if name.lower() in words_in(sql)}
    job = sql, tables, world.now, world.user, LIMITS
    return await asyncio.get_running_loop().run_in_executor(_threads, _ask, job)


def _sql_of(call: Call) -> str:
    arguments = parsed_arguments(call)
    if (
        arguments.keys() != {"sql"}
        or not isinstance(sql := arguments["sql"], str)
        or len(sql) > _LONGEST_QUERY
    ):
        raise MalformedCall(f"{QUERY_SQL} takes one argument, sql, of {_LONGEST_QUERY:,} characters at most.")
    return sql


def _as_written(world: World, table: str) -> pa.Table:
    """Only the rows that the episode touched pass through Python."""
    shared, key = _shared(world.replica, table), world.schema.tables[table].key
    if not (touched := world.touched.get(table)):
        return shared
    by_key = world.replica.rows(table).by_key
    replaced = pa.Table.from_pylist([by_key[one] for one in touched if one in by_key], shared.schema)
    written = pa.Table.from_pylist([row for row in touched.values() if row], shared.schema)
    kept = shared.join(replaced.select(key), list(key), join_type="left anti", use_threads=False)
    return pa.concat_tables([kept, written]).sort_by([(name, "ascending") for name in key])


@lru_cache(maxsize=256)
def _shared(replica: Replica, table: str) -> pa.Table:
    columns = [(name, _ARROW[kind.sql]) for name, kind in replica.schema.types[table].items()]
    return pa.Table.from_pylist(World(replica).where(table), pa.schema(columns))


def _ask(job: object) -> dict[str, Any]:
    if getattr(_own, "process", None) is None or _own.process.poll() is not None:
        _own.process = _started()
    process = _own.process
    (watchdog := Timer(_WALL_SECONDS, process.kill)).start()
    try:
        with suppress(BrokenPipeError):
            pickle.dump(job, process.stdin)
            process.stdin.flush()
        line = process.stdout.readline()
    finally:
        watchdog.cancel()
    if line.endswith(b"\n"):
        return dict(json.loads(line))
    if process.wait() > 0:
        raise RuntimeError(f"The process for {QUERY_SQL} failed with status {process.returncode}.")
    return {"error": "The query was stopped at its limit of time or memory."}


def _started() -> "subprocess.Popen[bytes]":
    """It gets no keys, and ends when this process does, since its input then closes."""
    needed = ("LD_LIBRARY_PATH", "PYTHONHOME")
    inherited = {name: os.environ[name] for name in needed if name in os.environ}
    return subprocess.Popen(
        [sys.executable, "-P", Path(__file__).with_name("sql_process.py")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=inherited | {"PYTHONPATH": os.pathsep.join(sys.path), "TZ": "UTC", "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,
    )
