"""The process in which a model's SQL runs, each query on a new database. It imports nothing from ebench.

DuckDB's own limits miss memory and time that are spent inside one function, so the process has limits too.
"""

import json
import pickle
import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

_LOCKED_DOWN: dict[str, Any] = {
    "threads": 1,
    "temp_directory": "",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
_TABLE_FUNCTIONS = {"range", "generate_series", "unnest"}
_REFUSED_FUNCTIONS = {"current_setting", "getenv", "sleep_ms", "pg_sleep", "write_log"}
_CLOCKS = dict.fromkeys(["today", "current_date"], "DATE") | dict.fromkeys(
    ["now", "get_current_timestamp", "current_localtimestamp", "transaction_timestamp"], "TIMESTAMP"
)


class _RefusedQuery(Exception):
    pass


def _answer(
    query: str, tables: dict[str, pa.Table], now: datetime, user: str, limits: dict[str, int]
) -> dict[str, Any]:
    with duckdb.connect(config=_LOCKED_DOWN | {"memory_limit": f"{limits['memory_mb']}MB"}) as database:
        for name, rows in tables.items():
            database.register(name, rows)
        for name, kind in _CLOCKS.items():
            database.execute(f"""CREATE MACRO "{name}"() AS TIMESTAMP '{now}'::{kind}""")
        database.execute(
            "SET enable_external_access = false; SET lock_configuration = true; BEGIN TRANSACTION READ ONLY"
        )
        _check(database, query, {name.lower() for name in tables})
        named = database.extract_statements(query)[0].named_parameters
        database.execute(
            query, {name: value for name, value in [("now", now), ("user", user)] if name in named}
        )
        columns = [column[0] for column in database.description]
        found = database.fetchmany(limits["rows"] + 1)
    shown, room = [], limits["characters"]
    for row in found[: limits["rows"]]:
        if (room := room - len(json.dumps(row, default=str))) < 0:
            break
        shown.append(row)
    cut = {"truncated": f"Only {len(shown)} rows fit. Aggregate, or use LIMIT and OFFSET."}
    return {"columns": columns, "rows": shown} | (cut if len(shown) < len(found) else {})


def _check(database: duckdb.DuckDBPyConnection, query: str, tables: set[str]) -> None:
    tree = json.loads(database.execute("SELECT json_serialize_sql(?)", [query]).fetchall()[0][0])
    if tree.get("error_type") == "parser":
        at = int(tree.get("position", 0))
        place = query[max(0, at - 30) : at + 10]
        raise _RefusedQuery(
            f"{tree['error_message']}, in: {place}. A name that is a keyword needs double quotes."
        )
    if len(tree.get("statements", ())) != 1:
        raise _RefusedQuery("query_sql runs one SELECT, and changes nothing.")
    nodes = list(_nodes(tree))
    defined = {entry["key"].lower() for node in nodes for entry in node.get("cte_map", {}).get("map", ())}
    for node in nodes:
        if node.get("type") == "BASE_TABLE":
            name = ".".join(filter(None, [node["catalog_name"], node["schema_name"], node["table_name"]]))
            if name.lower() not in tables | defined:
                raise _RefusedQuery(f"There is no table {name}. Use those of the schema that you were given.")
        called = node["function"] if node.get("type") == "TABLE_FUNCTION" else node
        name = called.get("function_name", "").lower()
        if name in _REFUSED_FUNCTIONS or (called is not node and name not in _TABLE_FUNCTIONS):
            raise _RefusedQuery(f"{name}() is not available. Only the product's tables can be read.")


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    if isinstance(tree, dict | list):
        for child in tree.values() if isinstance(tree, dict) else tree:
            yield from _nodes(child)


def _limit_memory(megabytes: int) -> None:
    if sys.platform == "linux":
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        if hard == resource.RLIM_INFINITY:
            # The rest is for the stacks and heaps that Arrow's threads reserve.
            resource.setrlimit(resource.RLIMIT_AS, (in_use + (megabytes + 768 << 20), hard))


def _jobs() -> Iterator[Any]:
    with suppress(EOFError):
        while True:
            yield pickle.load(sys.stdin.buffer)


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    pa.set_cpu_count(1)
    pa.set_memory_pool(pa.system_memory_pool())
    limited = False
    for query, tables, now, user, limits in _jobs():
        if not limited:
            _answer("FROM warm", {"warm": pa.table({"a": [1]})}, now, user, limits)
            _limit_memory(limits["memory_mb"])
            limited = True
        signal.setitimer(signal.ITIMER_PROF, limits["cpu_seconds"])  # Its signal ends the process.
        try:
            result = json.dumps(_answer(query, tables, now, user, limits), default=str)
        except Exception as error:
            result = json.dumps({"error": str(error)[:1000] or type(error).__name__})
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(result, flush=True)


if __name__ == "__main__":
    main()
