"""Follows, comments and recommendations."""

from support.music import ops, row
from support.worlds import Account


def people(account, tool, **arguments):
    return [user["user_id"] for user in account.pages(tool, **arguments)]


def one_way_follow():
    follow = row("""FROM user_follows f WHERE NOT EXISTS
        (FROM user_follows b WHERE b.follower_id = f.followed_id AND b.followed_id = f.follower_id)
        AND NOT EXISTS (FROM users WHERE user_id IN (f.follower_id, f.followed_id) AND (closed OR private))""")
    return Account("music", follow["follower_id"]), Account("music", follow["followed_id"])


def pending(condition):
    found = row(f"""SELECT recommendation_id, sender_id, recipient_id FROM recommendations r JOIN songs USING (song_id)
        LEFT JOIN favourites f ON f.user_id = recipient_id AND f.song_id = r.song_id
        WHERE status = 'pending' AND {condition}""")
    key = {"recommendation_id": found["recommendation_id"]}
    return key, Account("music", found["sender_id"]), Account("music", found["recipient_id"])


def test_namesakes_are_told_apart_by_handle():
    me, _ = one_way_follow()
    name = row("SELECT name FROM users GROUP BY name HAVING count(*) = 2")["name"]
    one, other = me.pages("search_users", query=name)
    assert one["handle"] != other["handle"]
    assert other["user_id"] in people(me, "search_users", query=f"@{other['handle']}")
    assert me.call("get_user", user_id=other["user_id"])["handle"] == other["handle"]


def test_a_follow_has_one_direction():
    fan, idol = one_way_follow()
    assert idol.world.user in people(fan, "list_following")
    assert idol.world.user not in people(fan, "list_followers")
    assert fan.world.user in people(fan, "list_followers", user_id=idol.world.user)
    fan.refused("Already", "follow_user", user_id=idol.world.user)
    idol.refused("do not follow", "unfollow_user", user_id=fan.world.user)
    idol.call("follow_user", user_id=fan.world.user)
    assert ops(idol) == {("user_follows", "insert"): 1}
    idol.call("unfollow_user", user_id=fan.world.user)
    assert idol.change() == []


def test_a_closed_account_can_be_unfollowed_but_not_followed():
    follow = row("FROM user_follows JOIN users ON user_id = followed_id WHERE closed")
    me = Account("music", follow["follower_id"])
    me.call("unfollow_user", user_id=follow["followed_id"])
    me.refused("closed their account", "follow_user", user_id=follow["followed_id"])
    me.refused("own account", "follow_user", user_id=me.world.user)


def test_a_private_accounts_follows_are_hidden():
    me, _ = one_way_follow()
    for tool in ("list_following", "list_followers"):
        me.refused("private account", tool, user_id=row("FROM users WHERE private AND NOT closed")["user_id"])


def test_replies_go_under_a_top_level_comment_on_the_same_song():
    reply = row("FROM comments WHERE parent_id IS NOT NULL")
    me, song = Account("music", reply["user_id"]), reply["song_id"]
    elsewhere = row(f"FROM songs WHERE song_id != '{song}'")["song_id"]
    me.refused(
        f"Reply under {reply['parent_id']}",
        "post_comment",
        song_id=song,
        text="Hi",
        parent_id=reply["comment_id"],
    )
    me.refused("another song", "post_comment", song_id=elsewhere, text="Hi", parent_id=reply["parent_id"])
    me.refused("1 to 500", "post_comment", song_id=song, text=" ")
    me.call("post_comment", song_id=song, text="Hi", parent_id=reply["parent_id"])
    me.call("post_comment", song_id=song, text="Hi")
    latest = me.pages("list_song_comments", song_id=song)[-2:]
    assert [(one["text"], one["parent_id"]) for one in latest] == [("Hi", reply["parent_id"]), ("Hi", None)]


