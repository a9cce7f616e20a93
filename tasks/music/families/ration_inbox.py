from collections import Counter
from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, bound
from .steps import details, ids, mine, write_each


class RationInbox(MusicFamily):
    """Each answer changes the favourites and the tallies that the next one, and four later steps, are judged on."""

    capabilities = ["full_data", "aggregation", "dependency", "cascade", "boundary"]
    wordings = [
        """Work through the pending recommendations I've received one by one, oldest first. Dismiss one if the
        sender's account is closed, the song is taken down, or the song is among my favourites by then. Otherwise
        accept it, unless by then I have {quota} or more accepted from that sender, past ones included: in that case
        leave it pending. Afterwards, each artist whom this lifted from under {songs} of my favourites to {songs} or
        more should be followed, with alerts on (switch them on if I already follow the artist without). Then
        unfollow everyone from whom my dismissed recommendations now outnumber my accepted ones, old answers
        included. For the people you unfollow, withdraw my pending recommendations to them and remove them as
        collaborators from the playlists I own.""",
        """Five jobs, each on the result of those before. 1) Take my received, pending recommendations from oldest
        to newest. Dismiss it if its song is taken down or a favourite of mine at that point, or its sender has a
        closed account. If not, accept it when that sender's all-time total accepted by me is still below {quota},
        and leave it waiting when it isn't. 2) Make sure I follow, with alerts on, every artist who had fewer than
        {songs} songs in my favourites before step 1 and has at least {songs} after; where I follow one already with
        alerts off, turn them on. 3) Unfollow each person with more recommendations dismissed by me than accepted,
        over all time. 4) Withdraw my pending recommendations to those I stopped following in step 3. 5) Take those
        same people off my own playlists as collaborators.""",
        """Ration my inbox. Go through the pending recommendations sent to me in order, earliest first, judging each
        as things stand when you reach it. Closed sender, taken-down song or already a favourite: dismiss. Failing
        that, if the sender already has at least {quota} accepted by me (ever), it stays pending. Anything else:
        accept. When that's done, I want a follow with alerts on for each artist who has reached {songs} or more
        favourites of mine only thanks to it, so turn alerts on for any of those that I already follow with them
        off. And if I follow someone whose recommendations I have by then dismissed more often than accepted,
        earlier answers included, unfollow them, withdraw any that I sent them and are still pending, and end their
        collaboration on every playlist I own.""",
    ]
    near_misses = {
        "favourites_at_start": "Misses that an accepted song is a favourite when it comes up again.",
        "fresh_quota": "Leaves earlier acceptances out of a sender's quota.",
        "old_answers_only": "Judges senders without the answers just given.",
        "any_big_artist": "Includes artists who had enough favourites already.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(quota=rng.choice([2, 3]), songs=rng.choice([2, 3, 4]))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        inbox = world.sql(
            """SELECT recommendation_id, sender_id, song_id, status, closed OR NOT available AS dead
               FROM recommendations JOIN songs USING (song_id) JOIN users ON user_id = sender_id
               WHERE recipient_id = $user ORDER BY sent_at, recommendation_id"""
        )
        liked = world.column("SELECT song_id FROM favourites WHERE user_id = $user")
        taken = [r["sender_id"] for r in inbox if r["status"] == "accepted" and variant != "fresh_quota"]
        accept, dismiss, gained = [], [], []
        for row in (row for row in inbox if row["status"] == "pending"):
            again = row["song_id"] in gained and variant != "favourites_at_start"
            if row["dead"] or row["song_id"] in liked or again:
                dismiss.append(row["recommendation_id"])
            elif taken.count(row["sender_id"]) < p.quota:
                accept.append(row["recommendation_id"])
                taken.append(row["sender_id"])
                gained.append(row["song_id"])
        later = world.sql(
            """WITH lifted AS (SELECT artist_id FROM songs WHERE song_id IN $liked OR song_id IN $gained
                   GROUP BY ALL HAVING count(*) >= $songs
                   AND (count(*) FILTER (song_id IN $liked) < $songs OR $variant = 'any_big_artist')),
               follows AS (FROM artist_follows WHERE user_id = $user),
               dropped AS (SELECT sender_id FROM recommendations WHERE recipient_id = $user
                   AND sender_id IN (SELECT followed_id FROM user_follows WHERE follower_id = $user)
                   AND (status != 'pending' OR $variant != 'old_answers_only') GROUP BY ALL
                   HAVING count(*) FILTER (status = 'dismissed' OR recommendation_id IN $dismiss)
                        > count(*) FILTER (status = 'accepted' OR recommendation_id IN $accept))
               SELECT ARRAY(FROM lifted EXCEPT SELECT artist_id FROM follows) AS follow,
                   ARRAY(FROM lifted INTERSECT SELECT artist_id FROM follows WHERE NOT alerts) AS alert,
                   ARRAY(FROM dropped) AS unfollow,
                   ARRAY(SELECT recommendation_id FROM recommendations WHERE sender_id = $user
                       AND status = 'pending' AND recipient_id IN (FROM dropped)) AS withdraw""",
            **bound(p, variant),
            liked=liked,
            gained=gained,
            accept=accept,
            dismiss=dismiss,
        )[0]
        seats = world.sql("FROM collaborators JOIN playlists USING (playlist_id) WHERE owner_id = $user")
        unseat = [(s["playlist_id"], s["user_id"]) for s in seats if s["user_id"] in later["unfollow"]]
        return {**later, "accept": accept, "dismiss": dismiss, "unseat": unseat}

    def find(self, tools: Tools, p: Params) -> Targets:
        inbox, sent = tools.pages_each("list_recommendations", [{"box": "received"}, {"box": "sent"}])
        favourites, follows, following, playlists = mine(
            tools, "list_favourites", "list_followed_artists", "list_following", "list_playlists"
        )
        senders = details(tools, "get_user", "user_id", ids(inbox, "sender_id"))
        artist_of = {song["song_id"]: song["artist_id"] for song in favourites}
        before, tally = Counter(artist_of.values()), Counter((r["sender_id"], r["status"]) for r in inbox)
        accept, dismiss = [], []
        for row in sorted((r for r in inbox if r["status"] == "pending"), key=lambda r: r["sent_at"]):
            sender = row["sender_id"]
            if senders[sender]["closed"] or not row["available"] or row["song_id"] in artist_of:
                dismiss.append(row["recommendation_id"])
                tally[sender, "dismissed"] += 1
            elif tally[sender, "accepted"] < p.quota:
                accept.append(row["recommendation_id"])
                tally[sender, "accepted"] += 1
                artist_of[row["song_id"]] = row["artist_id"]
        lifted = {one for one, count in Counter(artist_of.values()).items() if before[one] < p.songs <= count}
        dropped = {u for u in ids(following, "user_id") if tally[u, "dismissed"] > tally[u, "accepted"]}
        owned = details(tools, "get_playlist", "playlist_id", ids(playlists, "playlist_id"))
        waiting = (row for row in sent if row["status"] == "pending" and row["recipient_id"] in dropped)
        return {
            "accept": accept,
            "dismiss": dismiss,
            "follow": lifted - ids(follows, "artist_id"),
            "alert": lifted & ids((follow for follow in follows if not follow["alerts"]), "artist_id"),
            "unfollow": dropped,
            "withdraw": ids(waiting, "recommendation_id"),
            "unseat": [
                (one, u) for one in owned for u in ids(owned[one]["collaborators"], "user_id") & dropped
            ],
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        for answer in ("accept", "dismiss"):
            write_each(tools, "answer_recommendation", "recommendation_id", targets[answer], answer=answer)
        write_each(tools, "follow_artist", "artist_id", targets["follow"], alerts=True)
        write_each(tools, "set_release_alerts", "artist_id", targets["alert"], alerts=True)
        write_each(tools, "unfollow_user", "user_id", targets["unfollow"])
        write_each(tools, "withdraw_recommendation", "recommendation_id", targets["withdraw"])
        seats = sorted(targets["unseat"])
        tools.each("remove_collaborator", [{"playlist_id": one, "user_id": user} for one, user in seats])
