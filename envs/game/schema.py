"""A five-against-five hero battle game, with its shop, friends, teams, rooms and match history."""

from datetime import datetime
from typing import Literal, get_args

from ebench.world import Boolean, Date, Id, Integer, Product, Ref, Table, Text, Timestamp

product = Product(
    version=1,
    users="players",
    now=datetime(2026, 6, 15, 17),
    instructions=(
        "The product is an online battle game in which two sides of five players fight as heroes. Players buy "
        "heroes and skins, keep friends and a blacklist, belong to at most one team, meet in rooms for planned "
        "games, save matches to watch again, and get mail. A side lasts for one match; a team is a lasting club. "
        "A player is active if that is their account's status, however long ago they were last seen."
    ),
)

Role = Literal["tank", "fighter", "mage", "marksman", "support"]
Mode = Literal["ranked", "casual", "brawl"]
FriendGroup = Literal["general", "squad", "rivals", "rising", "real_life"]
Offence = Literal["abuse", "cheating", "leaving", "spam"]
Praise = Literal["teamwork", "skill", "leadership"]
ROLES, MODES, GROUPS, OFFENCES, PRAISE = map(get_args, (Role, Mode, FriendGroup, Offence, Praise))
REGIONS = ("north", "south", "east", "west")
SIDES = ("blue", "red")

