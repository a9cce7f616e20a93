-- For each score (avg, pass_hat) and each axis (cost, calls): whether a model is on the Pareto front, and
-- its chance of being on it when families are drawn again. A model with an unknown cost has no cost rows.
WITH task_scores AS (
    SELECT
        model, suite, mode, domain, family, count(*) FILTER (r.k = 1) AS size,
        sum(rate) FILTER (r.k = 1) AS avg_points, sum(rate) FILTER (r.k = c.k) AS pass_hat_points
    FROM task_rates r JOIN contenders c USING (model, suite, mode)
    WHERE ranked AND metric = 'pass_hat'
    GROUP BY ALL
), spending AS (
    SELECT
        model, suite, mode, domain, family,
        count(*) AS graded, sum(cost_usd) AS cost, sum(tool_calls)::DOUBLE AS calls
    FROM episodes GROUP BY ALL
), by_family AS (
    SELECT
        *,
        dense_rank() OVER (PARTITION BY suite, mode, slice ORDER BY domain, family) - 1 AS place,
        dense_rank() OVER (ORDER BY suite, mode, slice) AS board,
        dense_rank() OVER (ORDER BY suite, mode, slice, model) AS entry
    FROM (
        SELECT *, unnest(['all', domain]) AS slice
        FROM task_scores LEFT JOIN spending USING (model, suite, mode, domain, family)
    )
), entries AS (
    SELECT DISTINCT entry, f.model, f.suite, f.mode, slice, cost_usd_per_task IS NOT NULL AS has_cost
    FROM by_family f JOIN behaviour b ON (b.model, b.suite, b.mode, b.domain) = (f.model, f.suite, f.mode, slice)
), draws AS (
    -- Draw 0 is the data as it is. In the others, all models get the same families.
    SELECT board, draw, CASE WHEN draw = 0 THEN pick ELSE hash(draw * 1000003 + pick) % n::UBIGINT END AS place
    FROM (
        SELECT board, n, unnest(range(n)) AS pick FROM (SELECT board, max(place) + 1 AS n FROM by_family GROUP BY ALL)
    ), range(1001) resamples(draw)
), means AS (
    SELECT
        board, entry, draw,
        tidy(sum(avg_points) / sum(size)) AS avg, tidy(sum(pass_hat_points) / sum(size)) AS pass_hat,
        tidy(sum(cost) / sum(graded)) AS cost, tidy(sum(calls) / sum(graded)) AS calls
    FROM by_family JOIN draws USING (board, place) GROUP BY ALL
), points AS (
    SELECT * FROM (UNPIVOT (UNPIVOT means ON avg, pass_hat INTO NAME score VALUE y) ON cost, calls INTO NAME axis VALUE x)
    WHERE axis = 'calls' OR entry IN (SELECT entry FROM entries WHERE has_cost)
), best_so_far AS (
    SELECT *, max(y) OVER (PARTITION BY board, draw, score, axis ORDER BY x) AS best FROM points
), judged AS (
    -- On the front: nothing as cheap scores higher, and nothing cheaper scores as high.
    SELECT *, y = best AND x = min(x) OVER (PARTITION BY board, draw, score, axis, y) AS on_front FROM best_so_far
)
SELECT
    model, suite, mode, slice AS domain, score, axis,
    bool_or(on_front) FILTER (draw = 0) AS on_front,
    count_if(on_front AND draw > 0) / 1000 AS chance
FROM judged JOIN entries USING (entry)
GROUP BY ALL
