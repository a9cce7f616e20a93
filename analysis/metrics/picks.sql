-- The models that answer "which one, at what price". Each is compared with the one that scores highest.
WITH top AS (
    SELECT suite, mode, domain, arg_min(model, (cost_usd_per_task, position)) AS top_model
    FROM leaderboard WHERE rank = 1 AND avg > 0 GROUP BY ALL
), top_tasks AS (
    SELECT suite, mode, slice AS domain, model AS top_model, count(*) FILTER (graded = trials) AS completed
    FROM (SELECT *, unnest(['all', domain]) AS slice FROM task_results) GROUP BY ALL
), entrants AS (
    SELECT
        l.*, top_model, d.difference, d.low, d.high, l.model = top_model OR NOT d.separated AS close_to_top,
        -- Too little evidence would make any cheap model look as good as the best.
        l.model = top_model OR coalesce(d.task_count >= 0.95 * completed, false) AS comparable,
        count(*) FILTER (NOT comparable) OVER (PARTITION BY l.suite, l.mode, l.domain) AS left_out
    FROM leaderboard l
    JOIN top USING (suite, mode, domain)
    JOIN top_tasks USING (suite, mode, domain, top_model)
    LEFT JOIN differences d
        ON (d.model, d.other, d.suite, d.mode, d.domain) = (l.model, top_model, l.suite, l.mode, l.domain)
    WHERE ranked AND avg > 0
), candidates AS (
    FROM entrants WHERE comparable
), chosen AS (
    SELECT suite, mode, domain, 1 AS place, 'top' AS pick, top_model AS model FROM top
    UNION ALL
    SELECT suite, mode, domain, 2, 'reliable', arg_min(model, (-pass_hat_k, position))
    FROM candidates WHERE k > 1 AND pass_hat_k > 0 GROUP BY suite, mode, domain
    UNION ALL
    SELECT suite, mode, domain, 3, 'value', arg_min(model, (cost_usd_per_task, position))
    FROM candidates WHERE close_to_top AND cost_usd_per_task IS NOT NULL GROUP BY suite, mode, domain
    UNION ALL
    SELECT suite, mode, domain, 4, 'thrifty', arg_min(model, (cost_usd_per_success, position))
    FROM candidates WHERE cost_usd_per_success IS NOT NULL GROUP BY suite, mode, domain
)
SELECT suite, mode, domain, place, pick, model, top_model, difference, low, high, left_out
FROM chosen JOIN candidates USING (model, suite, mode, domain)
