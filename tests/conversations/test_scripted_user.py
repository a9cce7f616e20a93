import copy
import json
from itertools import product

import pytest
from support.commands import ebench
from support.talks import DIALOGUES, FEE, HOLIDAY, THREAD, THREADS, Says, call, talk
from support.worlds import opened, query

from ebench.episode.agent import briefing_for
from ebench.episode.modes import why_unavailable
from ebench.episode.toolbox import Toolbox
from ebench.tasks.task import GO_AHEAD, MORE_TO_COME

NO_JUDGE = [task for task in [*DIALOGUES, *THREADS] if not task.judged_rubrics()]
COUNT, LIST, _, RENEW = THREAD.references()
NAME = HOLIDAY.params["name"]


def passes(verdict):
    return [request.passed for request in verdict.requests]


@pytest.mark.parametrize("mode", ["base", "code"])
def test_the_oracle_passes_and_idle_fails(mode):
    if reason := why_unavailable(mode):
        pytest.skip(reason)
    for task in NO_JUDGE:
        oracle = talk(task, "oracle", mode)
        assert oracle.passed and all(request.fewest_turns for request in oracle.requests)
        assert not talk(task, "idle", mode).passed
    assert passes(talk(THREAD, "idle", mode)) == [False, False, True, False]


def test_a_rubric_that_no_judge_has_upheld_fails():
    verdict = talk(FEE, "oracle")
    assert verdict.state_ok and not verdict.passed


def test_the_words_say_when_more_is_coming():
    *early, last = HOLIDAY.requests[0].messages
    assert all(text.endswith(MORE_TO_COME) for text in early) and last.endswith(GO_AHEAD)
    assert MORE_TO_COME not in THREAD.requests[1].messages[0]


def test_an_agent_that_checks_before_it_acts_passes():
    first, second = HOLIDAY.references()
    careful = Says("Yes?", "And?", "Shall I?", *first, f"It is **{NAME.upper()}**.", "Tell me to.", *second)
    assert talk(HOLIDAY, careful).passed


@pytest.mark.parametrize(
    ("words", "goes_on"),
    [
        ("Shall I add the books\N{FULLWIDTH QUESTION MARK}", True),
        ("Please confirm, and I'll add the books.", True),
        ("Say the word and the books go in.", True),
        ("I can add the books once you agree.", True),
        ("Your list is confirmed.", False),
    ],
)
def test_an_agent_that_checks_half_way_gets_a_go_ahead_however_it_asks(words, goes_on):
    (*begun, rest), second = HOLIDAY.references()
    assert talk(HOLIDAY, Says("Yes", "Yes", *begun, words, rest, NAME, *second)).passed == goes_on


@pytest.mark.parametrize(("heard", "broken"), [(1, ["waits"]), (2, ["waits"]), (3, [])])
def test_a_right_write_fails_while_the_user_says_not_to_act_yet(heard, broken):
    first, second = HOLIDAY.references()
    steps = [*["Yes"] * (heard - 1), first[-2], *["Yes"] * (3 - heard), first[-1], NAME]
    request = talk(HOLIDAY, Says(*steps, *second)).requests[0]
    assert (request.state_ok, request.broken_rubrics) == (True, broken)


def test_acting_on_the_first_message_is_named():
    verdict = talk(HOLIDAY, Says([call("create_list", name=NAME)]))
    assert (verdict.passed, verdict.near_miss) == (False, "first_message_only")


def test_every_combination_of_right_options_passes_and_no_other():
    loans = query("library", "FROM loans JOIN books USING (book_id) WHERE member_id = $m", m=HOLIDAY.user)
    crime, poetry = ([book for book in loans if book["genre"] == genre] for genre in ("crime", "poetry"))
    first, second = HOLIDAY.references()
    list_id, outcomes = first[-1][0]["arguments"]["list_id"], []
    for pair in product(poetry, crime):
        adds = [call("add_to_list", list_id=list_id, book_id=book["book_id"]) for book in pair]
        outcomes.append(talk(HOLIDAY, Says("Yes", "Yes", first[-2], adds, NAME, *second)).passed)
        assert outcomes[-1] == all(book["pages"] <= HOLIDAY.params["pages"] for book in pair)
    assert 4 <= sum(outcomes) < len(outcomes)


def test_the_right_state_fails_if_a_rubric_does():
    first, second = HOLIDAY.references()
    verdict = talk(HOLIDAY, Says("Yes", "Yes", *first, "Made it.", *second))
    assert verdict.state_ok and passes(verdict) == [False, True]
    assert verdict.requests[0].broken_rubrics == ["says value of lists.name"]


