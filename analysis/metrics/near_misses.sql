-- Failures that left exactly the change of a mistake that the task's family names.
SELECT suite, mode, domain, family, near_miss, count(*) AS failed, count(DISTINCT model) AS model_count
FROM episodes WHERE near_miss IS NOT NULL AND NOT passed
GROUP BY ALL
