-- The tasks that the episode browser knows. episodes.sql refers to them by their place in this order.
SELECT
    suite, domain, task_id, domain || '/' || family AS family, capabilities, mess_slices(mess, clean) AS messes,
    request, policy, world, task_hash, played_by
FROM tasks ORDER BY suite, domain, task_id
