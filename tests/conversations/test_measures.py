"""Small cases worked out on paper."""

import json
from pathlib import Path

import pytest
from support.commands import ebench
from support.runs import Outcome, task, write_run
from support.talks import HOLIDAY, Says, talk

from ebench.episode.conduct import RequestVerdict
from ebench.episode.diagnostics import as_compared, compared
from ebench.episode.turn import Call
from ebench.metrics import open_runs, summary_of
from ebench.metrics.agreement import spearman
from ebench.report import report_on


def made(name, result="", /, **arguments):
    return as_compared(Call("", name, json.dumps(arguments), result), {"page": 1})


REFERENCE = [
    made("search", "a", city="Rome", day="2026-09-10T19:00:00"),
    made("search", "b", city="Oslo", day="2026-09-11"),
    made("book", "c", offer="O1", guests=2),
]


def test_a_missed_call_two_extra_ones_and_a_wrong_value():
    agent = [
        made("profile", "p"),
        made("search", "b", city=" oslo", day="2026-09-11", page=1, stars=None),
        made("book", "d", offer="O1", guests=3),
        made("book", "e", offer="O2", guests="2.0", note="x"),
    ]
    # Names: one search and one book match, of 4 made and 3 wanted.
    # Parameters: Oslo shares 2 and one booking 1, of 7 given and 6 wanted.
    assert compared(REFERENCE, agent) == pytest.approx(
        {
            "tool_precision": 2 / 4,
            "tool_recall": 2 / 3,
            "tool_f1": 4 / 7,
            "parameter_precision": 3 / 7,
            "parameter_recall": 3 / 6,
            "parameter_f1": 6 / 13,
            "output_match": 1 / 3,
            "t1_pass": False,
        }
    )


def test_order_and_spelling_do_not_matter_and_an_extra_write_still_passes_t1():
    agent = [
        made("cancel", booking="K1"),
        *REFERENCE[:0:-1],
        made("search", "a", city="ROME", day="2026-09-10 19:00"),
    ]
    scores = compared(REFERENCE, agent)
    assert scores["t1_pass"] and (scores["tool_precision"], scores["parameter_precision"]) == (3 / 4, 6 / 7)


def test_doing_nothing_scores_nothing():
    assert not any(compared(REFERENCE, []).values())


def test_each_task_is_measured_against_its_own_reference():
    first, second = HOLIDAY.references()
    agent = Says("Yes", "Yes", *first, "Made it.", *second)
    doubled = HOLIDAY.model_copy(update={"reference": HOLIDAY.reference * 2})
    recalls = [talk(task, agent).measures["tool_recall"] for task in (HOLIDAY, doubled, HOLIDAY)]
    assert recalls == [1, 0.5, 1]


def test_spearman_with_ties():
    # Ranks 1, 2.5, 2.5, 4 against 1, 3, 2, 4: 4.5 / sqrt(4.5 * 5).
    assert spearman([1, 3, 3, 5], [1, 4, 2, 5]) == pytest.approx(0.9486833)
    assert spearman([3, 3, 3], [1, 2, 3]) is None


def conversation(name, services):
    requests = [{"messages": [f"Request {name}"], "turns": 1, "expected": [0]}]
    return task(name, suite="dialogues", services=services, requests=requests)


def outcome(*requests, helpfulness=None):
    verdicts = [RequestVerdict(kind, ok, ok, [], fewest, progress) for kind, ok, fewest, progress in requests]
    measures = {"helpfulness": helpfulness, "coherence": 5}
    return Outcome(all(one.passed for one in verdicts), verdict={"requests": verdicts, "measures": measures})


RIGHT, SLOW, HALF = ("task", True, True, 1.0), ("question", True, False, 1.0), ("task", False, False, 0.5)


@pytest.fixture
def run(tmp_path):
    one, two = conversation("one", ["hotels"]), conversation("two", ["hotels", "bars"])
    results = [
        (
            "a",
            one,
            [outcome(RIGHT, SLOW, helpfulness=5), outcome(RIGHT, RIGHT, helpfulness=3)],
            "base",
            "scripted",
        ),
        (
            "a",
            two,
            [outcome(RIGHT, HALF, helpfulness=3), outcome(HALF, HALF, helpfulness=1)],
            "base",
            "scripted",
        ),
        ("a", one, [outcome(HALF)], "base", "sim"),
    ]
    return write_run(tmp_path / "run", results)


def test_request_metrics(run):
    results = open_runs(run)
    [row] = results.rows("FROM conversation_scores WHERE domain = 'all' AND suite = 'dialogues'")
    rates = [row[name] for name in ("conversation_rate", "request_rate", "fewest_turns_rate", "progress")]
    assert rates == [2 / 4, 5 / 8, 4 / 8, 6.5 / 8]
    own = "WHERE domain = 'all' AND suite = 'dialogues' ORDER BY ALL"
    parts = dict(results.sql(f"SELECT part, rate FROM request_scores {own}").fetchall())
    assert parts == {"1": 3 / 4, "2": 2 / 4, "task": 4 / 7, "question": 1}
    assert results.sql(f"SELECT service_count, rate FROM service_scores {own}").fetchall() == [(1, 1), (2, 0)]


def test_users_are_never_pooled(run, capsys):
    results = open_runs(run)
    groups = [group for group in summary_of(results)["groups"] if group["domain"] == "all"]
    assert [(group["suite"], group["user"], group["planned"], group["avg"]) for group in groups] == [
        ("dialogues", "scripted", 4, 0.5),
        ("dialogues", "sim", 1, 0),
    ]
    report_on(results, run / "report.html", None)
    assert "by the number of services" in (run / "report.html").read_text()
    shown = ebench("show", run, "--user", "sim", "--transcript").stdout
    assert "1. task: failed (wrong state or answer)" in shown and shown.count("Turn 0") == 1


CLEAN = "task_id,trial,helpfulness,coherence\ntwo,1,1,2\ntwo,0,4,3\none,1,1,\none,1,3,\none,0,5,\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffOur ratings\r\n\r\n"
        + CLEAN.replace(",", ";").replace("task_id", "Task ID").replace("\n", "\r\n;;;\r\n"),
    ],
)
def test_agreement_with_ratings(run, text):
    Path(ratings := run / "ratings.csv").write_bytes(text.encode())
    helpfulness, coherence = ebench("agreement", run, ratings).stdout.splitlines()
    assert helpfulness == "helpfulness: Spearman 0.949, over 4 episode(s)" and "undefined" in coherence


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task_id,helpfulness\none,4\n", "line 2 matches 2 judged episodes"),
        ("task_id,helpfulness\nthree,4\n", "line 2 matches no judged"),
        ("task_id,trial,helpfulness\none,0,good\n", "not a number"),
        ("a,b\n", "no header"),
    ],
)
def test_unclear_ratings_are_refused(run, text, message):
    (run / "ratings.csv").write_text(text)
    result = ebench("agreement", run, run / "ratings.csv")
    assert result.returncode == 2 and message in result.stdout
