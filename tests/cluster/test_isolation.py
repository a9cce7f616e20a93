"""Which episodes the scheduler disturbs when something dies. The workers here only hold what they are sent."""

from support.commands import write_model
from support.runs import Outcome

from ebench.config.compose import load_settings
from ebench.store.folder import RunFolder
from ebench.store.writer import RunWriter
from ebench.sweep.backlog import Backlog, Share
from ebench.sweep.budget import Budget
from ebench.sweep.lane import Lane
from ebench.sweep.messages import Answered, Asks, Graded
from ebench.sweep.plan import Plan
from ebench.sweep.scheduler import Scheduler


class Holder:
    def __init__(self):
        self.episodes, self.unreachable = set(), set()

    def send(self, order):
        pass


def test_neighbours_wait_for_nobody_and_are_never_set_aside(project, monkeypatch):
    monkeypatch.setattr("ebench.sweep.scheduler.backoff", lambda failures: 0)
    write_model("remote", base_url="http://127.0.0.1/v1", concurrency=400)
    plan = Plan(load_settings(["model=remote", "domain=library", "trials=40"]))
    folder = RunFolder(project / "run")
    lane = Lane("remote", plan.models["remote"], Backlog(plan, folder).shares["remote"], {}, None, None)
    lane.serve_at([lane.model.base_url])
    scheduler, deadly = Scheduler(plan, [lane], Budget(None, 0), RunWriter(folder)), lane.fresh[123]

    roster = scheduler.roster
    lost_together, verdict = [], Outcome(True).verdict_for(plan.task(deadly))
    while not lane.set_aside:
        roster.links = roster.links or [Holder()]
        roster.wards += [Holder() for _ in range(roster.wards_wanted() - len(roster.wards))]
        scheduler.dispatch()
        assert len(lane.live) == lane.remaining
        [worker] = [episode.link for episode in lane.live if episode.key == deadly]
        lost_together.append(len(worker.episodes))
        # The other wards' episodes get their replies and finish.
        for ward in roster.wards:
            if ward is not worker:
                scheduler.receive([Graded(episode.attempt, verdict) for episode in ward.episodes])
        scheduler.lose(worker, "It died.")
    assert lost_together[:4] == [400, 400, 100, 25] and sum(lost_together[4:]) <= 7 + 2 + 1
    assert (lane.graded, lane.set_aside.total()) == (399, 1)


def test_a_lost_server_does_not_cost_a_reply_that_the_user_is_writing(project):
    for name in ("agent", "sim"):
        write_model(name, base_url=f"http://127.0.0.1/{name}")
    plan = Plan(
        load_settings(["model=agent", "user=sim", "domain=library", "suite=dialogues", "limit=2", "trials=1"])
    )
    folder = RunFolder(project / "run")
    agent = Lane("agent", plan.models["agent"], Backlog(plan, folder).shares["agent"], {}, None, None)
    user = Lane("sim", plan.supporting["sim"], Share(), {}, None, None)
    for lane in (agent, user):
        lane.serve_at([lane.model.base_url])
    scheduler = Scheduler(plan, [agent, user], Budget(None, 0), RunWriter(folder))
    scheduler.roster.links = [Holder()]
    scheduler.dispatch()
    at_agent, at_user = agent.live
    scheduler.receive([Asks(episode.attempt, 1) for episode in agent.live])
    scheduler.receive([Answered(at_user.attempt, None), Asks(at_user.attempt, 1, "sim")])

    scheduler.recall(agent.model.base_url)
    assert agent.live == {at_user} and at_user.request
    assert [episode.key for episode in agent.interrupted] == [at_agent.key]
