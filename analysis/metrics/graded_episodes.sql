-- The stored episodes, numbered. Their changed rows are left on disk: they are most of a run's size.
SELECT
    row_number() OVER (ORDER BY suite, domain, task_id, mode, model, trial) - 1 AS episode, e.*
FROM (
    SELECT
        * EXCLUDE (change, missing, unexpected, wrong),
        change = '[]' AS changed_nothing,
        CASE WHEN state_ok THEN regexp_extract(unexpected || missing || wrong, '"table":"(@\w+)"', 1) END AS misstated,
        json_array_length(missing)::INTEGER AS missing_rows,
        json_array_length(unexpected)::INTEGER AS extra_rows,
        json_array_length(wrong)::INTEGER AS wrong_rows
    FROM stored_episodes
) e JOIN plan USING (model, suite, mode, domain, task_id)
WHERE trial < trials
