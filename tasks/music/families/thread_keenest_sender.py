from collections import Counter
from random import Random

from ebench.tasks import Ask, AskQuestion, AskVaguely, Params, Thread, Tools, Unfit, best
from ebench.world import Row, World

from .drawing import MusicFamily, Targets, playlist_id, playlist_names
from .steps import add_songs, ids, named, own_playlist, remove_entries, write_each


def from_keenest(tools: Tools) -> list[Row]:
    pending = tools.pages("list_recommendations", box="received", status="pending")
    counts = Counter(row["sender_id"] for row in pending)
    sender = best(counts, counts.get)
    return [row for row in pending if row["sender_id"] == sender]


class WhoSentMost(AskQuestion):
    wordings = [
        "Who has sent me the most recommendations that are still pending? Give the handle, without an @.",
        "From whom do I have the most unanswered recommendations? Just their handle, no @.",
        "What's the handle (no @) of the person with the most pending recommendations in my inbox?",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        senders = world.sql(
            """SELECT handle, count(*) AS n FROM recommendations JOIN users ON user_id = sender_id
               WHERE recipient_id = $user AND status = 'pending' GROUP BY ALL"""
        )
        return str(best(senders, lambda sender: sender["n"])["handle"])

    def find(self, tools: Tools, p: Params) -> str:
        return str(tools.call("get_user", user_id=from_keenest(tools)[0]["sender_id"])["handle"])


class AnswerThem(Ask):
    wordings = [
        "Accept those, except any whose song has been taken down: dismiss these.",
        "I'd better answer that person, then. Dismiss any of those whose song is unavailable; accept the rest.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        rows = world.sql(
            """FROM recommendations JOIN songs USING (song_id) JOIN users ON user_id = sender_id
               WHERE recipient_id = $user AND status = 'pending' AND (handle = $handle OR $everyone)""",
            handle=p.earlier[0],
            everyone=variant == "whole_inbox",
        )
        return self._sorted_out(rows)

    def find(self, tools: Tools, p: Params) -> Targets:
        return self._sorted_out(from_keenest(tools))

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        for answer in ("accept", "dismiss"):
            write_each(tools, "answer_recommendation", "recommendation_id", targets[answer], answer=answer)

    def _sorted_out(self, rows: list[Row]) -> Targets:
        live = [row for row in rows if row["available"]]
        accept = ids(live, "recommendation_id")
        return {"accept": accept, "dismiss": ids(rows, "recommendation_id") - accept, "songs": ids(live)}


class FileThem(AskVaguely):
    wordings = [
        'Add the songs I just accepted to one of my playlists; I have a particular one in mind. || "{first}".',
        "The accepted songs should also go on that playlist of mine, the one I was thinking of this morning. "
        '|| Sorry, I mean "{first}".',
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        playlist = playlist_id(world, p.first)
        there = ids(world.where("playlist_songs", playlist_id=playlist))
        return {"playlist": playlist, "new": p.earlier[1]["songs"] - there}

    def find(self, tools: Tools, p: Params) -> Targets:
        playlist, entries = own_playlist(tools, p.first)
        return {"playlist": playlist, "new": p.earlier[1]["songs"] - ids(entries)}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        add_songs(tools, targets["playlist"], targets["new"])


class RefileThem(Ask):
    wordings = [
        """No, wait, wrong playlist. Put that one back as it was before. All the accepted songs belong on "{second}"
        instead.""",
        """I've changed my mind: I want every one of the accepted songs on "{second}", and the other playlist just
        as it was before we started.""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        remove = {"removes_old_entries": p.earlier[1]["songs"], "only_copies": set()}
        return {
            "playlist": playlist_id(world, p.second),
            "remove": remove.get(variant or "", p.earlier[2]["new"]),
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        return {"playlist": named(tools.pages("list_playlists"), p.second), "remove": p.earlier[2]["new"]}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        remove_entries(tools, [(p.earlier[2]["playlist"], song) for song in targets["remove"]])
        add_songs(tools, targets["playlist"], p.earlier[1]["songs"])


class KeenestSender(Thread):
    """The last request undoes the third, and must spare a song that was on the playlist all along."""

    users = MusicFamily.users
    capabilities = ["aggregation", "dependency", "cascade"]
    requests = [WhoSentMost(), AnswerThem(), FileThem(), RefileThem()]
    near_misses = {
        "removes_old_entries": "Also removes an accepted song that was on the playlist before.",
        "only_copies": "Leaves the songs on the first playlist.",
        "whole_inbox": "Answers everyone's recommendations.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        if len(names := playlist_names(world, 1)) < 2:
            raise Unfit("too few playlists")
        first, second = rng.sample(names, 2)
        return Params(first=first, second=second)
