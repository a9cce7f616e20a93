from datetime import timedelta
from random import Random

from ebench.tasks import Params, Tools, Unfit, pick
from ebench.world import World

from .drawing import MusicFamily, Targets, as_entries, bound
from .steps import ids, mine, remove_entries, songs_on, write_each


class EraseBorrowedPlays(MusicFamily):
    """The second step is judged on the history that the first step leaves, and on what it erased."""

    capabilities = ["full_data", "dependency", "boundary", "cascade"]
    wordings = [
        """A guest was using my {device} from {first} to {last} inclusive. Erase the plays on that device in
        those days, except plays of my favourite songs. If that leaves a song with no plays at all in my
        history, also remove it from the playlists I own. Songs I had never played anyway stay.""",
        """Delete from my history every {device} play between {first} and {last}, both days included, unless
        the song is one of my favourites: that was my flatmate. Then, of the songs you erased plays of, take
        those with no play left anywhere in my history off all playlists I own.""",
        """The plays on my {device} dated {first} through {last} weren't me, apart from those of songs in my
        favourites. Please erase the others. Any song that thereby disappears from my listening history
        completely should come off every playlist I own too.""",
    ]
    near_misses = {
        "last_day_left_out": "Keeps the plays of the last day.",
        "erases_favourites": "Erases plays of favourites too.",
        "every_erased_song": "Removes songs from playlists although other plays of them remain.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        sitting = pick(
            rng,
            world.sql(
                """SELECT DISTINCT device, played_at::DATE AS day FROM plays
                   WHERE user_id = $user AND played_at > '2026-03-01'"""
            ),
        )
        first = sitting["day"] - timedelta(days=rng.randint(25, 50))
        return Params(device=sitting["device"], first=first, last=sitting["day"])

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        marked = """WITH marked AS (SELECT play_id, song_id, device = $device
            AND played_at::DATE BETWEEN $first AND $last - ($variant = 'last_day_left_out')::INT
            AND (song_id NOT IN (SELECT song_id FROM favourites WHERE user_id = $user)
                 OR $variant = 'erases_favourites') AS erased FROM plays WHERE user_id = $user)"""
        entries = world.sql(
            f"""{marked} FROM playlists JOIN playlist_songs USING (playlist_id) WHERE owner_id = $user AND song_id IN (
                SELECT song_id FROM marked GROUP BY ALL
                HAVING if($variant = 'every_erased_song', bool_or(erased), bool_and(erased)))""",
            **bound(p, variant),
        )
        plays = world.column(f"{marked} SELECT play_id FROM marked WHERE erased", **bound(p, variant))
        if variant is None and not entries:
            raise Unfit("no playlist changes")
        return {"plays": plays, "entries": as_entries(entries)}

    def find(self, tools: Tools, p: Params) -> Targets:
        plays, favourites, playlists = mine(tools, "list_plays", "list_favourites", "list_playlists")
        spared = ids(favourites)
        borrowed = [
            one
            for one in plays
            if one["device"] == p.device and str(p.first) <= one["played_at"][:10] <= str(p.last)
        ]
        erased = ids((play for play in borrowed if play["song_id"] not in spared), "play_id")
        gone = ids(plays) - ids(play for play in plays if play["play_id"] not in erased)
        entries = [
            (playlist, song)
            for playlist, songs in songs_on(tools, playlists).items()
            for song in ids(songs) & gone
        ]
        return {"plays": erased, "entries": entries}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "delete_play", "play_id", targets["plays"])
        remove_entries(tools, targets["entries"])
