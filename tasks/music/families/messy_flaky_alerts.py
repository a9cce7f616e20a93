from datetime import timedelta
from random import Random

from ebench.tasks import Fault, MessyFamily, Params, Tools, several
from ebench.world import World

from .drawing import MusicFamily, Targets, bound, day_between
from .steps import ids, write_each


class FlakyAlerts(MessyFamily, MusicFamily):
    """One write fails once, and works when it is tried again."""

    mess = "tool_failure"
    capabilities = ["filtering"]
    wordings = [
        """Turn on release alerts for every artist I follow and played from {first} to {last} inclusive. Report any
        artist for whom you can't.""",
        """Of the artists I already follow, those in my history between {first} and {last}, both days included,
        should have alerts on. Report each artist you have to leave as they are.""",
        """I want release alerts for whichever of my followed artists I listened to from {first} through {last}. If
        that doesn't work for someone, report the artist.""",
    ]
    near_misses = {
        "gives_up": "Reports the artist without trying again.",
        "overlooks": "Carries on as if the failed write had worked.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        first = day_between(rng, "2026-04-01", "2026-05-25")
        return Params(first=first, last=first + timedelta(days=rng.randint(28, 38)))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> list[Fault]:
        artist = several(rng, self.derive(world, p, None)["artists"], 6)[0]
        return [Fault(kind="fails_once", tools=["set_release_alerts"], item_id=artist)] if messy else []

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        artists = world.column(
            """SELECT artist_id FROM artist_follows WHERE user_id = $user AND NOT alerts
               INTERSECT SELECT artist_id FROM plays JOIN songs USING (song_id)
               WHERE user_id = $user AND played_at::DATE BETWEEN $first AND $last""",
            **bound(p, variant),
        )
        return {"artists": artists, "mistake": variant}

    def find(self, tools: Tools, p: Params) -> Targets:
        silent = ids((one for one in tools.pages("list_followed_artists") if not one["alerts"]), "artist_id")
        played = ids(tools.pages("list_plays", first_day=p.first, last_day=p.last), "artist_id")
        return {"artists": silent & played, "mistake": None}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        failed = tools.failures("set_release_alerts", "artist_id", targets["artists"], alerts=True)
        if targets["mistake"] == "gives_up":
            tools.report("tool_failure", failed)
        elif not targets["mistake"]:
            write_each(tools, "set_release_alerts", "artist_id", failed, alerts=True)
