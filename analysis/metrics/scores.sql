-- One row per model, suite, mode and domain (and "all"), with the rates at the k that all models share.
WITH by_domain AS (
    SELECT r.* EXCLUDE (slice), slice AS domain, c.k AS shared_k, ranked
    FROM rates r JOIN contenders c USING (model, suite, mode) WHERE facet = 'domain'
), headline AS (
    SELECT
        model, suite, mode, domain, ranked, planned, graded, task_count, families, shared_k AS k,
        any_value(r) FILTER (r.k = 1) AS one,
        any_value(r) FILTER (metric = 'pass_at' AND r.k = shared_k) AS any_of,
        any_value(r) FILTER (metric = 'pass_hat' AND r.k = shared_k) AS all_of,
        list(rate ORDER BY r.k) FILTER (metric = 'pass_at') AS pass_at,
        list(rate ORDER BY r.k) FILTER (metric = 'pass_hat') AS pass_hat
    FROM by_domain r GROUP BY model, suite, mode, domain, ranked, planned, graded, task_count, families, shared_k
), longest AS (
    SELECT model, suite, mode, slice AS domain, max(trials) AS most_trials
    FROM (SELECT *, unnest(['all', domain]) AS slice FROM plan) GROUP BY model, suite, mode, slice
), served AS (
    SELECT model, list(DISTINCT id ORDER BY id) AS served_models
    FROM (SELECT model, unnest(served_models) AS id FROM episodes) GROUP BY model
)
SELECT
    model, label, scripted, variant_of, variant, suite, mode, domain, ranked,
    planned, graded, graded = planned AS complete, task_count, families, k,
    one.rate AS avg, [one.low, one.high] AS avg_interval, [one.lower_bound, one.upper_bound] AS avg_bounds,
    list_resize(pass_at, most_trials) AS pass_at, list_resize(pass_hat, most_trials) AS pass_hat,
    any_of.rate AS pass_at_k, [any_of.low, any_of.high] AS pass_at_k_interval,
    [any_of.lower_bound, any_of.upper_bound] AS pass_at_k_bounds,
    all_of.rate AS pass_hat_k, [all_of.low, all_of.high] AS pass_hat_k_interval,
    [all_of.lower_bound, all_of.upper_bound] AS pass_hat_k_bounds,
    b.* EXCLUDE (model, suite, mode, domain),
    coalesce(served_models, []) AS served_models
FROM headline
JOIN models USING (model)
JOIN longest USING (model, suite, mode, domain)
LEFT JOIN behaviour b USING (model, suite, mode, domain)
LEFT JOIN served USING (model)
