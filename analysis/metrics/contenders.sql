-- The models that are ranked against each other. Beside real models, scripted agents are only baselines.
-- All are compared at one k: the fewest trials that any of their tasks has.
SELECT
    model, suite, mode,
    NOT scripted OR bool_and(scripted) OVER board AS ranked,
    CASE WHEN bool_and(scripted) OVER board THEN min(trials) OVER board
        ELSE min(trials) FILTER (NOT scripted) OVER board END AS k
FROM (SELECT model, suite, mode, min(trials) AS trials FROM plan GROUP BY ALL) JOIN models USING (model)
WINDOW board AS (PARTITION BY suite, mode)
