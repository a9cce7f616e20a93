import pytest
from support.worlds import Account, query

ACTIVE = "(SELECT player_id FROM players WHERE status = 'active')"
PENDING = "FROM friend_requests WHERE status = 'pending'"


def one(sql):
    return query("game", f"FROM ({sql}) ORDER BY ALL LIMIT 1")[0]


def friend(account, player_id):
    return next((row for row in account.pages("list_friends") if row["player_id"] == player_id), None)


@pytest.mark.parametrize(("mine", "theirs"), ["ab", "ba"])
def test_each_friend_sees_and_changes_only_their_own_half(mine, theirs):
    pair = one(
        f"FROM friendships WHERE {theirs}_starred AND NOT {mine}_starred AND {mine}_remark IS NOT NULL"
    )
    account, other = Account("game", pair[f"{mine}_id"]), pair[f"{theirs}_id"]
    seen = friend(account, other)
    assert (seen["starred"], seen["starred_you"], seen["remark"]) == (False, True, pair[f"{mine}_remark"])
    account.call("update_friend", player_id=other, starred=True, remark="")
    assert [row["after"] for row in account.change()] == [{f"{mine}_starred": True, f"{mine}_remark": None}]
    assert account.pages("list_friends", player_id=other)[0].keys() == {"player_id", "nickname"}


def test_flowers_cost_gold_and_go_once_a_day_to_active_friends():
    pair = one(f"FROM friendships WHERE a_flowers_on IS NULL AND b_id IN {ACTIVE}")
    account = Account("game", pair["a_id"])
    gold = account.call("get_player")["gold"]
    sent = account.call("send_flowers", player_id=pair["b_id"])
    assert (sent["intimacy"], sent["gold_left"]) == (pair["intimacy"] + 10, gold - 20)
    account.refused("today", "send_flowers", player_id=pair["b_id"])
    gone = one(f"FROM friendships WHERE b_id NOT IN {ACTIVE}")
    Account("game", gone["a_id"]).refused("banned|closed", "send_flowers", player_id=gone["b_id"])


def test_a_removed_friend_can_be_asked_again():
    pair = one(f"FROM friendships WHERE b_id IN {ACTIVE}")
    account, other = Account("game", pair["a_id"]), {"player_id": pair["b_id"]}
    account.refused("already your friend", "send_friend_request", **other)
    account.call("remove_friend", **other)
    account.refused("not your friend", "remove_friend", **other)
    account.refused("not your friend", "update_friend", **other, muted=True)
    request = {"request_id": account.call("send_friend_request", **other)["request_id"]}
    assert account.pages("list_friend_requests", direction="sent")[0]["player_id"] == pair["b_id"]
    account.refused("still pending", "send_friend_request", **other)
    account.refused("not sent to you", "answer_friend_request", **request, accept=True)
    assert account.call("withdraw_friend_request", **request)["status"] == "withdrawn"
    account.refused("already withdrawn", "withdraw_friend_request", **request)
    account.refused("is you", "send_friend_request", player_id=pair["a_id"])


def test_accepting_a_request_makes_friends():
    row = one(f"{PENDING} AND sender_id IN {ACTIVE}")
    account, request = Account("game", row["recipient_id"]), {"request_id": row["request_id"]}
    account.refused("still pending", "send_friend_request", player_id=row["sender_id"])
    account.refused("not sent by you", "withdraw_friend_request", **request)
    account.call("answer_friend_request", **request, accept=True)
    assert friend(account, row["sender_id"])["intimacy"] == 0
    account.refused("already accepted", "answer_friend_request", **request, accept=False)


def test_a_request_from_an_inactive_account_can_only_be_declined():
    row = one(f"{PENDING} AND sender_id NOT IN {ACTIVE}")
    account, request = Account("game", row["recipient_id"]), {"request_id": row["request_id"]}
    account.refused("banned|closed", "answer_friend_request", **request, accept=True)
    account.call("answer_friend_request", **request, accept=False)
    assert [change["after"]["status"] for change in account.change()] == ["declined"]


def test_blocking_ends_a_friendship_for_good():
    pair = one("FROM friendships")
    account, other = Account("game", pair["b_id"]), {"player_id": pair["a_id"]}
    account.call("block_player", **other, reason="abuse")
    assert account.pages("list_blacklist")[0]["player_id"] == pair["a_id"]
    account.refused("Already in", "block_player", **other, reason="spam")
    account.refused("yourself", "block_player", player_id=pair["b_id"], reason="spam")
    account.call("unblock_player", **other)
    account.refused("Not found", "unblock_player", **other)
    assert [(row["table"], row["op"]) for row in account.change()] == [("friendships", "delete")]


def test_blocking_closes_a_request_as_answering_it_first_would():
    row = one(PENDING)
    direct, roundabout = Account("game", row["recipient_id"]), Account("game", row["recipient_id"])
    roundabout.call("answer_friend_request", request_id=row["request_id"], accept=False)
    for account in (direct, roundabout):
        account.call("block_player", player_id=row["sender_id"], reason="spam")
    assert direct.change() == roundabout.change()
    sender = Account("game", row["sender_id"])
    sender.call("block_player", player_id=row["recipient_id"], reason="spam")
    withdrawn = sender.pages("list_friend_requests", direction="sent", status="withdrawn")
    assert row["request_id"] in [request["request_id"] for request in withdrawn]


@pytest.mark.parametrize(
    ("name", "text"), [("send_friend_request", {}), ("send_mail", {"subject": "a", "body": "b"})]
)
def test_a_block_stops_contact_both_ways(name, text):
    block = one(f"FROM blacklist WHERE player_id IN {ACTIVE} AND blocked_id IN {ACTIVE}")
    Account("game", block["player_id"]).refused("your blacklist", name, player_id=block["blocked_id"], **text)
    Account("game", block["blocked_id"]).refused("blocked you", name, player_id=block["player_id"], **text)


def test_a_letter_reaches_its_recipient():
    pair = one(f"FROM friendships WHERE b_id IN {ACTIVE}")
    account = Account("game", pair["a_id"])
    account.refused("blank", "send_mail", player_id=pair["b_id"], subject=" ", body="Nine?")
    sent = account.call("send_mail", player_id=pair["b_id"], subject="Tonight", body="Nine?")
    account.refused("another player's", "delete_mail", **sent)
    account.refused("another player's", "claim_mail", **sent)
    account.world.user = pair["b_id"]
    assert account.pages("list_mail")[0]["body"] == "Nine?"
    account.refused("no reward", "claim_mail", **sent)
    account.call("delete_mail", **sent)
    assert account.change() == []


def test_a_reward_is_claimed_once_and_until_its_last_day():
    letter = one("FROM mail WHERE NOT claimed AND gems > 0 AND claim_by = $now::DATE")
    account = Account("game", letter["recipient_id"])
    me = account.call("get_player")
    wallet = account.call("claim_mail", mail_id=letter["mail_id"])
    assert wallet == {"your_gold": me["gold"] + letter["gold"], "your_gems": me["gems"] + letter["gems"]}
    account.refused("already been claimed", "claim_mail", mail_id=letter["mail_id"])
    late = one("FROM mail WHERE NOT claimed AND claim_by = $now::DATE - 1")
    Account("game", late["recipient_id"]).refused("expired", "claim_mail", mail_id=late["mail_id"])