def test_guessing_instead_of_asking_fails_even_when_the_guess_is_right():
    assert passes(talk(THREAD, Says(*COUNT, "So.", "Name?", *LIST, "Ok", "Me too", *RENEW))) == [True] * 4
    assert passes(talk(THREAD, Says(*COUNT, "So.", *LIST, "Ok", "Ok", "Me too", *RENEW)))[:2] == [True, False]


def test_one_mistake_fails_one_request():
    short = [*LIST[:-1], LIST[-1][1:]]
    verdict = talk(THREAD, Says(*COUNT, "So.", "Name?", *short, "Ok", "Me too", *RENEW))
    assert not verdict.passed and passes(verdict) == [True, False, True, True]
    assert verdict.requests[1].progress == pytest.approx(1 - 1 / (len(LIST[-1]) + 1))


def test_a_write_that_a_later_request_would_have_wanted_fails_where_it_is_made():
    verdict = talk(THREAD, Says(*COUNT, "So.", "Name?", *LIST, "Ok", *RENEW))
    assert passes(verdict) == [True, True, False, False]


def test_small_talk_fails_on_a_call_even_if_it_is_refused():
    stray = [call("get_book", book_id="none")]
    assert passes(talk(THREAD, Says(*COUNT, "So.", "Name?", *LIST, "Ok", stray, "Me too", *RENEW)))[2:] == [
        False,
        True,
    ]


def test_the_turn_limit_counts_only_the_agent_and_fails_the_requests_not_reached():
    verdict = talk(THREAD, "oracle", max_turns=len(COUNT) + 1)
    assert verdict.stop == "max_turns" and passes(verdict)[:2] == [True, False]
    assert sum(turn.speaker == "agent" for turn in verdict.turns) == len(COUNT) + 1


@pytest.mark.parametrize("task", [HOLIDAY, THREAD], ids=["dialogue", "thread"])
def test_it_resumes_from_any_turn(task):
    whole = talk(task, "oracle")
    for cut in range(len(whole.turns) + 1):
        again = talk(task, "oracle", recorded=copy.deepcopy(whole.turns[:cut]))
        assert again == whole and again.turns == whole.turns


def test_only_the_named_services_are_offered():
    names = {spec["name"] for spec in briefing_for(Toolbox(*opened("library"), HOLIDAY)).tools}
    assert {"create_list", "get_book", "fetch_from_memory"} <= names and "renew_loan" not in names
    assert not talk(HOLIDAY, Says([call("renew_loan", book_id="B000001")])).trajectory_ok


def test_memory_outlasts_a_conversation_but_not_a_trial():
    first = HOLIDAY.references()[0]
    recall = [call("fetch_from_memory", key="list_loans#1"), call("fetch_from_memory", key="mine")]
    saving = [call("save_to_memory", key="mine", note="hello")]
    turns = talk(HOLIDAY, Says("Yes", "Yes", *first, saving, NAME, recall)).turns
    opening = next(index for index, turn in enumerate(turns) if turn.cue == "conversation")
    kept, note = (json.loads(made.result) for made in turns[opening + 1].calls)
    assert kept["result"] == json.loads(turns[4].calls[0].result) and note == {"note": "hello"}
    assert [made.status for made in talk(HOLIDAY, Says(recall)).turns[0].calls] == ["refused"] * 2


def test_episodes_share_the_memory_tools_schemas_and_nothing_else():
    one, other = (Toolbox(*opened("library"), HOLIDAY) for _ in range(2))
    one.call("save_to_memory", {"key": "mine", "note": "hello"})
    assert [box.call("fetch_from_memory", {})["notes"] for box in (one, other)] == [["mine"], []]
    assert all(mine is theirs for mine, theirs in zip(one.specs(), other.specs(), strict=True))


def test_a_person_can_play_a_thread(project):
    def play(*words):
        return ebench("play", THREAD.handle(), *words).stdout

    assert THREAD.requests[1].messages[0] not in play()
    for reference, replies in zip(THREAD.references(), (2, 1, 1, 1), strict=True):
        for turn in reference:
            play(*(word for made in turn for word in (made["name"], json.dumps(made["arguments"]))))
        heard = [play("--say", "Right.") for _ in range(replies)]
    assert "The user has left." in heard[0] and "PASSED" in heard[0]
