-- Pass@k and Pass^k of each model on each slice, with 95% intervals. Avg@k is either of them at k = 1.
-- A k that some task has too few trials for has no row.
WITH by_family AS (
    SELECT
        model, suite, mode, facet, slice, metric, k, domain, family,
        count(*) AS size, sum(trials) AS planned, sum(graded) AS graded,
        sum(rate) AS worst, sum(upper_bound) AS best
    FROM task_rates JOIN slices USING (suite, mode, domain, task_id)
    GROUP BY ALL
), pooled AS (
    SELECT
        model, suite, mode, facet, slice, metric, k,
        count(*) AS families, sum(size)::BIGINT AS task_count,
        sum(planned)::BIGINT AS planned, sum(graded)::BIGINT AS graded,
        sum(size) ** 2 / sum(size * size) AS even_families,
        tidy(sum(worst) / sum(size)) AS lower_bound, family_scatter(worst, size) AS lower_scatter,
        tidy(sum(best) / sum(size)) AS upper_bound, family_scatter(best, size) AS upper_scatter
    FROM by_family
    GROUP BY model, suite, mode, facet, slice, metric, k
    QUALIFY task_count = max(task_count) OVER (PARTITION BY model, suite, mode, facet, slice)
), sized AS (
    SELECT
        *,
        effective_size(lower_bound, lower_scatter, families, even_families, planned) AS lower_size,
        effective_size(upper_bound, upper_scatter, families, even_families, planned) AS upper_size
    FROM pooled
)
SELECT
    model, suite, mode, facet, slice, metric, k, families, task_count, planned, graded,
    CASE WHEN graded > 0 THEN lower_bound END AS rate,
    lower_bound, upper_bound,
    wilson(lower_bound, lower_size, -1) AS low,
    wilson(upper_bound, upper_size, 1) AS high
FROM sized
