"""A music streaming service: its catalogue, each listener's library and history, and what listeners share."""

from datetime import date, datetime

from ebench.world import Boolean, Date, Id, Integer, Product, Ref, Table, Text, Timestamp

HISTORY_STARTS = date(2026, 1, 1)
GENRES = ["rock", "pop", "folk", "jazz", "soul", "electronic", "hip hop", "country"]

product = Product(
    version=1,
    users="users",
    now=datetime(2026, 7, 6, 10),
    instructions=(
        "The product is a music streaming service. Listeners keep favourite songs, saved albums and playlists, "
        "follow artists and each other, comment on songs and recommend them. Each recording is a song of its "
        "own: a studio, live, acoustic, remix or cover version, by the artist who performs it. A song that is "
        "not available has been taken down; it stays wherever it already is, but cannot be added anywhere. "
        "Listening history starts on 1 January 2026. Every entry in it is one play, however short, and a song "
        "with no entry has never been played."
    ),
)

users = Table(
    "users",
    "A listener's account.",
    {
        "user_id": Id("U"),
        "handle": Text("Unique, unlike the name."),
        "name": Text(),
        "country": Text(),
        "bio": Text(null=True),
        "plan": Text("A free plan limits how many playlists one owns.", choices=["free", "premium"]),
        "private": Boolean("Hides the library and history from others.", default=False),
        "closed": Boolean("The person has left. What they wrote and added remains.", default=False),
        "joined_on": Date(),
    },
    unique=[["handle"]],
)
labels = Table(
    "labels",
    "A record label.",
    {"label_id": Id("LB"), "name": Text(), "country": Text(), "founded_year": Integer()},
)
artists = Table(
    "artists",
    "A band or a solo performer.",
    {
        "artist_id": Id("AR"),
        "name": Text("Two artists can share one."),
        "genre": Text("Also the genre of all their songs.", choices=GENRES),
        "country": Text(),
        "formed_year": Integer(),
        "monthly_listeners": Integer("Worldwide."),
    },
)
albums = Table(
    "albums",
    "A release of any length.",
    {
        "album_id": Id("AL"),
        "artist_id": Ref("artists"),
        "label_id": Ref("labels", "Null if self-released.", null=True),
        "title": Text(),
        "kind": Text(choices=["lp", "ep", "single", "live"]),
        "released_on": Date(),
    },
)
songs = Table(
    "songs",
    "One recording, on one album.",
    {
        "song_id": Id("S"),
        "album_id": Ref("albums"),
        "artist_id": Ref("artists", "The performer: always the album's artist."),
        "title": Text(),
        "track": Integer("Its number on the album."),
        "version": Text(choices=["studio", "live", "acoustic", "remix", "cover"]),
        "original_id": Ref("songs", "The studio recording that this is a version of.", null=True),
        "seconds": Integer("Its length."),
        "bpm": Integer("Tempo, in beats per minute."),
        "explicit": Boolean(),
        "streams": Integer("Worldwide, since its release."),
        "available": Boolean("False once taken down.", default=True),
    },
    unique=[["album_id", "track"]],
)
plays = Table(
    "plays",
    "An entry in a listener's history.",
    {
        "play_id": Id("P"),
        "user_id": Ref("users"),
        "song_id": Ref("songs"),
        "played_at": Timestamp("When it started."),
        "seconds_played": Integer(),
        "device": Text(choices=["phone", "laptop", "speaker", "car"]),
    },
)
favourites = Table(
    "favourites",
    "A song among a listener's favourites.",
    {"user_id": Ref("users"), "song_id": Ref("songs"), "added_at": Timestamp()},
    key=["user_id", "song_id"],
)
saved_albums = Table(
    "saved_albums",
    "An album in a listener's library.",
    {"user_id": Ref("users"), "album_id": Ref("albums"), "saved_at": Timestamp()},
    key=["user_id", "album_id"],
)
ratings = Table(
    "ratings",
    "A listener's verdict on an album.",
    {
        "user_id": Ref("users"),
        "album_id": Ref("albums"),
        "stars": Integer("From 1 to 5."),
        "review": Text(null=True),
    },
    key=["user_id", "album_id"],
)
artist_follows = Table(
    "artist_follows",
    "A listener follows an artist.",
    {
        "user_id": Ref("users"),
        "artist_id": Ref("artists"),
        "alerts": Boolean("The listener is told of new releases.", default=False),
        "followed_at": Timestamp(),
    },
    key=["user_id", "artist_id"],
)
user_follows = Table(
    "user_follows",
    "One listener follows another. It need not be mutual.",
    {"follower_id": Ref("users"), "followed_id": Ref("users"), "followed_at": Timestamp()},
    key=["follower_id", "followed_id"],
)
playlists = Table(
    "playlists",
    "A named set of songs.",
    {
        "playlist_id": Id("PL"),
        "owner_id": Ref("users"),
        "name": Text("Need not be unique, even for one owner."),
        "description": Text(null=True, free=True),
        "public": Boolean("Otherwise only the owner and collaborators see it.", default=False),
        "created_at": Timestamp(),
    },
)
playlist_songs = Table(
    "playlist_songs",
    "A song on a playlist.",
    {
        "playlist_id": Ref("playlists", cascade=True),
        "song_id": Ref("songs"),
        "added_by": Ref("users"),
        "added_at": Timestamp(),
    },
    key=["playlist_id", "song_id"],
)
collaborators = Table(
    "collaborators",
    "Someone whom the owner has let into a playlist.",
    {
        "playlist_id": Ref("playlists", cascade=True),
        "user_id": Ref("users"),
        "role": Text("Editors add and remove songs. Viewers only look.", choices=["editor", "viewer"]),
    },
    key=["playlist_id", "user_id"],
)
saved_playlists = Table(
    "saved_playlists",
    "Someone else's public playlist, in a listener's library.",
    {"user_id": Ref("users"), "playlist_id": Ref("playlists", cascade=True), "saved_at": Timestamp()},
    key=["user_id", "playlist_id"],
)
comments = Table(
    "comments",
    "A comment on a song, or a reply to one.",
    {
        "comment_id": Id("C"),
        "song_id": Ref("songs"),
        "user_id": Ref("users"),
        "parent_id": Ref("comments", "The top-level comment that this replies to.", null=True, cascade=True),
        "text": Text(),
        "likes": Integer("The number of its rows in comment_likes.", default=0),
        "posted_at": Timestamp(),
    },
)
comment_likes = Table(
    "comment_likes",
    "A listener likes someone else's comment.",
    {"comment_id": Ref("comments", cascade=True), "user_id": Ref("users")},
    key=["comment_id", "user_id"],
)
recommendations = Table(
    "recommendations",
    "A song that one listener sent to another.",
    {
        "recommendation_id": Id("R"),
        "sender_id": Ref("users"),
        "recipient_id": Ref("users"),
        "song_id": Ref("songs"),
        "note": Text(null=True, free=True),
        "status": Text(choices=["pending", "accepted", "dismissed"], default="pending"),
        "sent_at": Timestamp(),
    },
)
