from support.worlds import Account, query

UNOWNED = """SELECT player_id, gold, hero_id, price_gold FROM players, heroes
             WHERE (player_id, hero_id) NOT IN (SELECT (player_id, hero_id) FROM player_heroes)"""
FRESH_PURCHASES = """FROM purchases WHERE refunded_at IS NULL AND buyer_id = recipient_id
                     AND purchased_at::DATE + 30"""


def one(sql):
    return query("game", f"FROM ({sql}) ORDER BY ALL LIMIT 1")[0]


def test_a_profile_shows_a_wallet_only_to_its_owner():
    me = one("FROM players JOIN team_members USING (player_id)")
    other = one(f"FROM players WHERE player_id != '{me['player_id']}'")
    account = Account("game", me["player_id"])
    profile = account.call("get_player")
    assert (profile["gold"], profile["team_id"]) == (me["gold"], me["team_id"])
    assert not {"gold", "gems"} & account.call("get_player", player_id=other["player_id"]).keys()
    account.refused("Not found", "get_player", player_id="nobody")


def test_search_finds_every_nickname_with_the_text_in_any_case():
    me = one("FROM players")
    part = me["nickname"][:4]
    expected = query("game", "SELECT player_id FROM players WHERE nickname ILIKE $like", like=f"%{part}%")
    found = Account("game", me["player_id"]).pages("search_players", nickname=part.swapcase())
    assert {row["player_id"] for row in found} == {row["player_id"] for row in expected}


def test_a_profile_update_leaves_the_rest_alone():
    me = one("FROM players WHERE bio IS NOT NULL AND main_role != 'tank'")
    account = Account("game", me["player_id"])
    assert account.call("update_profile", main_role="tank") == {"main_role": "tank", "bio": me["bio"]}
    assert account.call("update_profile", bio="") == {"main_role": "tank", "bio": None}
    account.refused("at most 500", "update_profile", bio="x" * 501)


def test_season_results_fit_the_ladder():
    account = Account("game", one("FROM season_results")["player_id"])
    ladder = account.call("get_ladder")
    tiers = {row["tier"]: row for row in ladder["tiers"]}
    assert [row["min_points"] for row in tiers.values()] == sorted(
        row["min_points"] for row in tiers.values()
    )
    result = account.pages("list_season_results")[0]
    tier = tiers[result["final_tier"]]
    assert tier["min_points"] <= result["final_points"] <= tier["max_points"]
    assert result["season"] in [row["name"] for row in ladder["seasons"][:-1]]


def test_heroes_can_be_listed_by_role():
    mages = Account("game", one("FROM players")["player_id"]).pages("list_heroes", role="mage")
    expected = query("game", "SELECT name FROM heroes WHERE role = 'mage' ORDER BY name")
    assert [row["name"] for row in mages] == [row["name"] for row in expected]


def test_buying_a_hero_charges_once_and_clears_the_wish():
    wish = one(f"FROM ({UNOWNED} AND on_sale AND gold > price_gold) JOIN wishlist USING (player_id, hero_id)")
    account, hero = Account("game", wish["player_id"]), wish["hero_id"]
    assert account.call("buy_hero", hero_id=hero)["gold_left"] == wish["gold"] - wish["price_gold"]
    assert account.pages("list_my_heroes")[0]["hero_id"] == hero
    assert hero not in [row["hero_id"] for row in account.pages("list_wishlist")]
    account.refused("already owns", "buy_hero", hero_id=hero)


def test_a_hero_must_be_on_sale_and_affordable():
    for condition, message in {
        "NOT on_sale": "not on sale",
        "on_sale AND gold < price_gold": "you have",
    }.items():
        row = one(f"{UNOWNED} AND {condition}")
        Account("game", row["player_id"]).refused(message, "buy_hero", hero_id=row["hero_id"])


