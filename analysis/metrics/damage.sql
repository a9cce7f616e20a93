-- Failures that harmed the data, apart from those that only left work undone or added a stray row.
SELECT
    model, suite, mode, slice AS domain,
    count(*) FILTER (NOT passed) AS failed,
    count(*) FILTER (NOT passed AND damaged_rows + undone_rows = 0) AS harmless,
    count(*) FILTER (NOT passed AND damaged_rows + undone_rows > 0) AS damaging,
    coalesce(sum(damaged_rows) FILTER (NOT passed), 0)::BIGINT AS damaged_rows,
    coalesce(sum(undone_rows) FILTER (NOT passed), 0)::BIGINT AS undone_rows
FROM (SELECT *, unnest(['all', domain]) AS slice FROM episodes)
GROUP BY model, suite, mode, slice
