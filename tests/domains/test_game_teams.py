from support.worlds import Account, query

APPLICATIONS = """SELECT * FROM team_applications JOIN teams USING (team_id)
                  JOIN (SELECT player_id, rank_points, status AS account FROM players) USING (player_id)
                  WHERE status = 'pending'"""


def one(sql):
    return query("game", f"FROM ({sql}) ORDER BY ALL LIMIT 1")[0]


def a_team():
    """A team with all four officers, its captain's account, and the ids of its officers and active members."""
    team = one("""FROM teams WHERE team_id IN (
                      SELECT team_id FROM team_members WHERE position = 'officer' GROUP BY ALL HAVING count(*) = 4)""")
    captain = Account("game", team["captain_id"])
    roster = captain.pages("list_team_members", team_id=team["team_id"])
    assert len(roster) == team["member_count"]
    here = [
        row for row in roster if captain.call("get_player", player_id=row["player_id"])["status"] == "active"
    ]
    officers, members = (
        [row["player_id"] for row in here if row["position"] == at] for at in ("officer", "member")
    )
    return team, captain, officers, members


def test_teams_are_found_by_name_and_only_members_have_one():
    team, outsider = one("FROM teams"), Account("game", one(APPLICATIONS)["player_id"])
    assert [row["team_id"] for row in outsider.pages("list_teams", name=team["name"].upper())] == [
        team["team_id"]
    ]
    for name in ("get_my_team", "leave_team", "list_team_applications"):
        outsider.refused("not in a team", name)
    outsider.refused("Not found", "list_team_members", team_id="T0")


def test_only_leaders_change_the_team():
    team, _, officers, members = a_team()
    Account("game", members[0]).refused("captain or officer", "update_team", notice="Mine now.")
    officer = Account("game", officers[0])
    officer.call("update_team", recruiting=not team["recruiting"])
    assert [row["after"] for row in officer.change()] == [{"recruiting": not team["recruiting"]}]
    officer.refused("Only a team's captain", "set_team_position", player_id=members[0], position="officer")
    officer.refused("Only a team's captain", "pay_team_bonus", player_id=members[0], gold=1)


def test_a_fifth_officer_needs_a_demotion_first():
    _, captain, officers, members = a_team()
    captain.refused("4 officers", "set_team_position", player_id=members[0], position="officer")
    captain.call("set_team_position", player_id=officers[0], position="member")
    captain.call("set_team_position", player_id=members[0], position="officer")
    assert sorted(row["after"]["position"] for row in captain.change()) == ["member", "officer"]


def test_inactive_members_are_neither_promoted_nor_paid():
    row = one("""FROM teams JOIN team_members USING (team_id) JOIN players USING (player_id)
                 WHERE status != 'active'""")
    captain = Account("game", row["captain_id"])
    captain.refused("banned|closed", "set_team_position", player_id=row["player_id"], position="captain")
    captain.refused("banned|closed", "pay_team_bonus", player_id=row["player_id"], gold=1)


def test_a_captain_hands_over_before_leaving():
    _, captain, officers, _ = a_team()
    captain.refused("someone else captain", "leave_team")
    captain.call("set_team_position", player_id=officers[0], position="captain")
    team = captain.call("get_my_team")
    assert (team["captain_id"], team["your_position"]) == (officers[0], "member")
    assert captain.call("leave_team")["member_count"] == team["member_count"] - 1


def test_who_may_remove_whom():
    team, captain, officers, members = a_team()
    officer = Account("game", officers[0])
    officer.refused("cannot remove", "remove_team_member", player_id=officers[1])
    officer.refused("cannot remove", "remove_team_member", player_id=team["captain_id"])
    Account("game", members[0]).refused("captain or officer", "remove_team_member", player_id=members[1])
    assert (
        officer.call("remove_team_member", player_id=members[0])["member_count"] == team["member_count"] - 1
    )
    captain.call("remove_team_member", player_id=officers[0])
    captain.refused("not in your team", "remove_team_member", player_id=officers[0])
    captain.refused("is you", "remove_team_member", player_id=team["captain_id"])


def test_gold_moves_through_the_treasury_without_being_made_or_lost():
    team, captain, _, members = a_team()
    assert captain.call("donate_to_team", gold=300)["treasury"] == team["treasury"] + 300
    assert captain.call("pay_team_bonus", player_id=members[0], gold=300)["treasury"] == team["treasury"]
    moved = [row["after"][name] - row["before"][name] for row in captain.change() for name in row["after"]]
    assert sorted(moved) == [-300, 300, 300]
    for gold, message in {0: "1 gold or more", -5: "1 gold or more", 10**18: "you have|holds only"}.items():
        captain.refused(message, "donate_to_team", gold=gold)
        captain.refused(message, "pay_team_bonus", player_id=members[0], gold=gold)


def test_accepting_an_applicant_withdraws_their_other_applications():
    row = one(f"""{APPLICATIONS} AND account = 'active' AND member_count < capacity
                  QUALIFY count(*) OVER (PARTITION BY player_id) > 1""")
    account, application = Account("game", row["captain_id"]), {"application_id": row["application_id"]}
    assert row["player_id"] in [item["player_id"] for item in account.pages("list_team_applications")]
    account.refused("another player's", "withdraw_application", **application)
    account.call("decide_application", **application, accept=True)
    account.refused("already accepted", "decide_application", **application, accept=False)
    account.world.user = row["player_id"]
    assert account.call("get_my_team")["member_count"] == row["member_count"] + 1
    assert account.pages("list_my_applications") == []
    account.refused("already in a team", "apply_to_team", team_id=row["team_id"])
    account.refused("captain or officer", "decide_application", **application, accept=False)


def test_an_application_that_cannot_be_accepted_can_be_rejected():
    reasons = {
        "account != 'active'": "banned|closed",
        "account = 'active' AND member_count = capacity": "full",
    }
    for condition, message in reasons.items():
        row = one(f"{APPLICATIONS} AND {condition}")
        captain, application = Account("game", row["captain_id"]), {"application_id": row["application_id"]}
        captain.refused(message, "decide_application", **application, accept=True)
        assert captain.call("decide_application", **application, accept=False)["status"] == "rejected"
    stranger = Account("game", one(f"FROM teams WHERE team_id != '{row['team_id']}'")["captain_id"])
    stranger.refused("another team", "decide_application", **application, accept=False)


def test_applying_again_needs_a_withdrawal_and_a_team_that_would_have_you():
    row = one(f"{APPLICATIONS} AND recruiting AND member_count < capacity AND rank_points >= min_rank_points")
    account, team = Account("game", row["player_id"]), {"team_id": row["team_id"]}
    account.refused("still pending", "apply_to_team", **team)
    account.call("withdraw_application", application_id=row["application_id"])
    account.refused("already withdrawn", "withdraw_application", application_id=row["application_id"])
    assert account.call("apply_to_team", **team)["status"] == "pending"
    obstacles = {
        "not recruiting": {"recruiting": False},
        "is full": {"recruiting": True, "capacity": row["member_count"]},
        "rank points": {"capacity": row["capacity"], "min_rank_points": row["rank_points"] + 1},
    }
    for message, settings in obstacles.items():
        account.world.update("teams", team, **settings)
        account.refused(message, "apply_to_team", **team)
