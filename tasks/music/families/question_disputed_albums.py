from random import Random

from ebench.tasks import Params, Question, Tools, Unfit
from ebench.world import World

from .drawing import MusicFamily, bound
from .steps import listings, mine, readable


class DisputedAlbums(Question, MusicFamily):
    """An average per album over many people's ratings, with a quorum, against the user's own."""

    answer_type = "ids"
    capabilities = ["aggregation", "filtering", "boundary"]
    wordings = [
        """For which albums is my rating at least {gap} away, in stars and in either direction, from the average
        given by the people I follow? Ignore private and closed accounts, and albums that fewer than {quorum} of
        the rest have rated. Give the album ids.""",
        """Take the people I follow who are neither private nor closed. Among the albums that I and at least
        {quorum} of them have rated, where does their unrounded average differ from my stars by {gap} or more, up
        or down? I want the album ids.""",
        """List the ids of the albums on which I disagree with those I follow (private and closed accounts aside):
        {quorum} or more of them rated it, and the difference between their mean stars and mine is at least {gap},
        whichever is higher.""",
    ]
    near_misses = {
        "more_than": "Skips albums whose gap is exactly the stated one.",
        "one_direction": "Lists only the albums that the user rated higher.",
        "no_quorum": "Includes albums that too few people rated.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(gap=rng.choice([0.5, 1, 1.5]), quorum=rng.choice([2, 3]))

    def derive(self, world: World, p: Params, variant: str | None) -> list[str]:
        albums = world.column(
            """WITH gaps AS (SELECT album_id, count(*) AS n, sum(own.stars - theirs.stars) AS ahead
                   FROM ratings own JOIN ratings theirs USING (album_id) JOIN users ON users.user_id = theirs.user_id
                   JOIN user_follows ON followed_id = theirs.user_id AND follower_id = own.user_id
                   WHERE own.user_id = $user AND NOT private AND NOT closed GROUP BY album_id)
               SELECT album_id FROM gaps WHERE (n >= $quorum OR $variant = 'no_quorum')
               AND if($variant = 'one_direction', ahead, abs(ahead)) >= n * $gap
               AND (abs(ahead) != n * $gap OR $variant != 'more_than') ORDER BY album_id""",
            **bound(p, variant),
        )
        if not variant and len(albums) < 3:
            raise Unfit("too few albums")
        return albums

    def find(self, tools: Tools, p: Params) -> list[str]:
        own, following = mine(tools, "list_ratings", "list_following")
        theirs = listings(tools, "list_ratings", "user_id", readable(following)).values()
        disputed = []
        for rating in own:
            stars = [r["stars"] for listed in theirs for r in listed if r["album_id"] == rating["album_id"]]
            if len(stars) >= p.quorum and abs(sum(stars) / len(stars) - rating["stars"]) >= p.gap:
                disputed.append(rating["album_id"])
        return sorted(disputed)
