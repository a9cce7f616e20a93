-- How many of a model's episodes failed in each way. A failure has one diagnosis.
SELECT model, suite, mode, slice AS domain, diagnosis, count(*) AS failed
FROM (SELECT *, unnest(['all', domain]) AS slice FROM episodes WHERE NOT passed)
GROUP BY model, suite, mode, slice, diagnosis
