-- Base against code, on the tasks that a model completed in both. `used_code` says how many of a task's
-- trials in code mode ran code: all, some or none. "any" is the three together.
WITH by_task AS (
    SELECT
        model, suite, mode, domain, task_id, r.family, passes / trials AS rate,
        total(cost_usd) / trials AS cost, avg(tool_calls) AS calls,
        CASE count(*) FILTER (code_calls > 0) WHEN 0 THEN 'none' WHEN trials THEN 'all' ELSE 'some' END AS used
    FROM task_results r JOIN episodes USING (model, suite, mode, domain, task_id)
    WHERE graded = trials
    GROUP BY model, suite, mode, domain, task_id, r.family, passes, trials
), paired AS (
    SELECT model, suite, domain, base.family, base, code, unnest(['any', code.used]) AS used_code
    FROM (FROM by_task WHERE mode = 'base') base
    JOIN (FROM by_task WHERE mode = 'code') code USING (model, suite, domain, task_id)
), by_family AS (
    SELECT
        model, suite, slice, used_code, domain, family, count(*) AS size,
        sum(base.rate) AS base_points, sum(code.rate) AS code_points,
        total(base.cost) AS base_cost, total(code.cost) AS code_cost,
        sum(base.calls) AS base_calls, sum(code.calls) AS code_calls
    FROM (SELECT *, unnest(['all', domain]) AS slice FROM paired)
    GROUP BY model, suite, slice, used_code, domain, family
), pooled AS (
    SELECT
        model, suite, slice AS domain, used_code, sum(size)::BIGINT AS task_count,
        tidy(sum(base_points) / sum(size)) AS base_avg, tidy(sum(code_points) / sum(size)) AS code_avg,
        tidy(sum(code_points - base_points) / sum(size)) AS difference,
        paired_margin(family_scatter(code_points - base_points, size), count(*)) AS margin,
        tidy(total(base_cost) / sum(size)) AS base_cost_usd_per_task,
        tidy(total(code_cost) / sum(size)) AS code_cost_usd_per_task,
        tidy(sum(base_calls) / sum(size)) AS base_calls_per_task,
        tidy(sum(code_calls) / sum(size)) AS code_calls_per_task
    FROM by_family GROUP BY model, suite, slice, used_code
)
SELECT
    * EXCLUDE (margin),
    tidy(greatest(-1, difference - margin)) AS low,
    tidy(least(1, difference + margin)) AS high
FROM pooled
