-- One row per model, conversation suite, mode and domain (and "all"), over its graded episodes.
WITH talks AS (
    SELECT *, unnest(['all', domain]) AS slice FROM episodes WHERE requests IS NOT NULL
), no_verdicts AS (
    SELECT model, suite, mode, slice, count(*) FILTER (unusable) / count(*) AS judge_fault_rate
    FROM (
        SELECT model, suite, mode, unnest(['all', domain]) AS slice, true AS unusable FROM errors WHERE kind = 'unusable'
        UNION ALL
        SELECT model, suite, mode, unnest(['all', domain]), false FROM turns WHERE speaker = 'judge'
    )
    GROUP BY ALL
), pooled AS (
    SELECT
        model, suite, mode, slice, count(*) AS graded,
        avg(passed::INTEGER) AS conversation_rate,
        sum(len([r FOR r IN requests IF r.passed])) / sum(len(requests)) AS request_rate,
        sum(len([r FOR r IN requests IF r.fewest_turns])) / sum(len(requests)) AS fewest_turns_rate,
        tidy(sum(list_sum([r.progress FOR r IN requests])) / sum(len(requests))) AS progress,
        avg((len([r FOR r IN requests IF len(r.broken_rubrics) > 0]) > 0)::INTEGER) AS broken_rubric_rate,
        tidy(avg(COLUMNS('^(tool|parameter)_(precision|recall|f1)$|^output_match$'))),
        avg(t1_pass::INTEGER) AS t1_pass_rate,
        avg(helpfulness) AS helpfulness, avg(coherence) AS coherence,
        share(sum(len(user_faults)), sum(user_turns)) AS user_fault_rate,
        share(sum(len([f FOR f IN user_faults IF f = 'leaked'])), sum(user_turns)) AS leaked_rate,
        share(sum(len([f FOR f IN user_faults IF f = 'dropped'])), sum(user_turns)) AS dropped_rate,
        share(sum(len([f FOR f IN user_faults IF f = 'invented'])), sum(user_turns)) AS invented_rate,
        tidy(total(user_cost_usd) / count(*)) AS user_cost_usd_per_task,
        tidy(total(judge_cost_usd) / count(*)) AS judge_cost_usd_per_task
    FROM talks GROUP BY model, suite, mode, slice
)
SELECT * RENAME (slice AS domain) FROM pooled LEFT JOIN no_verdicts USING (model, suite, mode, slice)
