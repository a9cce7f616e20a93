from contextlib import suppress
from datetime import timedelta
from random import Random

import orjson
from support.worlds import Account, query

from ebench.tasks.proof import broken_by_writes
from ebench.world import ToolError

ACTIVE = "(SELECT player_id FROM players WHERE status = 'active')"


def one(sql):
    return query("game", f"FROM ({sql}) ORDER BY ALL LIMIT 1")[0]


def a_room(capacity):
    """A new room, its host's account, and two active friends of the host."""
    host = one(f"""SELECT a_id, list(b_id ORDER BY b_id) AS friends FROM friendships WHERE b_id IN {ACTIVE}
                   GROUP BY ALL HAVING count(*) > 1""")
    account = Account("game", host["a_id"])
    starts_at = account.world.now + timedelta(hours=1)
    room = account.call("create_room", name="Duo", mode="casual", starts_at=starts_at, capacity=capacity)
    return {"room_id": room["room_id"]}, account, *host["friends"][:2]


def test_a_room_needs_a_name_a_size_and_a_future():
    room, host, _, _ = a_room(10)
    assert host.pages("list_my_rooms")[0]["room_id"] == room["room_id"]
    plan = {"name": "Duo", "mode": "ranked", "starts_at": host.world.now + timedelta(1)}
    faults = [("blank", {"name": " "}), ("future", {"starts_at": host.world.now})]
    for message, fault in [*faults, ("2 to 10", {"capacity": 1}), ("2 to 10", {"capacity": 11})]:
        host.refused(message, "create_room", **plan | fault)


def test_invitations_may_outnumber_places_but_members_may_not():
    room, account, first, second = a_room(2)
    host = account.world.user
    for guest in (first, second):
        account.call("invite_to_room", **room, player_id=guest)
    account.refused("pending invitation", "invite_to_room", **room, player_id=first)
    account.world.user = first
    assert account.pages("list_invitations")[0]["room_id"] == room["room_id"]
    account.call("answer_invitation", **room, accept=True)
    account.refused("already accepted", "answer_invitation", **room, accept=False)
    assert "invitations" not in account.call("get_room", **room)
    for name in ("invite_to_room", "cancel_invitation", "remove_from_room"):
        account.refused("Only the host", name, **room, player_id=second)
    account.refused("Only the host", "close_room", **room)
    account.world.user = second
    account.refused("full", "answer_invitation", **room, accept=True)
    account.world.user = host
    account.refused("already in the room", "invite_to_room", **room, player_id=first)
    account.refused("host cannot leave", "remove_from_room", **room, player_id=host)
    account.call("remove_from_room", **room, player_id=first)
    assert [row["player_id"] for row in account.call("get_room", **room)["members"]] == [host]


def test_a_cancelled_invitation_can_be_renewed_but_not_to_the_blocked():
    room, host, guest, other = a_room(5)
    host.call("invite_to_room", **room, player_id=guest)
    invited = host.change()
    host.call("cancel_invitation", **room, player_id=guest)
    host.refused("already cancelled", "cancel_invitation", **room, player_id=guest)
    host.call("invite_to_room", **room, player_id=guest)
    assert host.change() == invited
    host.call("block_player", player_id=other, reason="spam")
    host.refused("blacklist", "invite_to_room", **room, player_id=other)


def test_a_guest_can_leave():
    seat = one("FROM room_members JOIN rooms USING (room_id) WHERE player_id != host_id")
    guest = Account("game", seat["player_id"])
    guest.call("remove_from_room", room_id=seat["room_id"], player_id=seat["player_id"])
    assert [(row["table"], row["op"]) for row in guest.change()] == [("room_members", "delete")]


def test_closing_a_room_empties_it_and_cancels_what_is_pending():
    row = one("FROM room_invitations i JOIN rooms USING (room_id) WHERE i.status = 'pending'")
    host, room = Account("game", row["host_id"]), {"room_id": row["room_id"]}
    before = [invitation["status"] for invitation in host.call("get_room", **room)["invitations"]]
    host.call("close_room", **room)
    closed = host.call("get_room", **room)
    assert closed["members"] == []
    assert [row["status"] for row in closed["invitations"]] == [
        was.replace("pending", "cancelled") for was in before
    ]
    host.refused("closed", "close_room", **room)
    host.refused("closed", "invite_to_room", **room, player_id=row["player_id"])


