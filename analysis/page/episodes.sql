-- What the episode browser lists and filters by, in the order of `episode`.
WITH numbered AS (
    SELECT suite, domain, task_id, row_number() OVER (ORDER BY suite, domain, task_id) - 1 AS task FROM tasks
), common AS (
    SELECT suite, mode, domain, task_id, 'completed by all' AS in_common
    FROM slices WHERE facet = 'common' AND slice = 'all'
), suspected AS (
    SELECT suite, domain, task_id, 'suspect' AS suspect FROM suspects
)
SELECT
    task, model, mode, trial, diagnosis, near_miss, stop, e.turns, tool_calls, tidy(cost_usd) AS cost_usd,
    request_lines(e.requests) AS requests,
    concat_ws(
        '|', if(passed, 'passed', 'failed'), diagnosis, if(silent, 'silent failure', NULL),
        if(trajectory_ok, NULL, 'invalid call'), if(stop = 'done', NULL, 'stopped at a limit'),
        if(unparsed_turns > 0, 'unparsed call', NULL), if(code_calls > 0, 'used code', NULL),
        if(len(user_faults) > 0, 'simulator fault', NULL),
        if(NOT passed AND damaged_rows + undone_rows > 0, 'did damage', NULL)
    ) AS outcomes,
    concat_ws('|', in_common, suspect) AS task_sets
FROM episodes e
JOIN numbered USING (suite, domain, task_id)
LEFT JOIN common USING (suite, mode, domain, task_id)
LEFT JOIN suspected USING (suite, domain, task_id)
ORDER BY episode
