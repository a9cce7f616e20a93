from playwright.sync_api import expect
from support.runs import Outcome, reply, task, write_run

from ebench.episode.conduct import RequestVerdict
from ebench.metrics import open_runs
from ebench.report import report_on


def test_a_conversation_shows_its_user_its_requests_and_who_spoke(tmp_path, opened):
    requests = [{"messages": ["Request 1"], "turns": 1, "expected": [0]}]
    turns = [reply("Which?"), reply("<b>This</b>", speaker="user", fault="dropped"), reply()]
    verdicts = [RequestVerdict("task", False, True, ["waits"], False, 1.0)]
    failed = Outcome(False, turns, {"requests": verdicts})
    results = [("a", task(1, suite="dialogues", requests=requests), [failed], "base", "sim")]
    report_on(open_runs(write_run(tmp_path / "run", results)), tmp_path / "report.html", None)
    page = opened(tmp_path / "report.html")
    expect(page.locator("#board")).to_contain_text("The user was played by sim.")
    page.click("#episode-rows tr")
    expect(page.locator("#episode dl")).to_contain_text("1. task: failed (waits)")
    expect(page.locator("#transcript .user")).to_contain_text("Simulator fault (dropped)")
    expect(page.locator("#transcript .user .said")).to_have_text("<b>This</b>")
