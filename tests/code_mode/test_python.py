"""Python as models write it."""

import asyncio
import zoneinfo

import pytest
from support.cells import play, printed, toolbox_for

from ebench.episode.turn import Call

PROGRAMS = {
    "generators and del": ("def g():\n yield from (1, 2)\nx = list(g())\ndel x[0]\nf'{x=}'", "'x=[2]'"),
    "dataclasses": (
        "from __future__ import annotations\nfrom dataclasses import dataclass, asdict\n"
        "@dataclass(order=True)\nclass P:\n x: int\nmatch max(P(1), P(2)):\n case P(x=n): print(asdict(P(n)))",
        "{'x': 2}",
    ),
    "main guard": ("def main(): print('ran')\nif __name__ == '__main__':\n main()", "ran"),
    "pickle and copy": (
        "import copy, pickle, collections\nT = collections.namedtuple('T', 'a')\n"
        "pickle.loads(pickle.dumps(copy.deepcopy(T(1))))",
        "T(a=1)",
    ),
    "numbers": (
        "import statistics, heapq, decimal, fractions, operator\n"
        "statistics.median(heapq.nlargest(3, range(9))), decimal.Decimal('0.1') * 3",
        "(7, Decimal('0.3'))",
    ),
    "dates": (
        "from datetime import *\ndatetime.strptime('3 May 2026', '%d %B %Y') + timedelta(1)",
        "datetime.datetime(2026, 5, 4, 0, 0)",
    ),
    "text": (
        "import re, unicodedata\nprint(re.sub(r'\\N{EM DASH}', '-', 'é—'), 'é'.encode('cp1252'), '\\ud800')",
        "é- b'\\xe9' \\ud800",
    ),
    "modules that are fetched": (
        "import shlex, html.parser, email.utils, xml.etree.ElementTree as E, secrets, tomllib\n"
        "shlex.split('a \"b c\"'), E.fromstring('<a/>').tag",
        "(['a', 'b c'], 'a')",
    ),
    "thread pools": (
        "from concurrent.futures import ThreadPoolExecutor, as_completed\nwith ThreadPoolExecutor(8) as pool:\n"
        " print(sorted(f.result() for f in as_completed([pool.submit(abs, -n) for n in range(3)])))",
        "[0, 1, 2]",
    ),
    "threads": (
        "import threading\nt = threading.Thread(target=print, args=[1])\nt.start()\nt.join()\nt.is_alive()",
        "1\nFalse",
    ),
    "asyncio": (
        "import asyncio\nasync def f(n):\n await asyncio.sleep(60 * n)\n return await asyncio.to_thread(abs, -n)\n"
        "async def main(): return await asyncio.gather(f(2), f(1))\nprint(asyncio.run(main()))\nawait f(3)",
        "[2, 1]\n3",
    ),
    "sleep": ("import time\nt = time.monotonic()\ntime.sleep(3600)\ntime.monotonic() - t", "3600.0"),
    "waiting for a deadline": (
        "import time\nend, tries = time.time() + 3, 0\nwhile time.time() < end:\n tries += 1\n time.sleep(1)\ntries",
        "3",
    ),
    "a thread pool by its long name": (
        "from concurrent.futures.thread import ThreadPoolExecutor\nlist(ThreadPoolExecutor().map(abs, [-1]))",
        "[1]",
    ),
    "a traceback that the code prints": (
        "import traceback\ntry: get_book('nope')\nexcept ToolError as e:\n"
        " print([frame.filename for frame in traceback.extract_tb(e.__traceback__)])",
        "['<cell 1>', '<tools>']",
    ),
    "stderr and logging": (
        "import sys, logging\nsys.stdout.reconfigure(encoding='utf-8')\nprint(1, file=sys.stderr)\nlogging.error('x')",
        "1\nERROR:root:x",
    ),
    "exit": ("print(1, end='')\nexit()\nprint(2)", "1"),
    "no code": ("# nothing", ""),
    "ways to pass arguments": (
        "get_book('B000001') == get_book(book_id='B000001') == get_book({'book_id': 'B000001'})",
        "True",
    ),
    "a date as an argument": (
        "import datetime\ncreate_list(datetime.date(2026, 1, 2))['name']",
        "'2026-01-02'",
    ),
    "a hidden tool": ("list_loans = list_loans()\ndel list_loans\nlist_loans()['page']", "1"),
    "a caught refusal": (
        "try:\n get_book('nope')\nexcept ToolError as e:\n print(e)",
        "Not found in books: nope.",
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_ordinary_python_works(name):
    code, expected = PROGRAMS[name]
    assert printed(code) == expected


def test_help_describes_a_tool():
    assert "get_book(book_id)\n    Get a book's genre" in printed("help(get_book)")


@pytest.mark.skipif("Asia/Tokyo" not in zoneinfo.available_timezones(), reason="no time zones are installed")
def test_time_zones_work():
    code = "import datetime, zoneinfo\ndatetime.datetime.now(zoneinfo.ZoneInfo('Asia/Tokyo')).isoformat()"
    assert printed(code) == "'2026-06-15T19:00:00+09:00'"


def test_the_clock_stands_at_the_tasks_time():
    code = """
import time
from datetime import date, datetime
time.sleep(5)
print(datetime.now(), date.today(), datetime.fromtimestamp(time.time()), time.strftime("%H:%M"), sep="|")
"""
    assert printed(code) == "2026-06-15 10:00:00|2026-06-15|2026-06-15 10:00:05|10:00"


def test_randomness_and_set_order_repeat():
    code = "import random, uuid\nrandom.random(), random.Random().random(), uuid.uuid4(), set('abcdefgh')"
    assert printed(code) == printed(code)


def test_variables_last_through_errors_but_not_into_another_episode():
    episode = play("import json\njson.mark = x = 1\n1 / 0", "x + 1")
    assert episode.results[1] == {"output": "2\n"}
    assert printed("import json\n'x' in globals(), hasattr(json, 'mark')") == "(False, False)"


def test_a_traceback_has_only_the_codes_own_lines_and_earlier_writes_stand():
    episode = play(
        "import json\ndef load():\n    try: json.loads('{')\n    except ValueError: get_book('nope')",
        "create_list(name='Kept')\nprint('so far')\nload()",
    )
    result = episode.results[1]
    files = [line.strip() for line in result["error"].splitlines() if line.lstrip().startswith("File")]
    assert files == [
        'File "<cell 1>", line 3, in load',
        'File "<cell 2>", line 3, in <module>',
        'File "<cell 1>", line 4, in load',
    ]
    assert "except ValueError: get_book('nope')" in result["error"]
    assert result["error"].endswith("\nToolError: Not found in books: nope.")
    assert result["output"] == "so far\n"
    assert [row["after"]["name"] for row in episode.verdict.change] == ["Kept"]
    assert episode.calls[1].status == "refused"
    assert episode.verdict.trajectory_ok


def test_a_syntax_error_shows_its_line_and_runs_nothing():
    episode = play("create_list(name='Never')\nif x\n")
    assert 'File "<cell 1>", line 2\n    if x' in episode.results[0]["error"]
    assert episode.verdict.change == []


def test_a_malformed_inner_call_counts_against_the_trajectory():
    episode = play("try:\n get_book(id=3)\nexcept ToolError as e:\n print(e)")
    assert "Invalid arguments for get_book" in episode.results[0]["output"]
    assert not episode.verdict.trajectory_ok


@pytest.mark.parametrize("arguments", ["print(1)", "{}", '{"code": 1}', '{"script": "1"}'])
def test_a_malformed_exec_code_is_a_tool_error(arguments):
    asyncio.run(toolbox_for().run(call := Call("1", "exec_code", arguments)))
    assert call.status == "malformed"
