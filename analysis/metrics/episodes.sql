-- One row per graded episode, with its cost at the report's prices and the diagnosis of a failure.
WITH priced AS (
    SELECT episode, count(*) AS replies, sum(cost_usd) AS cost FROM turn_costs GROUP BY episode
)
SELECT
    e.* EXCLUDE (cost_usd, changed_nothing, misstated),
    CASE
        WHEN self_hosted THEN e.cost_usd
        WHEN replies = e.turns THEN cost
        -- A request that did not fit the context was not billed.
        WHEN e.turns = 0 AND is_priced THEN 0
    END AS cost_usd,
    e.cost_usd AS recorded_cost_usd,
    NOT state_ok AND trajectory_ok AND stop = 'done' AS silent,
    CASE
        WHEN passed THEN NULL
        WHEN stop != 'done' THEN 'hit a limit'
        WHEN changed_nothing AND missing_rows > 0 THEN 'nothing done'
        WHEN misstated = '@write_attempt' THEN 'tried to write'
        WHEN misstated = '@answer' THEN 'wrong answer'
        WHEN misstated = '@report' THEN 'wrong report'
        WHEN state_ok THEN 'broke a rubric'
        WHEN sign(missing_rows) + sign(extra_rows) + sign(wrong_rows) > 1 THEN 'several kinds'
        WHEN missing_rows > 0 THEN 'missing rows'
        WHEN extra_rows > 0 THEN 'extra rows'
        ELSE 'wrong rows'
    END AS diagnosis
FROM graded_episodes e JOIN models USING (model) LEFT JOIN priced USING (episode)
