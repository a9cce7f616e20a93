-- One row per model, mode and planned task.
SELECT
    model, suite, mode, domain, task_id, t.family, trials,
    count(episode) AS graded,
    count(episode) FILTER (passed) AS passes
FROM plan
JOIN tasks t USING (suite, domain, task_id)
LEFT JOIN episodes USING (model, suite, mode, domain, task_id)
GROUP BY ALL
