-- One row per model and slice, with the rates at the k that all models share. Lists are indexed by k.
WITH picked AS (
    SELECT
        model, suite, mode, facet, slice, ranked, planned, graded, task_count, families, c.k,
        any_value(r) FILTER (r.k = 1) AS one,
        any_value(r) FILTER (metric = 'pass_at' AND r.k = c.k) AS any_of,
        any_value(r) FILTER (metric = 'pass_hat' AND r.k = c.k) AS all_of,
        list(rate ORDER BY r.k) FILTER (metric = 'pass_at') AS pass_at,
        list(rate ORDER BY r.k) FILTER (metric = 'pass_hat') AS pass_hat
    FROM rates r JOIN contenders c USING (model, suite, mode)
    GROUP BY ALL
)
SELECT
    * EXCLUDE (one, any_of, all_of),
    one.rate AS avg, [one.low, one.high] AS avg_interval, [one.lower_bound, one.upper_bound] AS avg_bounds,
    any_of.rate AS pass_at_k, [any_of.low, any_of.high] AS pass_at_k_interval,
    [any_of.lower_bound, any_of.upper_bound] AS pass_at_k_bounds,
    all_of.rate AS pass_hat_k, [all_of.low, all_of.high] AS pass_hat_k_interval,
    [all_of.lower_bound, all_of.upper_bound] AS pass_hat_k_bounds
FROM picked
