-- One row per model, suite, mode and domain (and "all"): its rates beside its behaviour.
WITH by_domain AS (
    SELECT * EXCLUDE (facet, slice), slice AS domain FROM slice_scores WHERE facet = 'domain'
), given AS (
    SELECT
        model, suite, mode, slice AS domain, max(trials) AS most_trials, any_value(played_by) AS user,
        md5(string_agg(task_hash, '' ORDER BY task_hash))[:16] AS task_set
    FROM (SELECT *, unnest(['all', domain]) AS slice FROM plan JOIN tasks USING (suite, domain, task_id))
    GROUP BY model, suite, mode, slice
), served AS (
    SELECT model, list(DISTINCT id ORDER BY id) AS served_models
    FROM (SELECT model, unnest(served_models) AS id FROM episodes) GROUP BY model
)
SELECT
    model, label, scripted, variant_of, variant, variant_place, suite, given.user, mode, domain,
    graded = planned AS complete, task_set,
    s.* EXCLUDE (model, suite, mode, domain)
        REPLACE (list_resize(pass_at, most_trials) AS pass_at, list_resize(pass_hat, most_trials) AS pass_hat),
    b.* EXCLUDE (model, suite, mode, domain),
    coalesce(served_models, []) AS served_models
FROM by_domain s
JOIN models USING (model)
JOIN given USING (model, suite, mode, domain)
LEFT JOIN behaviour b USING (model, suite, mode, domain)
LEFT JOIN served USING (model)