def test_deleting_a_comment_takes_its_replies_and_all_their_likes():
    thread = row("""SELECT c.comment_id, c.user_id, min(r.user_id) AS replier, count(*) AS replies,
                        c.likes + sum(r.likes) AS likes
                    FROM comments c JOIN comments r ON r.parent_id = c.comment_id
                    GROUP BY c.comment_id, c.user_id, c.likes HAVING sum(r.likes) > 0 AND replier != c.user_id""")
    Account("music", thread["replier"]).refused(
        "someone else", "delete_comment", comment_id=thread["comment_id"]
    )
    me = Account("music", thread["user_id"])
    me.call("delete_comment", comment_id=thread["comment_id"])
    assert ops(me) == {
        ("comments", "delete"): 1 + thread["replies"],
        ("comment_likes", "delete"): thread["likes"],
    }


def test_a_like_counts_once_and_can_be_taken_back():
    comment = row("FROM comments WHERE likes = 0")
    key = {"comment_id": comment["comment_id"]}
    Account("music", comment["user_id"]).refused("your own", "like_comment", **key)
    me = Account("music", row(f"FROM users WHERE user_id != '{comment['user_id']}'")["user_id"])
    me.refused("not liked", "unlike_comment", **key)
    assert me.call("like_comment", **key)["likes"] == 1
    me.refused("Already", "like_comment", **key)
    shown = {one["comment_id"]: one for one in me.pages("list_song_comments", song_id=comment["song_id"])}
    assert shown[comment["comment_id"]]["liked_by_you"]
    me.call("unlike_comment", **key)
    assert me.change() == []


def test_recommendations_go_to_followers_and_can_be_doubled():
    fan, idol = one_way_follow()
    song, dead = (row(f"FROM songs WHERE available = {state}")["song_id"] for state in (True, False))
    fan.refused("does not follow you", "recommend_song", user_id=idol.world.user, song_id=song)
    idol.refused("taken down", "recommend_song", user_id=fan.world.user, song_id=dead)
    idol.refused("closed", "recommend_song", user_id=row("FROM users WHERE closed")["user_id"], song_id=song)
    for _ in range(2):
        idol.call("recommend_song", user_id=fan.world.user, song_id=song, note="Listen")
    assert ops(idol) == {("recommendations", "insert"): 2}
    newest = idol.pages("list_recommendations", box="sent", status="pending")[0]
    assert (newest["recipient_id"], newest["song_id"], newest["note"]) == (fan.world.user, song, "Listen")


def test_accepting_favourites_the_song_and_is_final():
    key, sender, me = pending("available AND f.song_id IS NULL")
    sender.refused("not sent to you", "answer_recommendation", **key, answer="accept")
    me.call("answer_recommendation", **key, answer="accept")
    assert ops(me) == {("recommendations", "update"): 1, ("favourites", "insert"): 1}
    me.refused("already been accepted", "answer_recommendation", **key, answer="dismiss")
    for status, listed in (("accepted", True), ("pending", False)):
        inbox = me.pages("list_recommendations", box="received", status=status)
        assert (key["recommendation_id"] in [one["recommendation_id"] for one in inbox]) is listed


def test_accepting_a_favourite_leaves_it_as_it_was():
    key, _, me = pending("available AND f.song_id IS NOT NULL")
    me.call("answer_recommendation", **key, answer="accept")
    assert ops(me) == {("recommendations", "update"): 1}


def test_a_taken_down_song_can_only_be_dismissed():
    key, _, me = pending("NOT available")
    me.refused("taken down", "answer_recommendation", **key, answer="accept")
    me.call("answer_recommendation", **key, answer="dismiss")
    assert [change["after"] for change in me.change()] == [{"status": "dismissed"}]


def test_only_the_sender_withdraws_and_only_while_it_is_pending():
    key, me, recipient = pending("available")
    recipient.refused("not sent by you", "withdraw_recommendation", **key)
    me.call("withdraw_recommendation", **key)
    assert ops(me) == {("recommendations", "delete"): 1}
    answered = row("FROM recommendations WHERE status = 'dismissed'")
    Account("music", answered["sender_id"]).refused(
        "already been dismissed", "withdraw_recommendation", recommendation_id=answered["recommendation_id"]
    )
