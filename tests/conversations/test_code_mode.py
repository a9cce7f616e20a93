import copy
import json

import pytest
from support.talks import FEE, HOLIDAY, THREAD, Says, as_judge, call, talk

from ebench.episode.judge import Judge
from ebench.episode.modes import why_unavailable
from ebench.episode.turn import Turn

pytestmark = pytest.mark.skipif(bool(why_unavailable("code")), reason="needs the sandbox")


def test_variables_do_not_reach_a_new_conversation_whether_or_not_it_was_resumed():
    keep, look = ([call("exec_code", code=code)] for code in ("kept = 1", "'kept' in globals()"))
    agent = Says(keep, "Yes?", look, "And?", "Done.", "Done.", look)
    turns = talk(HOLIDAY, agent, "code").turns
    opening = next(index for index, turn in enumerate(turns) if turn.cue == "conversation")
    resumed = talk(HOLIDAY, agent, "code", recorded=copy.deepcopy(turns[: opening + 1])).turns
    outputs = [json.loads(made.result)["output"].strip() for turn in turns for made in turn.calls]
    assert outputs == ["", "True", "False"] and resumed == turns


def test_small_talk_fails_on_code_that_calls_no_other_tool():
    count, made, _, _ = THREAD.references()
    agent = Says(*count, "So.", "Name?", *made, "Ok", [call("exec_code", code="1")])
    assert talk(THREAD, agent, "code").requests[2].broken_rubrics == ["never calls *"]


def test_the_judge_is_shown_the_same_calls_and_results_as_in_base_mode():
    def shown(mode):
        seen = []

        async def consult(system, question, objection):
            seen.append(json.loads(question))
            return Turn(as_judge(seen[-1]))

        talk(FEE, "oracle", mode, judge=lambda toolbox: Judge(FEE, consult))
        calls = (made for view in seen for said in view["messages"] for made in said.get("tool_calls", []))
        return [(made["call"].split()[0], made["result"]) for made in calls]

    assert shown("code") == shown("base") != []
