"""What holds in every state of the game."""

from ebench.world import Invariant

no_debt = Invariant("no wallet is negative", "SELECT player_id FROM players WHERE gold < 0 OR gems < 0")
tier_fits = Invariant(
    "a player's tier holds their rank points",
    """SELECT player_id FROM players JOIN rank_tiers USING (tier)
       WHERE rank_points NOT BETWEEN min_points AND max_points""",
)
worn_skins = Invariant(
    "an equipped skin is owned, and is for that hero",
    """SELECT h.player_id, h.hero_id FROM player_heroes h JOIN skins s ON s.skin_id = h.equipped_skin_id
       LEFT JOIN player_skins o ON o.player_id = h.player_id AND o.skin_id = s.skin_id
       WHERE o.skin_id IS NULL OR s.hero_id != h.hero_id""",
)
bought_heroes = Invariant(
    "a hero that was bought and not refunded is owned",
    """SELECT purchase_id FROM purchases p
       ANTI JOIN player_heroes h ON h.player_id = p.recipient_id AND h.hero_id = p.hero_id
       WHERE skin_id IS NULL AND refunded_at IS NULL""",
)
wishes_are_open = Invariant(
    "nobody wishes for a hero that they own",
    "SELECT player_id, hero_id FROM wishlist JOIN player_heroes USING (player_id, hero_id)",
)
pairs_in_order = Invariant("a friendship has its lower id first", "FROM friendships WHERE a_id >= b_id")
friends_not_blocked = Invariant(
    "friends have not blocked each other",
    """SELECT a_id, b_id FROM friendships
       JOIN blacklist ON a_id = least(player_id, blocked_id) AND b_id = greatest(player_id, blocked_id)""",
)
requests_are_open = Invariant(
    "a pair has at most one pending friend request, and none if they are friends or blocked",
    """SELECT a, b FROM (
           SELECT least(sender_id, recipient_id) AS a, greatest(sender_id, recipient_id) AS b
           FROM friend_requests WHERE status = 'pending'
           UNION ALL SELECT a_id, b_id FROM friendships
           UNION ALL SELECT DISTINCT least(player_id, blocked_id), greatest(player_id, blocked_id) FROM blacklist
       ) GROUP BY ALL HAVING count(*) > 1""",
)
member_counts = Invariant(
    "member_count counts a team's members",
    """SELECT team_id, count(player_id) AS counted FROM teams LEFT JOIN team_members USING (team_id)
       GROUP BY team_id, member_count HAVING counted != member_count""",
    repair=lambda world, row: world.update("teams", row, member_count=row["counted"]),
)
team_limits = Invariant(
    "a team is within its capacity and its means",
    "SELECT team_id FROM teams WHERE member_count > capacity OR treasury < 0",
)
one_captain = Invariant(
    "a team's captain is its one member in that position",
    """SELECT team_id FROM teams LEFT JOIN (FROM team_members WHERE position = 'captain') USING (team_id)
       WHERE player_id IS DISTINCT FROM captain_id""",
)
applicants_are_free = Invariant(
    "a pending applicant is in no team",
    "SELECT application_id FROM team_applications JOIN team_members USING (player_id) WHERE status = 'pending'",
)
room_seats = Invariant(
    "an open room holds its host and is within its capacity; a closed one is empty",
    """SELECT room_id FROM rooms LEFT JOIN room_members USING (room_id) GROUP BY room_id, status, capacity
       HAVING CASE status WHEN 'open' THEN count(*) > capacity OR count(*) FILTER (player_id = host_id) != 1
              ELSE count(player_id) > 0 END""",
)
invitations_are_open = Invariant(
    "a pending invitation is to an open room, for someone who is not in it",
    """SELECT room_id, player_id FROM room_invitations i JOIN rooms r USING (room_id)
       LEFT JOIN room_members m USING (room_id, player_id)
       WHERE i.status = 'pending' AND (r.status = 'closed' OR m.joined_at IS NOT NULL)""",
)
full_sides = Invariant(
    "a match has five players a side",
    """SELECT match_id FROM matches LEFT JOIN match_players USING (match_id) GROUP BY match_id
       HAVING count(*) FILTER (side = 'blue') != 5 OR count(*) FILTER (side = 'red') != 5""",
)
one_match_at_a_time = Invariant(
    "nobody is in two matches at once",
    """SELECT player_id, match_id FROM matches JOIN match_players USING (match_id)
       QUALIFY lead(started_at) OVER (PARTITION BY player_id ORDER BY started_at)
               < started_at + to_seconds(duration_seconds)""",
)
matches_in_season = Invariant(
    "a match lies in its season",
    """SELECT match_id FROM matches JOIN seasons USING (season_id)
       WHERE started_at::DATE NOT BETWEEN starts_on AND ends_on""",
)
saved_afterwards = Invariant(
    "a match is saved after it was played",
    "SELECT player_id, match_id FROM saved_matches JOIN matches USING (match_id) WHERE saved_at < started_at",
)
praise_for_allies = Invariant(
    "a commendation is between two players on one side",
    """SELECT c.match_id, giver_id FROM commendations c
       LEFT JOIN match_players giver ON giver.match_id = c.match_id AND giver.player_id = c.giver_id
       LEFT JOIN match_players ally ON ally.match_id = c.match_id AND ally.player_id = c.player_id
       WHERE giver_id = c.player_id OR NOT coalesce(giver.side = ally.side, false)""",
)
rewards_expire = Invariant(
    "mail has a claim_by day exactly when it has a reward",
    "SELECT mail_id FROM mail WHERE (gold + gems > 0) != (claim_by IS NOT NULL)",
)
