-- Avg@k of `model` less that of `other`, on the tasks that both completed, with a 95% interval.
WITH completed AS (
    SELECT * FROM task_results WHERE graded = trials
), by_family AS (
    SELECT
        a.model, b.model AS other, suite, mode, domain, a.family,
        count(*) AS size, sum(a.passes / a.trials - b.passes / b.trials) AS points
    FROM completed a JOIN completed b USING (suite, mode, domain, task_id)
    WHERE a.model != b.model
    GROUP BY ALL
), pooled AS (
    SELECT
        model, other, suite, mode, slice AS domain, sum(size)::BIGINT AS task_count, count(*) AS families,
        tidy(sum(points) / sum(size)) AS difference,
        paired_margin(family_scatter(points, size), count(*)) AS margin
    FROM (SELECT *, unnest(['all', domain]) AS slice FROM by_family)
    GROUP BY model, other, suite, mode, slice
)
SELECT
    * EXCLUDE (margin),
    tidy(greatest(-1, difference - margin)) AS low,
    tidy(least(1, difference + margin)) AS high,
    abs(difference) > margin AS separated
FROM pooled
