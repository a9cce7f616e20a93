-- The sets of tasks that scores are given for. A new breakdown is one more branch here.
WITH planned AS (
    SELECT DISTINCT suite, mode, domain, task_id FROM plan
), started AS (
    SELECT suite, mode, count(DISTINCT model) AS entrants
    FROM task_results JOIN contenders USING (model, suite, mode) WHERE ranked AND graded > 0 GROUP BY ALL
), completed_by_all AS (
    SELECT suite, mode, domain, task_id
    FROM task_results JOIN contenders USING (model, suite, mode) JOIN started USING (suite, mode)
    WHERE ranked AND graded = trials
    GROUP BY suite, mode, domain, task_id, entrants HAVING count(*) = entrants
)
SELECT *, 'domain' AS facet, unnest(['all', domain]) AS slice FROM planned
UNION ALL
SELECT planned.*, 'capability', unnest(capabilities) FROM planned JOIN tasks USING (suite, domain, task_id)
UNION ALL
SELECT planned.*, 'family', domain || '/' || family FROM planned JOIN tasks USING (suite, domain, task_id)
UNION ALL
SELECT *, 'common', unnest(['all', domain]) FROM completed_by_all
UNION ALL
SELECT planned.*, 'mess', unnest(mess_slices(mess, clean)) FROM planned JOIN tasks USING (suite, domain, task_id)
