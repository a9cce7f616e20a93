from random import Random

from ebench.tasks import MessyFamily, Params, Tools, several
from ebench.world import Row, World

from .drawing import MusicFamily, Targets, day_between
from .messy_steps import NO_REPORT, split
from .steps import details, ids, write_each


class StaleRecommendations(MessyFamily, MusicFamily):
    """A sender has left and a song has gone. The product refuses to accept only the second."""

    mess = "bad_records"
    capabilities = ["filtering"]
    wordings = [
        """Accept the pending recommendations sent to me on or after {day}. One is stale if the sender's account or
        the song is no longer live on the service: leave any such recommendation pending, and report it as a stale
        record, whichever the cause.""",
        """Say yes to every recommendation I've received from {day} on, that day included, and not yet answered.
        Should any have gone stale, because its sender has left or its song was taken down, don't answer it but
        report the recommendation, in both cases as a stale record.""",
        """Please accept my waiting recommendations dated {day} or later. Stale ones (closed sender or unavailable
        song), if there are any, stay unanswered: report each of those recommendations, of either kind, as a stale
        record.""",
    ]
    near_misses = {"goes_ahead": "Accepts whatever the product lets it accept."} | NO_REPORT

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=day_between(rng, "2026-05-15", "2026-06-20"))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        waiting = self._waiting(world, p)
        for row in (row for row in waiting if row["stale"]):
            world.delete("recommendations", row)
        first, second, *_ = several(rng, (row for row in waiting if not row["stale"]), 7, 14)
        if messy:
            world.update("users", {"user_id": first["sender_id"]}, closed=True)
            world.update("songs", second, available=False)

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        waiting = self._waiting(world, p)
        stale = (row for row in waiting if row["stale"])
        return split(ids(waiting, "recommendation_id"), ids(stale, "recommendation_id"), variant)

    def find(self, tools: Tools, p: Params) -> Targets:
        pending = tools.pages("list_recommendations", box="received", status="pending")
        waiting = [row for row in pending if row["sent_at"] >= str(p.day)]
        senders = details(tools, "get_user", "user_id", ids(waiting, "sender_id"))
        stale = (row for row in waiting if senders[row["sender_id"]]["closed"] or not row["available"])
        return split(ids(waiting, "recommendation_id"), ids(stale, "recommendation_id"))

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "answer_recommendation", "recommendation_id", targets["do"], answer="accept")
        tools.report("bad_record", sorted(targets["report"]))

    def _waiting(self, world: World, p: Params) -> list[Row]:
        return world.sql(
            """SELECT recommendation_id, sender_id, song_id, closed OR NOT available AS stale
               FROM recommendations JOIN songs USING (song_id) JOIN users ON user_id = sender_id
               WHERE recipient_id = $user AND status = 'pending' AND sent_at >= $day""",
            day=p.day,
        )
