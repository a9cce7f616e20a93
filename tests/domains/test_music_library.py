"""History, favourites, albums, ratings and followed artists."""

import pytest
from support.music import ops, row
from support.worlds import Account, query


def owner_of(sql):
    found = row(sql)
    return Account("music", found["user_id"]), found


@pytest.mark.parametrize(
    ("tool", "table", "key"),
    [
        ("list_plays", "plays", "play_id"),
        ("list_favourites", "favourites", "song_id"),
        ("list_saved_albums", "saved_albums", "album_id"),
        ("list_ratings", "ratings", "album_id"),
        ("list_followed_artists", "artist_follows", "artist_id"),
        ("list_user_comments", "comments", "comment_id"),
    ],
)
def test_a_listing_is_whole_and_hidden_only_for_private_or_closed_accounts(tool, table, key):
    hidden, _ = owner_of("FROM users WHERE private AND NOT closed")
    other, _ = owner_of("FROM users WHERE NOT private AND NOT closed")
    for reader, user in [(hidden, None), (hidden, hidden.world.user), (hidden, other.world.user)]:
        stored = query(
            "music", f"SELECT {key} FROM {table} WHERE user_id = $id", id=user or reader.world.user
        )
        assert sorted(item[key] for item in reader.pages(tool, user_id=user)) == sorted(
            one[key] for one in stored
        )
    other.refused("private account", tool, user_id=hidden.world.user)
    other.refused("closed their account", tool, user_id=row("FROM users WHERE closed")["user_id"])


def test_a_range_of_days_includes_both_ends():
    me, play = owner_of("FROM plays WHERE hour(played_at) = 23")
    day = play["played_at"].date()
    plays = me.pages("list_plays", first_day=day, last_day=day)
    assert play["play_id"] in [one["play_id"] for one in plays]
    assert {one["played_at"][:10] for one in plays} == {str(day)}
    me.refused("first_day is after last_day", "list_plays", first_day="2026-03-02", last_day="2026-03-01")


def test_only_ones_own_plays_can_be_erased():
    me, play = owner_of("FROM plays")
    me.refused(
        "someone else's",
        "delete_play",
        play_id=row(f"FROM plays WHERE user_id != '{me.world.user}'")["play_id"],
    )
    me.call("delete_play", play_id=play["play_id"])
    assert ops(me) == {("plays", "delete"): 1}


@pytest.mark.parametrize(
    ("add", "remove", "table", "key", "source"),
    [
        ("favourite_song", "unfavourite_song", "favourites", "song_id", "(FROM songs WHERE available)"),
        ("save_album", "unsave_album", "saved_albums", "album_id", "albums"),
        ("follow_artist", "unfollow_artist", "artist_follows", "artist_id", "artists"),
    ],
)
def test_a_thing_is_added_once_and_removed_once(add, remove, table, key, source):
    me, _ = owner_of("FROM users")
    new = row(
        f"SELECT {key} FROM {source} EXCEPT SELECT {key} FROM {table} WHERE user_id = '{me.world.user}'"
    )
    me.call(add, **new)
    assert ops(me) == {(table, "insert"): 1}
    me.refused("Already", add, **new)
    me.call(remove, **new)
    me.refused("not", remove, **new)
    assert me.change() == []


def test_a_taken_down_favourite_can_go_but_not_come_back():
    me, song = owner_of("FROM favourites JOIN songs USING (song_id) WHERE NOT available")
    me.call("unfavourite_song", song_id=song["song_id"])
    me.refused("taken down", "favourite_song", song_id=song["song_id"])


def test_rating_again_keeps_the_review_unless_it_is_cleared():
    me, rating = owner_of("FROM ratings WHERE review IS NOT NULL AND stars < 5")
    album = rating["album_id"]
    assert me.call("rate_album", album_id=album, stars=5)["review"] == rating["review"]
    assert me.change()[0]["after"] == {"stars": 5}
    assert me.call("rate_album", album_id=album, stars=5, review="")["review"] is None
    me.refused("1 to 5 stars", "rate_album", album_id=album, stars=0)
    me.refused("1 to 5 stars", "rate_album", album_id=album, stars=6)
    me.refused("500 characters", "rate_album", album_id=album, stars=3, review="x" * 501)


def test_a_rating_outlives_the_save_and_is_deleted_on_its_own():
    me, rating = owner_of("FROM ratings JOIN saved_albums USING (user_id, album_id)")
    album = rating["album_id"]
    me.call("unsave_album", album_id=album)
    assert ops(me) == {("saved_albums", "delete"): 1}
    me.call("delete_rating", album_id=album)
    me.refused("not rated", "delete_rating", album_id=album)
    assert me.call("rate_album", album_id=album, stars=1)["review"] is None


def test_alerts_need_a_follow_and_are_off_by_default():
    me, follow = owner_of("FROM artist_follows WHERE alerts")
    artist = follow["artist_id"]
    me.call("set_release_alerts", artist_id=artist, alerts=False)
    assert me.change()[0]["after"] == {"alerts": False}
    me.call("unfollow_artist", artist_id=artist)
    me.refused("do not follow", "set_release_alerts", artist_id=artist, alerts=True)
    assert me.call("follow_artist", artist_id=artist)["alerts"] is False
