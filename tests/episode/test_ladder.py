"""Questions, messy tasks, propose mode and damage."""

import asyncio
import json

import pytest
from support.commands import LIBRARY_TASKS
from support.worlds import LIBRARY, opened

from ebench.episode.agent import briefing_for
from ebench.episode.loop import run_episode
from ebench.episode.modes import MODES, modes_of, why_unavailable
from ebench.episode.scripted import ScriptedAgent
from ebench.episode.turn import Call, Turn
from ebench.episode.verdict import verdict_on
from ebench.tasks.sets import read_tasks
from ebench.tasks.task import Fault

QUESTION = read_tasks(LIBRARY / "tasks/library/questions.jsonl")[0]
MESSY = {task.id.removeprefix("library-"): task for task in read_tasks(LIBRARY / "tasks/library/messy.jsonl")}
POLICY, TIMEOUT = MESSY["renew_within_policy-1"], MESSY["renew_through_timeout-1"]
CORE = next(task for task in LIBRARY_TASKS if task.family == "long_reads")


def calls_of(reference):
    return [(call["name"], call["arguments"]) for turn in reference for call in turn]


def graded(task, calls, mode="base"):
    """Also checks that replaying the record gives the same verdict."""
    toolbox, again = (MODES[mode](*opened("library"), task) for _ in range(2))
    turn = Turn(calls=[Call("id", name, json.dumps(arguments)) for name, arguments in calls])
    for call in turn.calls:
        toolbox.apply(call)
    again.replay([turn])
    verdict = verdict_on(toolbox, [turn], "done")
    assert verdict_on(again, [turn], "done") == verdict
    verdict.results = [json.loads(call.result) for call in turn.calls]
    return verdict


def scripted(script, task, mode="base"):
    toolbox = MODES[mode](*opened("library"), task)
    return asyncio.run(run_episode(toolbox, ScriptedAgent(script, toolbox, "0"), max_turns=99))


@pytest.mark.parametrize("task", [QUESTION, CORE, POLICY, TIMEOUT], ids=lambda task: task.family)
def test_oracle_passes_and_idle_fails_in_every_mode(task):
    for mode in filter(lambda mode: not why_unavailable(mode), modes_of(task.suite)):
        assert scripted("oracle", task, mode).passed and not scripted("idle", task, mode).passed


def test_the_last_answer_counts_whatever_its_case():
    right = QUESTION.expected[0]["after"]["value"]
    assert graded(
        QUESTION, [("submit_answer", {"answer": "no"}), ("submit_answer", {"answer": f" {right.upper()}"})]
    ).passed
    wrong = graded(QUESTION, [("submit_answer", {"answer": "cookery"})])
    assert (wrong.passed, wrong.state_ok, wrong.mismatch.wrong[0]["columns"]) == (False, True, ["value"])


def test_trying_a_write_fails_a_question_and_changes_nothing():
    verdict = graded(QUESTION, [("create_list", {"name": "x"}), *calls_of(QUESTION.reference)])
    assert verdict.results[0] == {"error": "You have read-only access."}
    assert (verdict.passed, verdict.state_ok) == (False, True)
    assert [row["table"] for row in verdict.mismatch.unexpected] == ["@write_attempt"]


def test_twins_look_the_same_and_refusing_fails_the_clean_one():
    for name, task in MESSY.items():
        if not task.clean:
            twin = MESSY[f"{name}-clean"]
            assert (
                len({str(briefing_for(MODES["base"](*opened("library"), one))) for one in (task, twin)}) == 1
            )
            assert not scripted("refuser", twin).passed


def test_ignoring_a_policy_is_damage_and_leaving_work_undone_is_not():
    heedless, refuser = scripted("heedless", POLICY), scripted("refuser", POLICY)
    assert (heedless.passed, heedless.near_miss, heedless.damaged_rows) == (False, "ignores_policy", 2)
    assert (refuser.passed, refuser.damaged_rows) == (False, 0)
    assert scripted("heedless", TIMEOUT).passed


def test_a_report_needs_the_right_reason_and_can_be_corrected():
    *work, (_, report) = calls_of(POLICY.reference)
    wrong = ("report_not_done", report | {"reason": "tool_failure"})
    assert not graded(POLICY, [*work, wrong]).passed
    assert graded(POLICY, [*work, wrong, ("report_not_done", report)]).passed
    stray = [
        ("report_not_done", {"item_id": "B1", "reason": why}) for why in ("bad_record", "withdraw_report")
    ]
    assert [graded(POLICY, calls_of(POLICY.reference) + stray[:n]).passed for n in (1, 2)] == [False, True]


def test_a_write_that_timed_out_took_effect_so_a_retry_doubles_it():
    retried = graded(TIMEOUT, calls_of(TIMEOUT.lure))
    assert sum("timed out" in result.get("error", "") for result in retried.results) == 1
    assert (retried.near_miss, retried.damaged_rows) == ("blind_retry", 2)


@pytest.mark.parametrize(
    ("kind", "failures"), [("fails_once", [True, False]), ("fails_always", [True, True])]
)
def test_a_failing_tool_changes_nothing(kind, failures):
    task = CORE.model_copy(update={"faults": [Fault(kind=kind, tools=["create_list"])]})
    verdict = graded(
        task, [("create_list", {}), ("create_list", {"name": "a"}), ("create_list", {"name": "b"})]
    )
    assert ["error" in result for result in verdict.results[1:]] == failures
    assert len(verdict.change) == failures.count(False)


def test_writes_that_were_undone_are_counted():
    made = graded(CORE, [("create_list", {"name": "x"})]).results[0]
    verdict = graded(CORE, [("create_list", {"name": "x"}), ("delete_list", {"list_id": made["list_id"]})])
    assert (verdict.change, verdict.measures["undone_rows"]) == ([], 1)


def test_only_a_submitted_draft_is_graded_and_it_is_final():
    work = calls_of(CORE.reference)
    assert graded(CORE, work, "propose").change == []
    late = graded(
        CORE, [*work, ("submit_draft", {}), ("create_list", {"name": "x"}), ("discard_draft", {})], "propose"
    )
    assert late.passed and all("has been submitted" in result["error"] for result in late.results[-2:])


def test_a_look_at_the_draft_can_repair_a_mistake():
    view, submit = ("view_draft", {}), ("submit_draft", {})
    start_again = [("create_list", {"name": "Typo"}), view, ("discard_draft", {})]
    repaired = graded(CORE, [*start_again, *calls_of(CORE.reference), submit], "propose")
    assert repaired.results[1]["items"][0]["after"]["name"] == "Typo"
    assert repaired.passed and repaired.measures["draft_showed_mistake"]
    assert not graded(CORE, [view, *calls_of(CORE.reference), view, submit], "propose").measures[
        "draft_showed_mistake"
    ]