seasons = Table(
    "seasons",
    "A period of ranked play.",
    {"season_id": Id("S"), "name": Text(), "starts_on": Date(), "ends_on": Date("Its last day.")},
    unique=[["name"]],
)
rank_tiers = Table(
    "rank_tiers",
    "A named band of rank points.",
    {
        "tier": Text(),
        "min_points": Integer("The fewest rank points in the tier."),
        "max_points": Integer("The most rank points in the tier."),
        "season_reward": Integer("Gold for ending a season here."),
    },
    key=["tier"],
)
heroes = Table(
    "heroes",
    "A character that players can own and play.",
    {
        "hero_id": Id("H"),
        "name": Text(),
        "epithet": Text(),
        "role": Text(choices=ROLES),
        "difficulty": Integer("From 1 to 5."),
        "price_gold": Integer(),
        "released_on": Date(),
        "on_sale": Boolean("False once withdrawn from the shop. Its owners keep it."),
    },
    unique=[["name"]],
)
skins = Table(
    "skins",
    "Another look for a hero.",
    {
        "skin_id": Id("K"),
        "hero_id": Ref("heroes"),
        "name": Text(),
        "rarity": Text(choices=["common", "rare", "epic", "legendary"]),
        "price_gems": Integer(),
        "on_sale": Boolean(),
    },
)
players = Table(
    "players",
    "An account.",
    {
        "player_id": Id("P"),
        "nickname": Text(),
        "status": Text("Only active accounts can be contacted.", choices=["active", "banned", "closed"]),
        "region": Text(choices=REGIONS),
        "level": Integer(),
        "rank_points": Integer("Standing in the current season."),
        "tier": Ref("rank_tiers", "The tier that holds rank_points."),
        "main_role": Text(choices=ROLES),
        "conduct": Integer("From 0 to 100. Leaving matches and upheld reports lower it."),
        "gold": Integer("Buys heroes and flowers."),
        "gems": Integer("Buys skins."),
        "bio": Text(null=True),
        "joined_at": Timestamp(),
        "last_seen_at": Timestamp(),
    },
    unique=[["nickname"]],
)
season_results = Table(
    "season_results",
    "Where a player stood in a finished season.",
    {
        "player_id": Ref("players"),
        "season_id": Ref("seasons"),
        "final_points": Integer(),
        "final_tier": Ref("rank_tiers"),
        "peak_points": Integer(),
        "peak_tier": Ref("rank_tiers"),
    },
    key=["player_id", "season_id"],
)
player_heroes = Table(
    "player_heroes",
    "A hero that a player owns.",
    {
        "player_id": Ref("players"),
        "hero_id": Ref("heroes"),
        "acquired_at": Timestamp(),
        "favourite": Boolean(default=False),
        "equipped_skin_id": Ref("skins", "Null for the standard look.", null=True),
    },
    key=["player_id", "hero_id"],
)
player_skins = Table(
    "player_skins",
    "A skin that a player owns.",
    {"player_id": Ref("players"), "skin_id": Ref("skins"), "acquired_at": Timestamp()},
    key=["player_id", "skin_id"],
)
purchases = Table(
    "purchases",
    "A receipt for a hero or a skin. Starter heroes and event prizes have none.",
    {
        "purchase_id": Id("B"),
        "buyer_id": Ref("players"),
        "recipient_id": Ref("players", "The buyer, unless it was a gift."),
        "hero_id": Ref("heroes", "The hero bought, or the one that the skin is for."),
        "skin_id": Ref("skins", "Null when the hero itself was bought.", null=True),
        "price": Integer("What was paid, which a past discount may have lowered."),
        "currency": Text(choices=["gold", "gems"]),
        "message": Text("Sent with a gift.", null=True, free=True),
        "purchased_at": Timestamp(),
        "refunded_at": Timestamp(null=True),
    },
)
wishlist = Table(
    "wishlist",
    "A hero that a player wants. Friends can see it.",
    {"player_id": Ref("players"), "hero_id": Ref("heroes"), "added_at": Timestamp()},
    key=["player_id", "hero_id"],
)
friendships = Table(
    "friendships",
    "One row per pair of friends. The a_ columns are what a has set or done, and the b_ columns b.",
    {
        "a_id": Ref("players", "The lower of the two ids."),
        "b_id": Ref("players"),
        "since": Date(),
        "intimacy": Integer("Shared by both. Flowers raise it.", default=0),
        "a_starred": Boolean(default=False),
        "b_starred": Boolean(default=False),
        "a_muted": Boolean(default=False),
        "b_muted": Boolean(default=False),
        "a_group": Text(choices=GROUPS, default="general"),
        "b_group": Text(choices=GROUPS, default="general"),
        "a_remark": Text("A private note about b.", null=True),
        "b_remark": Text("A private note about a.", null=True),
        "a_flowers_on": Date("When a last sent flowers.", null=True),
        "b_flowers_on": Date("When b last sent flowers.", null=True),
    },
    key=["a_id", "b_id"],
)
friend_requests = Table(
    "friend_requests",
    "An offer of friendship.",
    {
        "request_id": Id("Q"),
        "sender_id": Ref("players"),
        "recipient_id": Ref("players"),
        "message": Text(null=True, free=True),
        "status": Text(choices=["pending", "accepted", "declined", "withdrawn"], default="pending"),
        "sent_at": Timestamp(),
        "answered_at": Timestamp(null=True),
    },
)
blacklist = Table(
    "blacklist",
    "A player whom another has blocked.",
    {
        "player_id": Ref("players"),
        "blocked_id": Ref("players"),
        "reason": Text(choices=OFFENCES),
        "note": Text(null=True, free=True),
        "blocked_at": Timestamp(),
    },
    key=["player_id", "blocked_id"],
)
teams = Table(
    "teams",
    "A lasting club of players.",
    {
        "team_id": Id("T"),
        "name": Text(),
        "region": Text(choices=REGIONS),
        "captain_id": Ref("players"),
        "capacity": Integer(),
        "member_count": Integer("The captain included.", default=0),
        "min_rank_points": Integer("Needed in order to apply."),
        "recruiting": Boolean("Whether it takes new applications."),
        "treasury": Integer("Gold."),
        "notice": Text(null=True),
        "founded_at": Timestamp(),
    },
    unique=[["name"]],
)
team_members = Table(
    "team_members",
    "A player's place in a team.",
    {
        "team_id": Ref("teams"),
        "player_id": Ref("players"),
        "position": Text(choices=["captain", "officer", "member"], default="member"),
        "contribution": Integer("Gold donated since joining.", default=0),
        "joined_at": Timestamp(),
    },
    key=["team_id", "player_id"],
    unique=[["player_id"]],
)
team_applications = Table(
    "team_applications",
    "A request to join a team.",
    {
        "application_id": Id("A"),
        "team_id": Ref("teams"),
        "player_id": Ref("players"),
        "message": Text(null=True, free=True),
        "status": Text(choices=["pending", "accepted", "rejected", "withdrawn"], default="pending"),
        "applied_at": Timestamp(),
        "closed_at": Timestamp(null=True),
        "decided_by": Ref("players", "Who accepted or rejected it.", null=True),
    },
)
rooms = Table(
    "rooms",
    "A lobby for a planned game.",
    {
        "room_id": Id("R"),
        "host_id": Ref("players"),
        "name": Text(),
        "mode": Text(choices=MODES),
        "capacity": Integer("The host included."),
        "starts_at": Timestamp(),
        "status": Text(choices=["open", "closed"], default="open"),
        "note": Text(null=True, free=True),
        "created_at": Timestamp(),
    },
)
room_members = Table(
    "room_members",
    "A player in an open room.",
    {"room_id": Ref("rooms"), "player_id": Ref("players"), "joined_at": Timestamp()},
    key=["room_id", "player_id"],
)
room_invitations = Table(
    "room_invitations",
    "The host's latest invitation of a player to a room.",
    {
        "room_id": Ref("rooms"),
        "player_id": Ref("players"),
        "message": Text(null=True, free=True),
        "status": Text(choices=["pending", "accepted", "declined", "cancelled"], default="pending"),
        "sent_at": Timestamp(),
        "answered_at": Timestamp(null=True),
    },
    key=["room_id", "player_id"],
)
matches = Table(
    "matches",
    "A finished game.",
    {
        "match_id": Id("M"),
        "season_id": Ref("seasons"),
        "mode": Text(choices=MODES),
        "map": Text(),
        "started_at": Timestamp(),
        "duration_seconds": Integer(),
        "winner": Text(choices=SIDES),
        "replay_available": Boolean("False once the recording has expired or been lost."),
    },
)
match_players = Table(
    "match_players",
    "One line of a match's scoreboard.",
    {
        "match_id": Ref("matches"),
        "player_id": Ref("players"),
        "side": Text(choices=SIDES),
        "hero_id": Ref("heroes"),
        "kills": Integer(),
        "deaths": Integer(),
        "assists": Integer(),
        "damage": Integer(),
        "left_early": Boolean(),
    },
    key=["match_id", "player_id"],
)
saved_matches = Table(
    "saved_matches",
    "A match that a player has kept to watch again.",
    {
        "player_id": Ref("players"),
        "match_id": Ref("matches"),
        "folder": Text(),
        "pinned": Boolean(default=False),
        "note": Text(null=True, free=True),
        "saved_at": Timestamp(),
    },
    key=["player_id", "match_id"],
)
commendations = Table(
    "commendations",
    "A player's praise for one other on the same side of a match.",
    {
        "match_id": Ref("matches"),
        "giver_id": Ref("players"),
        "player_id": Ref("players", "Who was praised."),
        "kind": Text(choices=PRAISE),
        "given_at": Timestamp(),
    },
    key=["match_id", "giver_id"],
)
reports = Table(
    "reports",
    "A complaint about a player's behaviour in a match.",
    {
        "match_id": Ref("matches"),
        "reporter_id": Ref("players"),
        "player_id": Ref("players", "Who was reported."),
        "reason": Text(choices=OFFENCES),
        "details": Text(null=True, free=True),
        "filed_at": Timestamp(),
    },
    key=["match_id", "reporter_id", "player_id"],
)
mail = Table(
    "mail",
    "A letter from the game or a player, perhaps with a reward.",
    {
        "mail_id": Id("L"),
        "recipient_id": Ref("players"),
        "sender_id": Ref("players", "Null for the game itself.", null=True),
        "subject": Text(),
        "body": Text(),
        "gold": Integer(default=0),
        "gems": Integer(default=0),
        "sent_at": Timestamp(),
        "claim_by": Date("The last day to claim the reward. Null if there is no reward.", null=True),
        "claimed": Boolean(default=False),
    },
)