def test_history_includes_both_ends_and_agrees_with_the_scoreboard():
    line = one("FROM matches JOIN match_players USING (match_id)")
    account, day = Account("game", line["player_id"]), line["started_at"].date()
    listed = account.pages("list_matches", mode=line["mode"], first_day=day, last_day=day)
    assert {(row["mode"], row["started_at"][:10]) for row in listed} == {(line["mode"], str(day))}
    mine = next(row for row in listed if row["match_id"] == line["match_id"])
    board = account.call("get_match", match_id=line["match_id"])
    shown = next(row for row in board["players"] if row["player_id"] == line["player_id"])
    assert (mine["won"], mine["damage"]) == (shown["side"] == board["winner"], line["damage"])
    account.refused("after last_day", "list_matches", first_day=day + timedelta(1), last_day=day)


def test_feedback_is_given_once_and_only_by_those_who_played():
    match = one("FROM matches ANTI JOIN commendations USING (match_id) ANTI JOIN reports USING (match_id)")
    key = {"match_id": match["match_id"]}
    lines = query("game", "FROM match_players WHERE match_id = $match_id ORDER BY side, player_id", **key)
    me, ally, second_ally, *_, opponent = players = [line["player_id"] for line in lines]
    account = Account("game", me)
    account.refused("other side", "commend_player", **key, player_id=opponent, kind="skill")
    account.refused("is you", "commend_player", **key, player_id=me, kind="skill")
    account.call("commend_player", **key, player_id=ally, kind="skill")
    account.refused("already commended", "commend_player", **key, player_id=second_ally, kind="teamwork")
    assert account.pages("list_commendations")[0] == {**key, "player_id": ally, "kind": "skill"}
    account.call("report_player", **key, player_id=opponent, reason="abuse")
    account.refused("Already in", "report_player", **key, player_id=opponent, reason="spam")
    assert account.pages("list_reports")[0]["player_id"] == opponent
    absent = one(f"FROM players WHERE player_id NOT IN {tuple(players)}")["player_id"]
    account.refused("did not play", "report_player", **key, player_id=absent, reason="spam")
    Account("game", absent).refused("did not play", "report_player", **key, player_id=me, reason="spam")


def test_a_match_is_saved_once_and_only_while_its_replay_lasts():
    match = one("FROM matches ANTI JOIN saved_matches USING (match_id) WHERE replay_available")
    account, key = Account("game", one("FROM players")["player_id"]), {"match_id": match["match_id"]}
    account.refused("blank", "save_match", **key, folder="")
    account.call("save_match", **key, note="Wow")
    account.refused("already saved, in General", "save_match", **key, folder="Best")
    account.call("update_saved_match", **key, pinned=True)
    account.call("update_saved_match", **key, folder="Best")
    saved = account.pages("list_saved_matches")[0]
    assert (saved["folder"], saved["pinned"], saved["note"]) == ("Best", True, "Wow")
    account.call("unsave_match", **key)
    assert account.change() == []
    account.refused("Not found", "unsave_match", **key)
    account.refused("Not found", "update_saved_match", **key, pinned=False)
    expired = one("FROM matches WHERE NOT replay_available")
    account.refused("no longer available", "save_match", match_id=expired["match_id"])


def test_random_calls_never_crash_or_break_an_invariant():
    rng = Random(0)
    account = Account("game", one("SELECT captain_id FROM teams")["captain_id"])
    seen = {}
    extremes = {"integer": [-1, 0, 1, 2, 5, 10**30], "boolean": [True, False]}
    texts = ["", " ", "x" * 600, "0001-01-01", "9999-12-31", "2026-06-20T20:00"]

    def remember(result):
        for name, value in result.items() if isinstance(result, dict) else enumerate(result):
            if isinstance(value, dict | list):
                remember(value)
            elif value and str(name).endswith("_id"):
                seen.setdefault(name, []).append(value)

    def draw(name, field):
        if name in seen and rng.random() < 0.9:
            return rng.choice(seen[name])
        return 1 if name == "page" else rng.choice(field.get("enum") or extremes.get(field["type"], texts))

    for tool in rng.choices(list(account.domain.tools.values()), k=4000):
        schema = tool.spec["parameters"]
        given = [name for name in schema["properties"] if name in schema["required"] or rng.random() < 0.4]
        with suppress(ToolError):
            result = tool.run(account.world, {name: draw(name, schema["properties"][name]) for name in given})
            remember(orjson.loads(orjson.dumps(result)))
    assert len({row["table"] for row in account.change()}) >= 10
    assert broken_by_writes(account.domain, account.world) == []
