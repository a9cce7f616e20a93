"""Ten weeks of matches, and what players saved and said afterwards."""

from datetime import datetime, timedelta

from ebench.world import Filling, Row, fills

from ..schema import MODES, PRAISE, SIDES
from .draws import between, friends_of, near, sometimes

HISTORY, REPLAYS_KEPT = timedelta(70), timedelta(49)
NOVELTY = timedelta(7)
"""For how long a new hero gets an extra try."""
MATCHES_PER_PLAYER = 5.5
MAPS = ["Sunken Causeway", "Bellfounder's Yard", "Three Orchards", "Cinder Steps"]
FOLDERS = ["General", "Best plays", "To review"]
NOTES = ["The comeback.", "Watch the fight at 14:00.", "What was I thinking?", "Show this to the team."]


class _Matchmaker:
    """Players queue with their closest friends, meet their neighbours and stick to a few heroes."""

    def __init__(self, f: Filling) -> None:
        self.f, self.players = f, f.world.where("players")
        ids = [player["player_id"] for player in self.players]
        self.keenness = {player_id: f.rng.choice([0.15, 0.4, 0.6, 0.8, 1]) for player_id in ids}
        self.busy_until = dict.fromkeys(ids, datetime.min)
        self.pals = {player_id: friends_of(f.world, player_id)[:7] for player_id in ids}
        self.pools = {player_id: f.world.where("player_heroes", player_id=player_id) for player_id in ids}
        for pool in self.pools.values():
            f.rng.shuffle(pool)

    def line_up(self, starts_at: datetime) -> list[Row]:
        """Five for one side and then five for the other."""
        rng, centre = self.f.rng, self.f.rng.randrange(len(self.players))
        ends_at = starts_at + timedelta(hours=1)
        chosen: dict[str, Row] = {}
        while len(chosen) < 10:
            leader = near(rng, self.players, centre, 25)
            party = [leader, *(pal for pal in self.pals[leader["player_id"]] if rng.random() < 0.3)]
            for player in party[: 5 - len(chosen) % 5]:
                player_id = player["player_id"]
                is_free = self.busy_until[player_id] <= starts_at and ends_at < player["last_seen_at"]
                if is_free and rng.random() < self.keenness[player_id]:
                    chosen[player_id], self.busy_until[player_id] = player, ends_at
        return list(chosen.values())

    def hero(self, player: Row, at: datetime, taken: list[str]) -> str:
        pool = self.pools[player["player_id"]]
        free = [row for row in pool if row["acquired_at"] < at and row["hero_id"] not in taken]
        weights = [0.76**place + 0.15 * (at - row["acquired_at"] < NOVELTY) for place, row in enumerate(free)]
        return str(self.f.rng.choices(free, weights)[0]["hero_id"])


def _scoreboard(f: Filling, maker: _Matchmaker, match: Row, line_up: list[Row]) -> None:
    rng = f.rng
    for side, players in zip(SIDES, [line_up[:5], line_up[5:]], strict=True):
        form = 1.25 if side == match["winner"] else 0.8
        heroes: list[str] = []
        for player in players:
            heroes.append(maker.hero(player, match["started_at"], heroes))
            left_early = rng.random() < (105 - player["conduct"]) / 800 / form**2
            effort = form * (0.3 if left_early else 1) * match["duration_seconds"] / 1500
            kills = round(rng.gammavariate(3, 2) * effort)
            f.world.insert(
                "match_players",
                match_id=match["match_id"],
                player_id=player["player_id"],
                side=side,
                hero_id=heroes[-1],
                kills=kills,
                deaths=round(rng.gammavariate(3, 2) * effort / form**2),
                assists=round(rng.gammavariate(4, 2.2) * effort),
                damage=round(rng.randint(6000, 22_000) * effort) + 1100 * kills,
                left_early=left_early,
            )


@fills("matches", second_pass=True)
def matches(f: Filling) -> None:
    rng, now, maker = f.rng, f.world.now, _Matchmaker(f)
    seasons = f.world.where("seasons")
    count = round(len(maker.players) * MATCHES_PER_PLAYER)
    for started_at in sorted(between(rng, now - HISTORY, now - timedelta(hours=26)) for _ in range(count)):
        match = f.world.insert(
            "matches",
            season_id=next(row["season_id"] for row in seasons if started_at.date() <= row["ends_on"]),
            mode=rng.choices(MODES, [60, 28, 12])[0],
            map=rng.choice(MAPS),
            started_at=started_at,
            duration_seconds=round(rng.triangular(700, 2600, 1400)),
            winner=rng.choice(SIDES),
            replay_available=started_at > now - REPLAYS_KEPT and rng.random() < 0.88,
        )
        _scoreboard(f, maker, match, maker.line_up(started_at))


@fills("saved_matches", second_pass=True)
def afterwards(f: Filling) -> None:
    rng = f.rng
    for player in f.world.where("players"):
        me, saving, praising = (
            player["player_id"],
            rng.choice([0, 0.05, 0.2, 0.45]),
            rng.choice([0, 0.1, 0.25]),
        )
        for mine in f.world.where("match_players", player_id=me):
            key = {"match_id": mine["match_id"]}
            at = f.world.get("matches", mine["match_id"])["started_at"] + timedelta(
                minutes=rng.randint(45, 60)
            )
            others = [line for line in f.world.where("match_players", **key) if line is not mine]
            allies = [line for line in others if line["side"] == mine["side"]]
            if rng.random() < saving:
                filing = {"folder": rng.choice(FOLDERS), "pinned": rng.random() < 0.18}
                f.world.insert(
                    "saved_matches",
                    **key,
                    **filing,
                    player_id=me,
                    note=sometimes(rng, 0.1, NOTES),
                    saved_at=at,
                )
            if rng.random() < praising:
                praise = {"player_id": rng.choice(allies)["player_id"], "kind": rng.choice(PRAISE)}
                f.world.insert("commendations", **key, **praise, giver_id=me, given_at=at)
            for line in allies:
                if rng.random() < (0.22 if line["left_early"] else 0.003):
                    complaint = {
                        "player_id": line["player_id"],
                        "reason": "leaving" if line["left_early"] else "abuse",
                    }
                    f.world.insert("reports", **key, **complaint, reporter_id=me, filed_at=at)
