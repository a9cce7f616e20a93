import asyncio
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support.worlds import Account

from ebench.synth import sql

ENDLESS = "SELECT sum(hash(range)) FROM range(10000000000000)"


def ask(text, world=None):
    return asyncio.run(sql.query(world or Account("library", "M000001").world, text))


def test_sees_its_own_episodes_writes_only():
    member = Account("library", "M000001")
    member.call("create_list", name="Mine")
    text = "WITH own AS (FROM Lists WHERE member_id = $user) SELECT name FROM own ORDER BY ALL"
    assert ask(text, member.world) == {"columns": ["name"], "rows": [["Mine"], ["Some day"]]}
    assert ask(text)["rows"] == [["Some day"]]


def test_sees_updates_and_deletes_in_key_order():
    world = Account("library", "M000001").world
    first, second, *_ = world.where("list_books")
    world.delete("list_books", first)
    world.delete("list_books", second)
    world.insert("list_books", **first)
    world.update("books", world.get("books", "B000002"), pages=1)
    assert ask("SELECT book_id, pages = 1 FROM books LIMIT 2", world)["rows"] == [
        ["B000001", False],
        ["B000002", True],
    ]
    kept = [[row["list_id"], row["book_id"]] for row in world.where("list_books")]
    assert ask("SELECT list_id, book_id FROM list_books", world)["rows"] == kept


def test_a_syntax_error_shows_its_place():
    assert "title, from, pa" in ask("SELECT title, from, pages FROM books")["error"]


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


def test_an_endless_query_is_stopped(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(sql.LIMITS, "cpu_seconds", 0.2)
        assert "limit of time" in ask(ENDLESS)["error"]
    assert ask("SELECT 2")["rows"] == [[2]]


def test_an_endless_query_holds_up_no_other(monkeypatch):
    monkeypatch.setitem(sql.LIMITS, "cpu_seconds", 600)
    world = Account("library", "M000001").world

    async def both():
        endless = asyncio.create_task(sql.query(world, ENDLESS))
        await asyncio.sleep(0)
        quick, overtook = await sql.query(world, "SELECT 1"), not endless.done()
        while not endless.done():
            for child in psutil.Process().children():
                with suppress(psutil.Error):
                    if "sql_process.py" in " ".join(child.cmdline()):
                        child.kill()
                        child.wait()
            await asyncio.sleep(0.05)
        return quick["rows"], overtook

    assert asyncio.run(both()) == ([[1]], True)
