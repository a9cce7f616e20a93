from random import Random

from ebench.tasks import Params, Tools, pick
from ebench.world import World

from .drawing import MusicFamily, Targets, a_playlist, bound, playlist_id
from .steps import add_songs, details, ids, mine, named


class ClearInbox(MusicFamily):
    """Sorts requests three ways. Accepting has a side effect, and the accepted songs feed a second step."""

    capabilities = ["full_data", "filtering", "cascade", "dependency"]
    wordings = [
        """Deal with the pending recommendations I've received that were sent on or before {day}; leave later
        ones. Accept those where the sender's account isn't closed, the song is available and I have never
        played it. Dismiss the others. Add the songs you accept to my playlist "{playlist}".""",
        """Answer every recommendation still waiting for me from {day} or earlier. Dismiss it if the song is
        taken down or already in my listening history, or if the sender has closed their account. Otherwise
        accept it and put the song on my "{playlist}" playlist as well. Newer ones can wait.""",
        """My recommendation inbox is a mess. For pending ones sent up to and including {day}: I accept
        available songs I've never played, as long as the sender's account isn't closed, and dismiss all the
        rest. Whatever gets accepted now should also be on my playlist "{playlist}".""",
    ]
    near_misses = {
        "day_left_out": "Skips recommendations sent on the day itself.",
        "accepts_played": "Accepts songs that the user has played.",
        "accepts_closed": "Accepts songs from closed accounts.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        days = world.column(
            """SELECT sent_at::DATE FROM recommendations
               WHERE recipient_id = $user AND status = 'pending' AND sent_at BETWEEN '2026-05-25' AND '2026-06-30'"""
        )
        return Params(day=pick(rng, days), playlist=a_playlist(world, rng))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        rows = world.sql(
            """SELECT recommendation_id, song_id, available AND (NOT closed OR $variant = 'accepts_closed')
                   AND (song_id NOT IN (SELECT song_id FROM plays WHERE user_id = $user)
                        OR $variant = 'accepts_played') AS wanted
               FROM recommendations JOIN songs USING (song_id) JOIN users ON user_id = sender_id
               WHERE recipient_id = $user AND status = 'pending'
               AND sent_at::DATE <= $day - ($variant = 'day_left_out')::INT""",
            **bound(p, variant),
        )
        return {
            "answers": {row["recommendation_id"]: row["wanted"] for row in rows},
            "playlist": playlist_id(world, p.playlist),
            "songs": ids(row for row in rows if row["wanted"]),
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        pending = tools.pages("list_recommendations", box="received", status="pending")
        plays, playlists = mine(tools, "list_plays", "list_playlists")
        due = [row for row in pending if row["sent_at"][:10] <= str(p.day)]
        senders, heard = details(tools, "get_user", "user_id", ids(due, "sender_id")), ids(plays)
        wanted = [
            r
            for r in due
            if r["available"] and r["song_id"] not in heard and not senders[r["sender_id"]]["closed"]
        ]
        return {
            "answers": {row["recommendation_id"]: row in wanted for row in due},
            "playlist": named(playlists, p.playlist),
            "songs": ids(wanted),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        answers = sorted(targets["answers"].items())
        tools.each(
            "answer_recommendation",
            [
                {"recommendation_id": one, "answer": "accept" if wanted else "dismiss"}
                for one, wanted in answers
            ],
        )
        add_songs(tools, targets["playlist"], targets["songs"])