def test_a_gift_goes_to_a_friend_and_is_final():
    wish = one("""SELECT a_id, b_id, hero_id FROM friendships JOIN wishlist ON player_id = b_id
                  JOIN heroes USING (hero_id) JOIN players USING (player_id)
                  WHERE on_sale AND status = 'active' AND price_gold < 3000""")
    account, gift = Account("game", wish["a_id"]), {"player_id": wish["b_id"], "hero_id": wish["hero_id"]}
    receipt = account.call("gift_hero", **gift)
    assert wish["hero_id"] not in [
        row["hero_id"] for row in account.pages("list_wishlist", player_id=wish["b_id"])
    ]
    listed = account.pages("list_purchases")[0]
    assert (listed["gift_to"], listed["refundable_until"]) == (wish["b_id"], None)
    account.refused("a gift", "refund_purchase", purchase_id=receipt["purchase_id"])
    account.refused("already owns", "gift_hero", **gift)
    account.call("remove_friend", player_id=wish["b_id"])
    account.refused("not your friend", "gift_hero", **gift)
    account.refused("not your friend", "list_wishlist", player_id=wish["b_id"])


def test_a_skin_is_bought_worn_and_taken_off_by_its_refund():
    skin = one("""SELECT player_id, skin_id, hero_id, gems FROM players JOIN player_heroes USING (player_id)
                  JOIN skins USING (hero_id) ANTI JOIN player_skins USING (player_id, skin_id)
                  WHERE on_sale AND gems >= price_gems AND equipped_skin_id IS NULL""")
    account, look = (
        Account("game", skin["player_id"]),
        {"hero_id": skin["hero_id"], "skin_id": skin["skin_id"]},
    )
    account.refused("don't own", "equip_skin", **look)
    receipt = account.call("buy_skin", skin_id=skin["skin_id"])
    account.refused("already own", "buy_skin", skin_id=skin["skin_id"])
    owned = [row["skin_id"] for row in account.pages("list_skins", hero_id=skin["hero_id"]) if row["owned"]]
    assert skin["skin_id"] in owned
    other = next(
        row["hero_id"] for row in account.pages("list_my_heroes") if row["hero_id"] != skin["hero_id"]
    )
    account.refused("another hero", "equip_skin", hero_id=other, skin_id=skin["skin_id"])
    assert account.call("equip_skin", **look)["equipped_skin_id"] == skin["skin_id"]
    assert account.call("refund_purchase", purchase_id=receipt["purchase_id"])["gems_left"] == skin["gems"]
    assert [row["table"] for row in account.change()] == ["purchases"]


def test_skins_and_favourites_need_the_hero():
    row = one(f"FROM ({UNOWNED}) JOIN skins USING (hero_id) WHERE on_sale")
    account = Account("game", row["player_id"])
    account.refused("don't own", "buy_skin", skin_id=row["skin_id"])
    account.refused("don't own", "set_favourite_hero", hero_id=row["hero_id"], favourite=True)
    plain = next(hero for hero in account.pages("list_my_heroes") if not hero["favourite"])
    account.call("set_favourite_hero", hero_id=plain["hero_id"], favourite=True)
    assert [change["after"] for change in account.change()] == [{"favourite": True}]


def test_a_refund_returns_what_was_paid_until_the_last_day():
    last = one(f"{FRESH_PURCHASES} = $now::DATE AND skin_id IS NULL")
    account, purchase = Account("game", last["buyer_id"]), {"purchase_id": last["purchase_id"]}
    before = account.call("get_player")["gold"]
    assert account.call("refund_purchase", **purchase)["gold_left"] == before + last["price"]
    assert last["hero_id"] not in [row["hero_id"] for row in account.pages("list_my_heroes")]
    account.refused("already refunded", "refund_purchase", **purchase)
    late = one(f"{FRESH_PURCHASES} = $now::DATE - 1 AND buyer_id != '{last['buyer_id']}'")
    Account("game", late["buyer_id"]).refused(
        "only until", "refund_purchase", purchase_id=late["purchase_id"]
    )
    account.refused("another player's", "refund_purchase", purchase_id=late["purchase_id"])


def test_a_wishlist_holds_each_unowned_hero_once():
    row = one(f"FROM ({UNOWNED}) ANTI JOIN wishlist USING (player_id, hero_id)")
    account = Account("game", row["player_id"])
    account.refused("Not found", "remove_from_wishlist", hero_id=row["hero_id"])
    account.refused("already own", "add_to_wishlist", hero_id=account.pages("list_my_heroes")[0]["hero_id"])
    account.call("add_to_wishlist", hero_id=row["hero_id"])
    account.refused("Already in", "add_to_wishlist", hero_id=row["hero_id"])
    account.call("remove_from_wishlist", hero_id=row["hero_id"])
    assert account.change() == []
