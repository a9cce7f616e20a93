"""Playlists: who sees and changes them, and what goes with them."""

from support.music import ops, row
from support.worlds import Account


def seat(role, public=False):
    """A playlist's id, its owner, and a collaborator in this role."""
    found = row(f"""SELECT playlist_id, owner_id, user_id FROM collaborators JOIN playlists USING (playlist_id)
                    JOIN users USING (user_id) WHERE role = '{role}' AND public = {public} AND NOT closed""")
    return found["playlist_id"], Account("music", found["owner_id"]), Account("music", found["user_id"])


def stranger_to(playlist):
    return Account(
        "music",
        row(f"""SELECT user_id FROM users WHERE NOT closed
        EXCEPT SELECT owner_id FROM playlists WHERE playlist_id = '{playlist}'
        EXCEPT SELECT user_id FROM collaborators WHERE playlist_id = '{playlist}'
        EXCEPT SELECT user_id FROM saved_playlists WHERE playlist_id = '{playlist}'""")["user_id"],
    )


def song_off(playlist, available=True):
    return row(f"""SELECT song_id FROM songs WHERE available = {available}
                   EXCEPT SELECT song_id FROM playlist_songs WHERE playlist_id = '{playlist}'""")["song_id"]


def listed(account, tool, **arguments):
    return [playlist["playlist_id"] for playlist in account.pages(tool, **arguments)]


def test_a_private_playlist_is_seen_only_by_its_owner_and_collaborators():
    playlist, owner, viewer = seat("viewer")
    stranger = stranger_to(playlist)
    assert playlist in listed(owner, "list_playlists")
    assert playlist in listed(viewer, "list_playlists", owner_id=owner.world.user)
    assert playlist in listed(viewer, "list_collaborations")
    assert playlist not in listed(stranger, "list_playlists", owner_id=owner.world.user)
    added = [song["added_at"] for song in viewer.pages("list_playlist_songs", playlist_id=playlist)]
    assert added and added == sorted(added)
    for tool in ("get_playlist", "list_playlist_songs", "save_playlist"):
        stranger.refused("is private", tool, playlist_id=playlist)


def test_viewers_and_strangers_cannot_change_songs():
    playlist, owner, viewer = seat("viewer", public=True)
    present = owner.pages("list_playlist_songs", playlist_id=playlist)[0]["song_id"]
    for account in (viewer, stranger_to(playlist)):
        account.refused(
            "owner and editors", "add_to_playlist", playlist_id=playlist, song_ids=[song_off(playlist)]
        )
        account.refused("owner and editors", "remove_from_playlist", playlist_id=playlist, song_id=present)


def test_an_editor_changes_songs_and_nothing_else():
    playlist, owner, editor = seat("editor")
    owners_song = row(
        f"FROM playlist_songs WHERE playlist_id = '{playlist}' AND added_by = '{owner.world.user}'"
    )
    editor.call("add_to_playlist", playlist_id=playlist, song_ids=[song_off(playlist)])
    assert editor.change()[0]["after"]["added_by"] == editor.world.user
    editor.call("remove_from_playlist", playlist_id=playlist, song_id=owners_song["song_id"])
    editor.refused("is not on", "remove_from_playlist", playlist_id=playlist, song_id=owners_song["song_id"])
    other = stranger_to(playlist).world.user
    editor.refused("Only the owner", "update_playlist", playlist_id=playlist, name="Mine now")
    editor.refused("Only the owner", "delete_playlist", playlist_id=playlist)
    editor.refused("Only the owner", "set_collaborator", playlist_id=playlist, user_id=other, role="viewer")
    editor.refused("Only the owner", "remove_collaborator", playlist_id=playlist, user_id=other)


def test_adding_skips_what_is_there_or_taken_down_and_says_so():
    playlist, owner, _ = seat("editor")
    present = owner.pages("list_playlist_songs", playlist_id=playlist)[0]["song_id"]
    new, dead = song_off(playlist), song_off(playlist, available=False)
    owner.refused("Not found in songs: S0", "add_to_playlist", playlist_id=playlist, song_ids=[new, "S0"])
    owner.refused("1 to 50", "add_to_playlist", playlist_id=playlist, song_ids=[])
    owner.refused("1 to 50", "add_to_playlist", playlist_id=playlist, song_ids=[new] * 51)
    result = owner.call("add_to_playlist", playlist_id=playlist, song_ids=[new, present, dead, new])
    assert result == {"added": 1, "skipped": {present: "already on the playlist", dead: "taken down"}}
    assert ops(owner) == {("playlist_songs", "insert"): 1}


