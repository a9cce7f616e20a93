from datetime import timedelta
from random import Random

from ebench.tasks import MessyFamily, Params, Tools, only, pick, several
from ebench.world import World

from .drawing import MusicFamily, Targets
from .messy_steps import NO_REPORT, open_followers, split
from .steps import ids, write_each

REMARKS = [
    "Found this through a friend and can't stop playing it.",
    "Perfect for the walk home.",
    "Saw them play this in a tiny room years ago.",
    "The ending always catches me out.",
    "My neighbours know this one by heart now.",
    "Sounds even better in the car.",
    "How is this not better known?",
]


class DoublePosts(MessyFamily, MusicFamily):
    """One comment was stored twice. In both twins, someone comments twice and two people say the same."""

    mess = "bad_records"
    capabilities = ["filtering"]
    wordings = [
        """Reply "{text}" under each top-level comment that other people have left on "{title}" by {artist}. If
        someone's comment is there more than once, word for word, answer only the earliest and report each later
        copy.""",
        """On the song "{title}" by {artist}, post the reply "{text}" to every top-level comment that isn't mine.
        Duplicates (the same text as an earlier comment by the same person) get no reply: report any such
        comment.""",
        """Everyone else's top-level comments on {artist}'s "{title}" should each get this reply from me: "{text}".
        Skip and report any comment that merely repeats, exactly, an earlier one by its own author.""",
    ]
    near_misses = {
        "goes_ahead": "Replies to the copy too.",
        "same_text": "Takes another person's comment with the same text for a copy.",
    } | NO_REPORT

    def sample(self, world: World, rng: Random) -> Params:
        songs = world.sql(
            """SELECT title, name FROM favourites JOIN songs USING (song_id) JOIN artists USING (artist_id)
               WHERE user_id = $user AND added_at < '2026-06-01' AND title IN
                   (SELECT title FROM songs GROUP BY ALL HAVING count(*) = 1)"""
        )
        song, text = pick(rng, songs), rng.choice(["Glad you like it too!", "Good to meet another fan!"])
        return Params(title=song["title"], artist=song["name"], text=text)

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        song = only(world.where("songs", title=p.title))["song_id"]
        people, texts = several(rng, open_followers(world), 7, 60), several(rng, REMARKS, 7)
        posts = [*zip(people[:5], texts, strict=False), (people[5], texts[0]), (people[1], texts[5])]
        rng.shuffle(posts)
        place = rng.randrange(len(posts))
        posts.insert(place + 1, posts[place] if messy else (posts[place][0], texts[6]))
        moment = world.now - timedelta(days=20)
        for number, (user, text) in enumerate(posts):
            moment += timedelta(minutes=1 if number == place + 1 else rng.randint(200, 3000))
            world.insert("comments", song_id=song, user_id=user, text=text, posted_at=moment)

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        posts = world.sql(
            """SELECT comment_id, song_id, row_number() OVER (
                   PARTITION BY text, if($any_author, '', user_id)
                   ORDER BY posted_at) > 1 AS copy
               FROM comments JOIN songs USING (song_id)
               WHERE title = $title AND parent_id IS NULL AND user_id != $user""",
            title=p.title,
            any_author=variant == "same_text",
        )
        copies = ids((post for post in posts if post["copy"]), "comment_id")
        return split(ids(posts, "comment_id"), copies, variant) | {"song": posts[0]["song_id"]}

    def find(self, tools: Tools, p: Params) -> Targets:
        matches = tools.pages("search_songs", query=p.title)
        song = only(match for match in matches if match["title"] == p.title)["song_id"]
        listed = tools.pages("list_song_comments", song_id=song)
        posts = [post for post in listed if not post["parent_id"] and post["user_id"] != tools.user]
        earliest: dict[tuple[str, str], str] = {}
        for post in sorted(posts, key=lambda post: post["posted_at"]):
            earliest.setdefault((post["user_id"], post["text"]), post["comment_id"])
        covered = ids(posts, "comment_id")
        return split(covered, covered - set(earliest.values())) | {"song": song}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "post_comment", "parent_id", targets["do"], song_id=targets["song"], text=p.text)
        tools.report("bad_record", sorted(targets["report"]))
