SELECT *, row_number() OVER (PARTITION BY suite, mode, domain ORDER BY ranked DESC, avg DESC NULLS LAST, model) AS position,
    cost_usd_per_task IS NOT NULL AND NOT EXISTS (
        FROM scores o WHERE (o.suite, o.mode, o.domain) = (s.suite, s.mode, s.domain)
        AND o.cost_usd_per_task <= s.cost_usd_per_task AND o.avg >= s.avg
        AND (o.cost_usd_per_task < s.cost_usd_per_task OR o.avg > s.avg)
    ) AS on_front
FROM scores s
