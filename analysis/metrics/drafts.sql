-- What models did with their drafts in propose mode. A repair is a pass after a look that showed a mistake.
SELECT
    model, suite, mode, slice AS domain,
    avg(draft_submitted::INTEGER) AS submitted_rate,
    avg((draft_views > 0)::INTEGER) AS viewed_rate,
    count(*) FILTER (draft_showed_mistake) AS mistakes_shown,
    count(*) FILTER (draft_showed_mistake AND passed) AS repaired,
    share(repaired, mistakes_shown) AS repair_rate
FROM (SELECT *, unnest(['all', domain]) AS slice FROM episodes WHERE draft_views IS NOT NULL)
GROUP BY model, suite, mode, slice
