import asyncio
from pathlib import Path

import pytest
from support.worlds import Account

from ebench.synth import sql


def ask(text, world=None):
    return asyncio.run(sql.query(world or Account("library", "M000001").world, text))


def test_sees_its_own_episodes_writes_only():
    member = Account("library", "M000001")
    member.call("create_list", name="Mine")
    text = "WITH own AS (FROM Lists WHERE member_id = $user) SELECT name FROM own ORDER BY ALL"
    assert ask(text, member.world) == {"columns": ["name"], "rows": [["Mine"], ["Some day"]]}
    assert ask(text)["rows"] == [["Some day"]]


def test_time_stands_still():
    moment = "2026-06-15 10:00:00"
    found = ask("SELECT $now, now(), current_timestamp, current_date, today()")
    assert found["rows"] == [[moment] * 3 + ["2026-06-15"] * 2]


@pytest.mark.parametrize(
    "text",
    [
        "DELETE FROM books",
        "SELECT 1; DROP TABLE books",
        "COPY books TO '{folder}/copy.csv'",
        "ATTACH '{folder}/other.db'",
        "FROM '{folder}/own.csv'",
        "FROM read_csv('{folder}/own.csv')",
        "WITH \"{folder}/own.csv\" AS (FROM '{folder}/own.csv') FROM '{folder}/own.csv'",
        "FROM glob('{folder}/*')",
        "FROM query('FROM duckdb_settings()')",
        "SET enable_external_access = true",
        "PRAGMA database_list",
        "SELECT current_setting('threads')",
        "FROM pg_catalog.pg_settings",
        "LOAD parquet",
        "FROM duckdb_extensions()",
        "SELEC 1",
        "",
    ],
)
def test_reaches_nothing_but_the_tables(text, tmp_path):
    (tmp_path / "own.csv").write_text("word\nhidden\n")
    assert ask(text.format(folder=tmp_path)).keys() == {"error"}
    assert list(tmp_path.iterdir()) == [Path(tmp_path, "own.csv")]
    assert ask("SELECT count(*) FROM books")["rows"] == [[80]]


def test_long_results_are_cut_and_say_so():
    many = ask("FROM range(1000000000)")
    assert len(many["rows"]) == 200 and "truncated" in many
    wide = ask("SELECT repeat('x', 9000) FROM range(5)")
    assert len(wide["rows"]) == 2 and "truncated" in wide


def test_memory_is_limited():
    assert "error" in ask("SELECT length(repeat('x', 2000000000))")


def test_an_endless_query_is_stopped_and_holds_up_no_other(monkeypatch):
    monkeypatch.setitem(sql.LIMITS, "cpu_seconds", 2)
    world = Account("library", "M000001").world

    async def both():
        endless = asyncio.create_task(sql.query(world, "SELECT sum(hash(range)) FROM range(10000000000000)"))
        await asyncio.sleep(0)
        assert (await sql.query(world, "SELECT 1"))["rows"] == [[1]]
        assert not endless.done()
        return await endless

    assert "limit of time" in asyncio.run(both())["error"]
    assert ask("SELECT 2")["rows"] == [[2]]
