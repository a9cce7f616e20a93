-- The scores, with ranks and the cost front. `rank_range` holds the ranks that the data cannot rule out.
WITH placed AS (
    SELECT
        *,
        row_number() OVER (board ORDER BY ranked DESC, avg DESC NULLS LAST, model) AS position,
        CASE WHEN ranked AND graded > 0 THEN rank() OVER (board ORDER BY ranked DESC, avg DESC NULLS LAST) END AS rank,
        count(*) FILTER (ranked AND graded > 0) OVER board AS entrants
    FROM scores WINDOW board AS (PARTITION BY suite, mode, domain)
), contests AS (
    SELECT
        d.model, d.suite, d.mode, domain,
        count(*) FILTER (separated AND difference < 0) AS losses,
        count(*) FILTER (separated AND difference > 0) AS wins
    FROM differences d JOIN contenders c ON c.model = other AND c.suite = d.suite AND c.mode = d.mode
    WHERE ranked GROUP BY ALL
), fronts AS (
    SELECT
        model, suite, mode, domain,
        any_value(p) FILTER (score = 'avg') AS by_avg, any_value(p) FILTER (score = 'pass_hat') AS by_pass_hat
    FROM pareto p WHERE axis = 'cost' GROUP BY ALL
)
SELECT
    placed.* EXCLUDE (entrants),
    CASE WHEN rank IS NOT NULL THEN
        [least(rank, 1 + coalesce(losses, 0)), greatest(rank, entrants - coalesce(wins, 0))]
    END AS rank_range,
    coalesce(by_avg.on_front, false) AS on_front,
    by_avg.chance AS front_chance,
    coalesce(by_pass_hat.on_front, false) AS on_pass_hat_front,
    by_pass_hat.chance AS pass_hat_front_chance
FROM placed
LEFT JOIN contests USING (model, suite, mode, domain)
LEFT JOIN fronts USING (model, suite, mode, domain)
