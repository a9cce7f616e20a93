"""Real tasks, solved by the scripted agents and by code in the style that models write."""

import asyncio

import pytest
from support.cells import tasks_of
from support.worlds import opened

from ebench.episode.loop import run_episode
from ebench.episode.modes import MODES
from ebench.episode.scripted import ScriptedAgent
from ebench.tasks.sets import suites_of
from ebench.world.domain import domain_folders


def scripted(script, mode, task):
    toolbox, turns = MODES[mode](*opened(task.domain), task), []
    agent = ScriptedAgent(script, toolbox, task.id)
    verdict = asyncio.run(run_episode(toolbox, agent, max_turns=100, on_turn=turns.append))
    return verdict, [call for turn in turns for call in turn.calls]


@pytest.mark.parametrize(
    "domain", ["library", *(name for name in domain_folders() if "core" in suites_of(name))]
)
def test_oracle_passes_every_family_through_exec_code(domain):
    for task in {task.family: task for task in tasks_of(domain)}.values():
        verdict, calls = scripted("oracle", "code", task)
        assert (verdict.passed, verdict.trajectory_ok) == (True, True), task.id
        assert {call.name for call in calls} == {"exec_code"}
        assert sum(len(call.inner) for call in calls) == sum(map(len, task.reference))


def test_a_slip_leaves_the_same_change_in_both_modes():
    base, code = (
        [scripted("sloppy", mode, task)[0] for task in tasks_of("library")] for mode in ("base", "code")
    )
    assert base == code
    assert not all(verdict.passed for verdict in code)
