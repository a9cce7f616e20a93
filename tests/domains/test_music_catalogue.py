"""The tools that read the catalogue, and what holds for every tool."""

from itertools import product

import pytest
from support.music import row
from support.worlds import Account, opened, query

from ebench.world import ToolError


@pytest.fixture
def me():
    return Account("music", row("SELECT user_id FROM users WHERE NOT closed")["user_id"])


def test_song_search_ignores_case_and_puts_the_most_streamed_first(me):
    expected = query("music", "FROM songs WHERE title ILIKE '%lantern%' ORDER BY streams DESC, song_id")
    found = me.pages("search_songs", query=" LANTERN")
    assert len(found) > 20
    assert [song["song_id"] for song in found] == [song["song_id"] for song in expected]
    assert me.pages("search_songs", query="%") == []


def test_a_song_carries_its_albums_date_and_its_artists_genre(me):
    song = row(
        "SELECT song_id, released_on, genre FROM songs JOIN albums USING (album_id, artist_id) NATURAL JOIN artists"
    )
    shown = me.call("get_song", song_id=song["song_id"])
    assert (shown["released_on"], shown["genre"]) == (str(song["released_on"]), song["genre"])


def test_versions_are_the_same_from_a_cover_as_from_its_original(me):
    cover = row("FROM songs WHERE version = 'cover'")
    versions = me.pages("list_song_versions", song_id=cover["song_id"])
    assert versions == me.pages("list_song_versions", song_id=cover["original_id"])
    assert versions[0]["song_id"] == cover["original_id"]
    assert cover["song_id"] in [song["song_id"] for song in versions]


def test_a_song_with_the_same_title_is_not_a_version(me):
    pair = row("""SELECT a.song_id AS one, b.song_id AS other FROM songs a JOIN songs b USING (title, version)
                  WHERE version = 'studio' AND one < other""")
    assert pair["other"] not in [
        song["song_id"] for song in me.pages("list_song_versions", song_id=pair["one"])
    ]


def test_artist_search_finds_namesakes_and_genres(me):
    name = row("SELECT name FROM artists GROUP BY name HAVING count(*) = 2")["name"]
    namesakes = [artist for artist in me.pages("search_artists", query=name) if artist["name"] == name]
    assert [me.call("get_artist", artist_id=artist["artist_id"])["name"] for artist in namesakes] == [
        name,
        name,
    ]
    assert len(me.pages("search_artists", query="jazz")) == len(
        query("music", "FROM artists WHERE genre = 'jazz'")
    )


def test_an_artists_songs_are_the_tracks_of_their_albums(me):
    artist = row("SELECT artist_id FROM songs WHERE NOT available")["artist_id"]
    albums = [
        me.call("get_album", album_id=one["album_id"]) for one in me.pages("list_albums", artist_id=artist)
    ]
    assert albums[0]["released_on"] > albums[-1]["released_on"]
    tracks = [song["song_id"] for album in reversed(albums) for song in album["tracks"]]
    assert tracks == [song["song_id"] for song in me.pages("list_artist_songs", artist_id=artist)]


def test_albums_are_listed_by_label_and_show_it(me):
    label = row("SELECT label_id, count(*) AS n FROM albums WHERE label_id IS NOT NULL GROUP BY ALL")
    albums = me.pages("list_albums", label_id=label["label_id"])
    assert len(albums) == label["n"]
    assert me.call("get_album", album_id=albums[0]["album_id"])["label"]["label_id"] == label["label_id"]
    assert (
        me.call("get_album", album_id=row("FROM albums WHERE label_id IS NULL")["album_id"])["label"] is None
    )
    me.refused("Give an artist_id or a label_id", "list_albums")


TOOLS = opened("music")[0].tools
ODD_VALUES = {
    "string": ["", "x" * 5000, "S000001"],
    "integer": [-1, 10**30],
    "boolean": [False],
    "array": [[], ["S000001"] * 2],
}


@pytest.mark.parametrize("name", TOOLS)
def test_an_unknown_id_is_refused_by_name(me, name):
    schema = TOOLS[name].spec["parameters"]
    valid = {"string": "nope", "integer": 3, "boolean": True, "array": ["nope"]}
    arguments = {
        argument: field.get("enum", [valid[field["type"]]])[0]
        for argument, field in schema["properties"].items()
        if argument in schema["required"] or argument.endswith("_id")
    }
    if any(argument.endswith("_id") for argument in arguments):
        me.refused("nope", name, **arguments)
    else:
        assert me.call(name, **arguments)


def test_odd_arguments_are_answered_or_refused_and_never_crash(me):
    refusals = 0
    for tool in TOOLS.values():
        fields = tool.spec["parameters"]["properties"]
        for values in product(
            *([*field.get("enum", ODD_VALUES[field["type"]]), None] for field in fields.values())
        ):
            try:
                tool.run(me.world, dict(zip(fields, values, strict=True)))
            except ToolError:
                refusals += 1
    assert refusals > len(TOOLS)
