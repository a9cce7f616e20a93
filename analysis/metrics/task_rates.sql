-- Pass@k and Pass^k of each task, for each k up to its planned trials. `rate` counts the trials that are
-- not graded yet as failures, and `upper_bound` counts them as passes.
WITH outcomes AS (
    SELECT DISTINCT trials, unnest([passes, passes + trials - graded]) AS c FROM task_results
), chances AS (
    -- C(c, k) / C(n, k) as a running product, which cannot overflow.
    SELECT
        trials, c, k,
        product(greatest(0, c - k + 1) / (trials - k + 1)) OVER draws AS pass_hat,
        1 - product(greatest(0, trials - c - k + 1) / (trials - k + 1)) OVER draws AS pass_at
    FROM (SELECT *, unnest(generate_series(1, trials)) AS k FROM outcomes)
    WINDOW draws AS (PARTITION BY trials, c ORDER BY k)
)
SELECT
    r.*, worst.k,
    unnest(['pass_at', 'pass_hat']) AS metric,
    unnest([worst.pass_at, worst.pass_hat]) AS rate,
    unnest([best.pass_at, best.pass_hat]) AS upper_bound
FROM task_results r
JOIN chances worst ON worst.trials = r.trials AND worst.c = r.passes
JOIN chances best ON best.trials = r.trials AND best.c = r.passes + r.trials - r.graded AND best.k = worst.k
