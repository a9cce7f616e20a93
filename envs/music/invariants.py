"""What holds in every state of a music world."""

from ebench.world import Invariant

performers = Invariant(
    "a song is by its album's artist",
    "SELECT song_id FROM songs s JOIN albums a USING (album_id) WHERE s.artist_id != a.artist_id",
)
versions = Invariant(
    "every version but a studio one has a studio original, which is another artist's only for a cover",
    """SELECT s.song_id FROM songs s LEFT JOIN songs o ON o.song_id = s.original_id
       WHERE (s.version = 'studio') != (o.song_id IS NULL) OR o.version != 'studio'
          OR (s.version = 'cover') != (s.artist_id != o.artist_id)""",
)
originals_first = Invariant(
    "no version comes out before its original",
    """SELECT s.song_id FROM songs s JOIN albums a USING (album_id)
       JOIN songs o ON o.song_id = s.original_id JOIN albums oa ON oa.album_id = o.album_id
       WHERE a.released_on < oa.released_on""",
)
possible_plays = Invariant(
    "a play lies between the song's release and now, and is no longer than the song",
    """SELECT play_id FROM plays JOIN songs USING (song_id) JOIN albums USING (album_id)
       WHERE played_at NOT BETWEEN released_on AND $now OR seconds_played NOT BETWEEN 1 AND seconds""",
)
favourite_times = Invariant(
    "a song becomes a favourite between its release and now",
    """SELECT user_id, song_id FROM favourites JOIN songs USING (song_id) JOIN albums USING (album_id)
       WHERE added_at NOT BETWEEN released_on AND $now""",
)
entry_times = Invariant(
    "a song joins a playlist once both exist",
    """SELECT playlist_id, song_id FROM playlist_songs JOIN playlists USING (playlist_id)
       JOIN songs USING (song_id) JOIN albums USING (album_id)
       WHERE added_at NOT BETWEEN greatest(created_at, released_on) AND $now""",
)
star_range = Invariant("a rating has 1 to 5 stars", "FROM ratings WHERE stars NOT BETWEEN 1 AND 5")
no_self_follow = Invariant("nobody follows themselves", "FROM user_follows WHERE follower_id = followed_id")
no_self_recommendation = Invariant(
    "nobody recommends a song to themselves", "FROM recommendations WHERE sender_id = recipient_id"
)
owners_apart = Invariant(
    "an owner is not a collaborator",
    "FROM collaborators JOIN playlists USING (playlist_id) WHERE user_id = owner_id",
)
saves_are_public = Invariant(
    "a saved playlist is public and someone else's",
    "FROM saved_playlists JOIN playlists USING (playlist_id) WHERE user_id = owner_id OR NOT public",
)
threads = Invariant(
    "a reply follows a top-level comment on the same song",
    """SELECT r.comment_id FROM comments r JOIN comments c ON c.comment_id = r.parent_id
       WHERE c.parent_id IS NOT NULL OR c.song_id != r.song_id OR r.posted_at < c.posted_at""",
)
no_self_like = Invariant(
    "nobody likes their own comment", "FROM comment_likes JOIN comments USING (comment_id, user_id)"
)
like_counts = Invariant(
    "likes counts a comment's likes",
    """SELECT comment_id, count(l.user_id) AS counted FROM comments LEFT JOIN comment_likes l USING (comment_id)
       GROUP BY comment_id, likes HAVING counted != likes""",
    repair=lambda world, row: world.update("comments", row, likes=row["counted"]),
)
