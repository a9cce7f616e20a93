"""The report in a real browser."""

import csv
import json
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from support.runs import OTHER_ROW, ROW, Outcome, costing, reply, task, write_run

from ebench.episode.turn import Call, Turn
from ebench.grading import Mismatch
from ebench.metrics import open_runs
from ebench.report import attachments, report_on

HOSTILE = '</script><img src=x onerror="document.title=1"><!--<script>'
FORMULA = "=SUM(1,2)|</svg><b>"
FOUR_STARS = ROW | {"after": {"stars": 4}}


def wrong_stars():
    code = Call(
        "1", "exec_code", '{"code": "print(6 * 7)"}', "42", inner=[Call("2", "get_song", "{}", HOSTILE)]
    )
    turns = [Turn(calls=[code], reply=json.dumps({"reasoning_content": "Let me think."})), reply(HOSTILE)]
    mismatch = Mismatch(
        unexpected=[OTHER_ROW], wrong=[{"expected": ROW, "actual": FOUR_STARS, "columns": ["stars"]}]
    )
    verdict = {"change": [FOUR_STARS, OTHER_ROW], "mismatch": mismatch, "near_miss": "off by one"}
    return Outcome(False, turns, verdict)


def reported(run, **options):
    report_on(open_runs(run, **options), run / "report.html", None)
    return run / "report.html"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    tasks = [task(1, request=HOSTILE), task(2), task(3, domain="shop")]
    results = [
        (model, one, [1, 1], mode) for model in ("big", "small") for one in tasks for mode in ("base", "code")
    ]
    results += [
        (FORMULA, tasks[0], [1, wrong_stars()]),
        (FORMULA, tasks[1], [0, None]),
        (FORMULA, tasks[2], [1, 1]),
    ]
    models = {
        "big": costing(20) | {"variant_of": "tuned", "variant": "step-900"},
        "small": costing(0.51234) | {"variant_of": "tuned", "variant": "step-1000"},
    }
    return write_run(tmp_path_factory.mktemp("a run #1"), results, models)


def saved(page, block, button):
    with page.expect_download() as download:
        page.locator(".block", has=page.get_by_role("heading", name=block, exact=True)).get_by_title(
            f"Save as {button}"
        ).click()
    return download.value.path().read_text("utf-8-sig")


@pytest.mark.parametrize("inline_bytes", [attachments.INLINE_BYTES, 0])
def test_from_the_failures_to_a_receipt(run, opened, monkeypatch, inline_bytes):
    monkeypatch.setattr(attachments, "INLINE_BYTES", inline_bytes)
    page = opened(reported(run))
    assert (run / "report_files").exists() == (inline_bytes == 0)
    page.select_option("[name=outcome]", "failed")
    expect(page.locator("#episode-rows tr")).to_have_count(2)
    page.locator("#episode-rows tr", has_text="off by one").click()
    expect(page.locator("#receipt .differs td")).to_have_text(["stars", "1", "5", "4"])
    expect(page.locator("#receipt .badge")).to_have_text(["wrong", "extra"])
    expect(page.locator("#episode dl")).to_contain_text(
        f"world world-1, task {task(1, request=HOSTILE).content_hash()}"
    )
    expect(page.locator("#episode blockquote")).to_have_text(HOSTILE)
    expect(page.locator("#transcript .said")).to_have_text(["Let me think.", HOSTILE])
    expect(page.locator("#transcript pre")).to_have_text(["print(6 * 7)", HOSTILE, "42"])
    expect(page.locator("img")).to_have_count(0)


def test_the_top_of_the_page_names_a_model_and_its_price(run, opened):
    page = opened(reported(run))
    expect(page.locator(".card", has_text="Best value")).to_contain_text("small 100.0%Avg@2$0.512per task")
    price = page.locator("[data-title=Price] .block").first
    expect(price.locator("circle")).to_have_count(2)
    expect(price).to_contain_text(f"cost is unknown: {FORMULA} (50.0%)")
    expect(page.locator("[data-title=Leaderboard]")).to_contain_text("50.0% to 66.7%")
    expect(page.locator("[data-title=Leaderboard]")).to_contain_text("On the 2 tasks that all completed")
    expect(page.locator("[data-title=Variants] svg")).to_contain_text("step-900 step-1000")


