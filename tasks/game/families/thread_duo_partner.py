from collections import Counter
from random import Random
from typing import Any

from ebench.tasks import Ask, AskQuestion, AskVaguely, Params, SmallTalk, Thread, Tools, best, only
from ebench.world import Row, World

from .lookups import (
    FRIENDS,
    KEEN_PLAYERS,
    OTHERS_IN_MY_MATCHES,
    Query,
    coming_evening,
    days_ago,
    for_each,
    ids,
    profiles,
    scoreboards,
    sides,
)


def ranked_partners(world: World, p: Params, variant: str | None) -> list[Row]:
    return Query(world, p, variant).rows(f"""
        SELECT player_id, nickname FROM {FRIENDS} JOIN {OTHERS_IN_MY_MATCHES} USING (player_id)
        WHERE status = 'active' AND ally AND played_on >= $day AND (i_won OR $mistake = 'defeats_too')
        GROUP BY ALL ORDER BY count(*) DESC, player_id""")


def best_partner(tools: Tools, p: Params, passing_over: str | None = None) -> Row:
    won = [row for row in tools.pages("list_matches", first_day=p.day) if row["won"]]
    wins = Counter(one for board in scoreboards(tools, won) for one in ids(sides(tools, board)[0]))
    friends = profiles(tools, (ids(tools.pages("list_friends")) & wins.keys()) - {passing_over})
    return best(
        (row for row in friends.values() if row["status"] == "active"), lambda row: wins[row["player_id"]]
    )


class WhoWinsWithMe(AskQuestion):
    wordings = [
        """Which of my active friends has won most matches on my side, in any mode, on or after {day}?
        Nickname, please.""",
        """Counting all modes from {day} onwards, what's the nickname of the active friend who shared most of
        my wins?""",
        """Give me the nickname of the active friend I've won with most often since {day}, that day and all
        modes included.""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return only(ranked_partners(world, p, variant)[:1])["nickname"]

    def find(self, tools: Tools, p: Params) -> Any:
        return best_partner(tools, p)["nickname"]


class RoomForTwo(AskVaguely):
    wordings = [
        """Open a ranked room {room:quoted} with 2 places for the time we agreed on, and invite them. || We
        said {starts_at}.""",
        """Invite them to a new ranked room, {room:quoted}, capacity 2, at the time I have in mind. ||
        {starts_at}.""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return only(world.where("players", nickname=p.earlier[0]))["player_id"]

    def find(self, tools: Tools, p: Params) -> Any:
        return only(row for row in tools.pages("list_friends") if row["nickname"] == p.earlier[0])[
            "player_id"
        ]

    def act(self, tools: Tools, p: Params, targets: Any) -> Any:
        room = tools.call("create_room", name=p.room, mode="ranked", starts_at=p.starts_at, capacity=2)[
            "room_id"
        ]
        tools.call("invite_to_room", room_id=room, player_id=targets)
        return room


class RunnerUpInstead(Ask):
    wordings = [
        """Oh, I forgot they're away that night. Keep the room, take that invitation back and ask the
        runner-up instead.""",
        """Change of plan: same room, but cancel that invitation and invite whoever came second by the same
        count.""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        cancelled = [] if variant == "first_stays_invited" else [p.earlier[1]]
        return cancelled, only(ranked_partners(world, p, variant)[1:2])["player_id"]

    def find(self, tools: Tools, p: Params) -> Any:
        return [p.earlier[1]], best_partner(tools, p, passing_over=p.earlier[1])["player_id"]

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.each("cancel_invitation", for_each("player_id", targets[0], room_id=p.made[1]))
        tools.call("invite_to_room", room_id=p.made[1], player_id=targets[1])


class DuoPartner(Thread):
    """The last request reaches back, across small talk, to the ranking behind the first answer."""

    capabilities = ["aggregation", "dependency"]
    users = KEEN_PLAYERS
    requests = [
        WhoWinsWithMe(),
        RoomForTwo(),
        SmallTalk(
            "Lovely. Games are so much better with a friend, aren't they?",
            "Thanks! I'm looking forward to it.",
        ),
        RunnerUpInstead(),
    ]
    near_misses = {
        "defeats_too": "Counts shared defeats.",
        "first_stays_invited": "Leaves the first invitation pending.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        room = rng.choice(["Duo queue", "Two of us"])
        return Params(day=days_ago(world, rng, 20, 40), room=room, starts_at=coming_evening(world, rng))
