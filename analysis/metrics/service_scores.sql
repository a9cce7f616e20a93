-- Success against the number of services that a task exposes. Trials not yet graded count as failures.
SELECT
    model, suite, mode, slice AS domain, service_count, count(*) AS task_count,
    tidy(avg(passes / trials)) AS rate, tidy(avg((passes + trials - graded) / trials)) AS upper_bound
FROM (SELECT *, unnest(['all', domain]) AS slice FROM task_results JOIN tasks USING (suite, domain, task_id))
WHERE service_count IS NOT NULL
GROUP BY model, suite, mode, slice, service_count