def test_a_number_leads_to_its_episodes_and_back(run, opened):
    page = opened(reported(run))
    page.locator("[data-title=Capabilities] svg a").nth(1).click()
    expect(page.locator("#episode-rows td:first-child")).to_have_text(["3", "3"])
    expect(page.locator("[name=model]")).to_have_value("big")
    page.go_back()
    expect(page.locator("#episode-count")).to_have_text("1 to 17 of 17")
    page.locator("#switches").get_by_text("code").click()
    expect(page.locator("#episode-count")).to_have_text("1 to 12 of 12")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_names_stay_text_in_what_is_saved(run, opened):
    page = opened(reported(run))
    rows = list(csv.DictReader(saved(page, "Scores", "CSV").splitlines()))
    assert [(row["Model"], row["$ per task"]) for row in rows] == [
        ("big", "20"),
        ("small", "0.51234"),
        (f"'{FORMULA}", ""),
    ]
    assert [float(rows[2][f"Avg@2, {end}"]) for end in ("low", "high")] == pytest.approx([1 / 2, 2 / 3])
    assert float(rows[0]["95% interval, low"]) == pytest.approx(3 / (3 + 1.959964**2))
    assert (rows[0]["Avg@2, low"], rows[0]["95% interval, high"], rows[0]["Could rank, low"]) == (
        "1",
        "1",
        "1",
    )
    assert r"| =SUM(1,2)\|\</svg\>\<b\> |" in saved(page, "Scores", "Markdown")
    assert FORMULA in ElementTree.fromstring(saved(page, "Pass^k: all of k tries pass", "SVG")).itertext()
    with page.expect_download() as download:
        page.click("#save-episodes")
    episodes = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    costs = {row["model"]: row["cost_usd"] for row in episodes}
    assert costs == {"big": "20", "small": "0.51234", f"'{FORMULA}": ""}


def test_a_page_without_its_files_says_what_it_needs(run, opened, monkeypatch, tmp_path):
    monkeypatch.setattr(attachments, "INLINE_BYTES", 0)
    moved = reported(run).rename(tmp_path / "moved.html")
    page = opened(moved, allowed_error="Failed to load resource: net::ERR_FILE_NOT_FOUND")
    page.click("#episode-rows tr")
    expect(page.locator("#episode .notice")).to_contain_text("Keep that folder beside this page")


def test_a_public_page_lists_episodes_without_their_content(run, opened):
    page = opened(reported(run, public=True))
    page.click("#episode-rows tr")
    expect(page.locator("#episode dl")).to_contain_text("big, base mode")
    expect(page.locator("#episode blockquote, #receipt, #transcript")).to_have_count(0)


def test_scripted_agents_are_plotted_against_tool_calls(tmp_path, opened):
    results = [("oracle", task(1), [Outcome(True, [reply(calls=3, usage=None)])]), ("idle", task(1), [0])]
    page = opened(
        reported(write_run(tmp_path, results, {name: {"scripted": name} for name in ("oracle", "idle")}))
    )
    expect(page.locator("#board .notice")).to_contain_text("scripted agents, not language models")
    expect(page.locator("[data-title=Price] h3")).to_have_text("Avg@1 against tool calls")
    expect(page.locator("[data-title=Price] circle")).to_have_count(2)


def test_a_run_with_nothing_graded_still_opens(tmp_path, opened):
    page = opened(reported(write_run(tmp_path, [("a", task(1), [None, None])])))
    expect(page.locator("#episode-count")).to_have_text("No episode matches.")
    expect(page.locator("#board")).to_contain_text("0 of 2 episodes are graded")


def test_a_kind_of_mess_leads_to_its_episodes_and_their_policy(tmp_path, opened):
    messy = task(1, suite="messy", mess="policy", policy="No gifts.")
    twin = task("1-clean", suite="messy", mess="policy", policy="No gifts.", clean=True)
    page = opened(reported(write_run(tmp_path, [("a", messy, [0]), ("a", twin, [1])])))
    heat_map = page.locator(".block", has_text="Avg@1 by kind of mess")
    expect(heat_map.locator("svg a text")).to_have_text(["0.0%", "100.0%", "0.0%"])
    heat_map.locator("svg a").last.click()
    expect(page.locator("#episode-rows td:first-child")).to_have_text(["1"])
    page.click("#episode-rows tr")
    expect(page.locator("#episode dl")).to_contain_text("No gifts.")
