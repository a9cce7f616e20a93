-- The stored episodes, read once so that all metrics see the same ones while a sweep goes on writing.
SELECT row_number() OVER (ORDER BY suite, domain, task_id, mode, model, trial) - 1 AS episode, e.*
FROM stored_episodes e JOIN plan USING (model, suite, mode, domain, task_id)
WHERE trial < trials
