-- Tasks that no real model ever passed, and in which all of them (two at least) left one same change.
-- When models agree with each other and not with the task, the task may be what is wrong.
WITH tried AS (
    SELECT
        *,
        bool_or(passed) OVER task AS ever_passed,
        count(DISTINCT model) OVER task AS model_count
    FROM episodes JOIN models USING (model) WHERE NOT scripted
    WINDOW task AS (PARTITION BY suite, domain, task_id)
)
SELECT
    suite, domain, task_id, family, model_count, count(*) AS failed,
    min(diagnosis) AS diagnosis, min(near_miss) AS near_miss
FROM tried
-- An episode that was cut short shows nothing of what the model took the task to be.
WHERE NOT ever_passed AND model_count > 1 AND stop = 'done'
GROUP BY suite, domain, task_id, family, model_count, change_hash
HAVING count(DISTINCT model) = model_count
QUALIFY row_number() OVER (PARTITION BY suite, domain, task_id ORDER BY failed DESC, change_hash) = 1
