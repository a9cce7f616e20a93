-- The share of requests passed, by their kind and by their place in the conversation.
WITH each_request AS (
    SELECT model, suite, mode, domain, unnest(requests) AS request, generate_subscripts(requests, 1) AS place
    FROM episodes
), faceted AS (
    SELECT *, unnest(['kind', 'place']) AS facet, unnest([request.kind, place::TEXT]) AS part FROM each_request
)
SELECT model, suite, mode, slice AS domain, facet, part, count(*) AS graded, avg(request.passed::INTEGER) AS rate
FROM (SELECT *, unnest(['all', domain]) AS slice FROM faceted)
GROUP BY model, suite, mode, slice, facet, part
