from collections import Counter
from random import Random

from ebench.tasks import Params, Tools, Unfit, pick
from ebench.world import Row, World

from .drawing import MusicFamily, Targets, playlist_id, playlist_names
from .steps import add_songs, details, ids, listings, mine, own_playlist, readable, remove_entries, write_each


class PlaylistDraft(MusicFamily):
    """People pick in turns under a cap that each pick tightens. Roles and recommendations follow from the picks."""

    capabilities = ["full_data", "dependency", "filtering", "cascade"]
    wordings = [
        """Run a draft on my playlist "{playlist}". First remove its taken-down songs, and its closed collaborators
        along with the songs they added. The other collaborators draft, except private accounts: {rounds} rounds,
        the first going from the oldest account to the newest, and each later round reversing the one before. On
        someone's turn, add their most recently favourited song that is available and whose artist has no song on
        the playlist at that moment. Afterwards a drafter is an editor if I have ever played at least {heard} of
        their picks, and a viewer if not. Finally, recommend to each drafter who follows me the latest pick of the
        draft that isn't among their own favourites.""",
        """For my playlist "{playlist}", in order: 1) Remove collaborators with closed accounts, the songs they
        added, and all taken-down songs. 2) Line up the remaining collaborators whose accounts aren't private by
        the date they joined the service, earliest first. 3) Give each a turn per round for {rounds} rounds, going
        down the line, then back up it, and so on. A turn adds one song: the newest addition to that person's
        favourites that's available and by an artist not on the playlist just then. 4) Of those who took turns,
        make editors of the ones with {heard} or more picks in my listening history and viewers of the others.
        5) Send each of them who follows me one recommendation: the last-picked song, whoever picked it, that
        they haven't favourited.""",
        """I want fresh artists on my "{playlist}" playlist. Start by dropping taken-down songs, closed
        collaborators and whatever those people added. Then hold a snake draft (the order flips every round) of
        {rounds} rounds among the collaborators left who aren't private, with round one ordered by when they joined
        the service, earliest first. Each pick goes on the playlist at once, and is the available song that person
        favourited most recently among artists the playlist doesn't have at the time. When it's over, drafters
        become viewers, or editors if I've played {heard} or more of the songs picked for them. Those drafters who
        follow me also get one recommendation each: of all the picks that aren't favourites of theirs, the one made
        last.""",
    ]
    near_misses = {
        "artists_before": "Still counts the artists of the songs that were removed.",
        "same_order": "Keeps the same order in every round.",
        "repeats_artists": "Forgets that each pick puts its artist on the playlist.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        busy = world.column(
            """SELECT name FROM (SELECT playlist_id, p.name FROM playlists p JOIN collaborators USING (playlist_id)
               JOIN users USING (user_id) WHERE owner_id = $user AND NOT private AND NOT closed
               GROUP BY ALL HAVING count(*) >= 3 AND count(DISTINCT joined_on) = count(*))"""
        )
        name = pick(rng, set(busy) & set(playlist_names(world, 1)))
        return Params(playlist=name, rounds=rng.choice([3, 4]), heard=rng.choice([1, 2]))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        playlist = playlist_id(world, p.playlist)
        seats = world.sql(
            """SELECT user_id, role, private, closed,
                   user_id IN (SELECT follower_id FROM user_follows WHERE followed_id = $user) AS follows
               FROM collaborators JOIN users USING (user_id) WHERE playlist_id = $playlist ORDER BY joined_on""",
            playlist=playlist,
        )
        closed = [seat["user_id"] for seat in seats if seat["closed"]]
        entries = world.sql(
            "FROM playlist_songs JOIN songs USING (song_id) WHERE playlist_id = $id", id=playlist
        )
        gone = ids(entry for entry in entries if not entry["available"] or entry["added_by"] in closed)
        artists = ids(
            (e for e in entries if e["song_id"] not in gone or variant == "artists_before"), "artist_id"
        )
        drafters = [seat for seat in seats if not seat["private"] and not seat["closed"]]
        liked = world.sql(
            """SELECT user_id, song_id, artist_id, song_id IN (SELECT song_id FROM plays WHERE user_id = $user) AS heard
               FROM favourites JOIN songs USING (song_id) WHERE available AND user_id IN $drafters
               ORDER BY added_at DESC""",
            drafters=[seat["user_id"] for seat in drafters],
        )
        picks: list[Row] = []
        for number in range(p.rounds):
            for seat in reversed(drafters) if number % 2 and variant != "same_order" else drafters:
                free = [r for r in liked if r["user_id"] == seat["user_id"] and r["artist_id"] not in artists]
                if not (free := [row for row in free if row["song_id"] not in ids(picks)]):
                    raise Unfit("a drafter has nothing to pick")
                picks.append(free[0])
                if variant != "repeats_artists":
                    artists.add(free[0]["artist_id"])
        roles, send = {}, {}
        for seat in drafters:
            user = seat["user_id"]
            heard = sum(row["heard"] for row in picks if row["user_id"] == user)
            if (role := "editor" if heard >= p.heard else "viewer") != seat["role"]:
                roles[user] = role
            theirs = ids(row for row in liked if row["user_id"] == user)
            if seat["follows"]:
                send[user] = next(row["song_id"] for row in reversed(picks) if row["song_id"] not in theirs)
                if world.first(
                    "recommendations", sender_id=world.user, recipient_id=user, song_id=send[user]
                ):
                    raise Unfit("the song has been recommended to that person before")
        return {
            "playlist": playlist,
            "closed": closed,
            "gone": gone,
            "picks": ids(picks),
            "roles": roles,
            "send": send,
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        playlist, entries = own_playlist(tools, p.playlist)
        seats = tools.call("get_playlist", playlist_id=playlist)["collaborators"]
        closed = ids((seat for seat in seats if seat["closed"]), "user_id")
        kept = [entry for entry in entries if entry["available"] and entry["added_by"] not in closed]
        people = details(tools, "get_user", "user_id", readable(seats))
        liked = listings(tools, "list_favourites", "user_id", people)
        plays, followers = mine(tools, "list_plays", "list_followers")
        line, artists = sorted(people, key=lambda user: people[user]["joined_on"]), ids(kept, "artist_id")
        picks: dict[str, str] = {}
        for _ in range(p.rounds):
            for user in line:
                fresh = (
                    song for song in liked[user] if song["available"] and song["artist_id"] not in artists
                )
                song = max(fresh, key=lambda song: song["added_at"])
                picks[song["song_id"]] = user
                artists.add(song["artist_id"])
            line.reverse()
        heard = Counter(picks[song] for song in ids(plays) & picks.keys())
        roles = {user: "editor" if heard[user] >= p.heard else "viewer" for user in line}
        return {
            "playlist": playlist,
            "closed": closed,
            "gone": ids(entries) - ids(kept),
            "picks": set(picks),
            "roles": dict(roles.items() - {(seat["user_id"], seat["role"]) for seat in seats}),
            "send": {
                user: next(song for song in reversed(picks) if song not in ids(liked[user]))
                for user in ids(followers, "user_id") & people.keys()
            },
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        playlist = targets["playlist"]
        if targets["gone"] & targets["picks"]:
            raise Unfit("a removed song is picked again")
        write_each(tools, "remove_collaborator", "user_id", targets["closed"], playlist_id=playlist)
        remove_entries(tools, [(playlist, song) for song in targets["gone"]])
        add_songs(tools, playlist, targets["picks"])
        roles, send = sorted(targets["roles"].items()), sorted(targets["send"].items())
        tools.each(
            "set_collaborator", [{"playlist_id": playlist, "user_id": u, "role": role} for u, role in roles]
        )
        tools.each("recommend_song", [{"user_id": user, "song_id": song} for user, song in send])