def test_only_the_free_plan_limits_playlists():
    free, premium = (
        Account("music", row(f"FROM users WHERE plan = '{plan}'")["user_id"]) for plan in ("free", "premium")
    )
    for account in (free, premium):
        for _ in range(15 - len(listed(account, "list_playlists"))):
            account.world.insert(
                "playlists", owner_id=account.world.user, name="Filler", created_at=account.world.now
            )
    free.refused("only 15", "create_playlist", name="One more")
    premium.refused("1 to 100 characters", "create_playlist", name="  ")
    made = premium.call("create_playlist", name=" Filler ")
    assert (made["name"], made["public"], made["description"]) == ("Filler", False, None)


def test_an_update_changes_only_what_is_given():
    playlist = row("FROM playlists WHERE description IS NOT NULL")
    owner, key = Account("music", playlist["owner_id"]), {"playlist_id": playlist["playlist_id"]}
    owner.refused("Give a name", "update_playlist", **key)
    owner.call("update_playlist", **key, name="Renamed")
    assert [change["after"] for change in owner.change()] == [{"name": "Renamed"}]
    assert owner.call("update_playlist", **key, description="")["description"] is None


def test_going_private_drops_saves_for_good_and_deleting_drops_everything():
    playlist = row(
        "FROM playlists SEMI JOIN saved_playlists USING (playlist_id) SEMI JOIN collaborators USING (playlist_id)"
    )
    owner, key = Account("music", playlist["owner_id"]), {"playlist_id": playlist["playlist_id"]}
    about, songs = owner.call("get_playlist", **key), owner.pages("list_playlist_songs", **key)
    owner.call("update_playlist", **key, public=False)
    owner.call("update_playlist", **key, public=True)
    assert ops(owner) == {("saved_playlists", "delete"): about["saves"]}
    owner = Account("music", playlist["owner_id"])
    owner.call("delete_playlist", **key)
    assert ops(owner) == {
        ("playlists", "delete"): 1,
        ("playlist_songs", "delete"): len(songs),
        ("collaborators", "delete"): len(about["collaborators"]),
        ("saved_playlists", "delete"): about["saves"],
    }


def test_an_owner_adds_changes_and_removes_collaborators():
    playlist, owner, editor = seat("editor")
    closed, key = row("FROM users WHERE closed")["user_id"], {"playlist_id": playlist}
    owner.refused("own account", "set_collaborator", **key, user_id=owner.world.user, role="editor")
    owner.refused("closed their account", "set_collaborator", **key, user_id=closed, role="editor")
    owner.call("set_collaborator", **key, user_id=editor.world.user, role="viewer")
    owner.call("set_collaborator", **key, user_id=stranger_to(playlist).world.user, role="editor")
    assert ops(owner) == {("collaborators", "update"): 1, ("collaborators", "insert"): 1}
    owner.call("remove_collaborator", **key, user_id=editor.world.user)
    owner.refused("not a collaborator", "remove_collaborator", **key, user_id=editor.world.user)
    assert ops(owner) == {("collaborators", "delete"): 1, ("collaborators", "insert"): 1}


def test_a_collaborator_who_leaves_loses_access():
    playlist, _, editor = seat("editor")
    editor.call("remove_collaborator", playlist_id=playlist, user_id=editor.world.user)
    editor.refused("is private", "list_playlist_songs", playlist_id=playlist)


def test_only_other_peoples_public_playlists_are_saved():
    private, _, viewer = seat("viewer")
    viewer.refused("other people's public", "save_playlist", playlist_id=private)
    playlist, owner, _ = seat("viewer", public=True)
    owner.refused("other people's public", "save_playlist", playlist_id=playlist)
    stranger = stranger_to(playlist)
    stranger.call("save_playlist", playlist_id=playlist)
    assert listed(stranger, "list_saved_playlists")[0] == playlist
    stranger.refused("Already", "save_playlist", playlist_id=playlist)
    stranger.call("unsave_playlist", playlist_id=playlist)
    stranger.refused("not among", "unsave_playlist", playlist_id=playlist)
    assert stranger.change() == []
