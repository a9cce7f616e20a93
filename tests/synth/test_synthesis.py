"""`ebench synth` with scripted models over HTTP."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from support.authors import authors, billed_usd, call, configure, results, started
from support.commands import ebench, finish, write_model
from support.worlds import opened, query

from ebench.synth.generating import generator_assignments
from ebench.synth.steps import Steps
from ebench.tasks.sets import read_tasks

SYNTH = ["synth", "library", "--generator", "maker", "--validators", "sure,sure,shaky", "--weak", "weak"]
FATES = [
    *("kept", "kept after second tries", "no change", "no intent", "too many calls", "sql alone", "leaks"),
    *("not rewritten", "not reproduced", "easy", "surplus", "same request"),
]
USERS = [task.user for task in generator_assignments(*opened("library"), len(FATES), seed=0, max_calls=1)]
OVERDUE = "SELECT book_id FROM loans WHERE member_id = $user AND NOT returned AND due_on < $now::DATE"
FIND = "loans = [loan for page in (1, 2, 3) for loan in list_loans(page=page)['items']]"


def case(opening):
    user = re.search(r"Signed in as (\w+)", opening)[1]
    fate = FATES[USERS.index(user)]
    days = 14 if fate == "same request" else 14 + USERS.index(user)
    books = [row["book_id"] for row in query("library", OVERDUE, user=user)]
    return fate, days, [call("renew_loan", book_id=book, days=days) for book in books]


def maker(opening):
    fate, days, renewals = case(opening)
    if "Intent:" in opening:
        text = f"Renew my overdue loans for {days} days."
        good = [call("submit_request", request=text)]
        leaking = [call("submit_request", request=f"{text} One is {renewals[0]['arguments']['book_id']}.")]
        return {"leaks": [leaking], "not rewritten": [], "kept after second tries": [leaking, good]}.get(
            fate, [good]
        )
    needs = ["boundary"] if fate == "kept after second tries" else ["filtering"]
    submit = [call("submit_intent", intent="Renew the overdue loans.", found_values=[], capabilities=needs)]
    look, find = [call("query_sql", sql=OVERDUE)], [call("exec_code", code=FIND)]
    return {
        "kept after second tries": [renewals, submit, [call("start_over")], find, renewals, submit],
        "no change": [find, submit],
        "no intent": [find, renewals],
        "too many calls": [find * 9, renewals, submit],
        "sql alone": [look, renewals, submit],
    }.get(fate, [look, find, renewals, submit])


def validator(*fails_at):
    def script(opening):
        fate, _, renewals = case(opening)
        return [[call("query_sql", sql=OVERDUE), *renewals[fate in fails_at :]]]

    return script


def weak(opening):
    fate, _, renewals = case(opening)
    return [renewals] if fate == "easy" else []


def test_every_step_and_drop_under_one_cap_that_is_then_raised(project):
    scripts = {"sure": validator("not reproduced"), "shaky": validator("kept after second tries")}
    with authors(maker=maker, weak=weak, **scripts) as server:
        configure(server, "maker", "sure", "shaky", "weak")
        command = [*SYNTH, "--candidates", 13, "--per-capability", 1, "--max-calls", 25]
        # Validation runs from $0.14 to $0.18, so the cap falls within it in whatever order replies come.
        stopped = finish(started(*command, "budget_usd=0.16"), timeout=600)
        assert stopped.returncode == 1 and "Raise budget_usd" in stopped.stdout, stopped.stdout
        assert "validate: 15 episode(s)" in stopped.stdout and "weak:" not in stopped.stdout, stopped.stdout
        assert round(billed_usd(server), 2) in (0.15, 0.16)
        assert not Path("tasks/library/synth.jsonl").exists()

        done = finish(started(*command, "budget_usd=5"), timeout=600)
        assert done.returncode == 0, done.stdout
        assert f"Kept 2 of 13 candidates. Spent: ${billed_usd(server):.2f}." in done.stdout
        # Two candidates are for one user, and `sure` has two trials. No other request may be sent twice.
        sent = Counter(request.raw for request in server.requests if request.body["model"] != "sure")
        assert max(sent.values()) == 1
        assert any(
            result.get("columns") == ["book_id"] and result["rows"] for result in results(server, "sure")
        )
        offered = {
            request.body["model"]: {tool["function"]["name"] for tool in request.body["tools"]}
            for request in server.requests
        }
        public = set(opened("library")[0].tools)
        assert (offered["weak"], offered["sure"]) == (public, public | {"query_sql", "exec_code"})

        received = server.received
        assert ebench(*command, "budget_usd=5").returncode == 0
        assert "was started with --seed 0, not 1" in ebench(*command, "--seed", 1).stdout
        assert "Kept 3 of 13" in ebench(*command, "--per-capability", 2).stdout
        assert len(read_tasks(Path("tasks/library/synth.jsonl"))) == 3
        assert ebench(*command).returncode == 0
        assert server.received == received

    assert json.loads(Path("tasks/library/synth.json").read_text())["dropped"] == {
        "generate": dict.fromkeys(
            ["no change", "no usable intent", "too many calls", "targets found by SQL alone"], 1
        )
        | {"same change as another": 1},
        "rewrite": {"leak": 1, "no usable intent": 1, "same request as another": 1},
        "validate": {"reproduced by 1 of 3": 1},
        "weak": {"solved by the weak model": 1},
        "balance": {"its capabilities are covered": 1},
    }
    first, second = read_tasks(Path("tasks/library/synth.jsonl"))
    assert (first.request, first.user) == ("Renew my overdue loans for 14 days.", USERS[0])
    assert second.made_by == {
        "generator": ["maker"],
        "reproduced_by": ["sure", "sure"],
        "not_reproduced_by": ["shaky"],
        "not_solved_by": ["weak"],
    }
    for task in (first, second):
        assert [{one["name"] for one in turn} for turn in task.reference] == [{"list_loans"}, {"renew_loan"}]
    assert ebench("check", "library").returncode == 0
    assert (
        "Plan: 6 episodes"
        in ebench("run", "model=oracle", "domain=library", "suite=synth", "dry_run=true").stdout
    )

    shutil.copy("runs/synth-library-synth/generate/tasks/library/assignments.jsonl", "tasks/library")
    assert "cannot run" in ebench("run", "domain=library", "suite=assignments", "dry_run=true").stdout
    assert "no scores" in ebench("regrade", "runs/synth-library-synth/validate", "--out", "again").stdout
    assert "Unknown mode" in ebench("run", "domain=library", "mode=validating", "dry_run=true").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--validators", "sure,shaky"], "takes three models"),
        (["--validators", "sure,sure,oracle"], "scripted agent"),
        (["--weak", "gpt-5_5"], "needs OPENAI_API_KEY"),
        (["--weak", "waek"], 'Did you mean "weak"'),
        (["--suite", "core"], "holds other tasks"),
        (["--suite", "messy"], "cannot name a suite"),
        (["trials=3"], 'Unknown setting "trials"'),
        (["out=envs"], "holds other files"),
        (["--candidates", 1000], "may pass the default cap of $25"),
    ],
)
def test_bad_set_ups_are_refused_before_any_model_is_called(
    project, dead_url, monkeypatch, arguments, message
):
    monkeypatch.setattr(Steps, "run", lambda *_: pytest.fail("a step began"))
    for name in ("maker", "sure", "shaky", "weak"):
        write_model(name, base_url=dead_url, price={"input": 1, "output": 1})
    refused = ebench(*SYNTH, *arguments)
    assert refused.returncode == 2 and message in refused.stdout, refused.stdout
