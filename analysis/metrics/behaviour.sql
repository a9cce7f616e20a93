-- How each model worked and what it spent, over its graded episodes. "Per task" is per try at a task.
SELECT
    model, suite, mode, slice AS domain,
    avg(passed::INTEGER) AS passed_rate,
    avg(state_ok::INTEGER) AS state_ok_rate,
    avg(trajectory_ok::INTEGER) AS trajectory_ok_rate,
    avg(silent::INTEGER) AS silent_rate,
    share(count_if(silent), count_if(NOT passed)) AS silent_share_of_failures,
    avg((stop != 'done')::INTEGER) AS limit_stop_rate,
    avg((unparsed_turns > 0)::INTEGER) AS unparsed_rate,
    avg(e.turns) AS turns_per_task,
    avg(tool_calls) AS calls_per_task,
    share(sum(tool_calls), sum(e.turns)) AS calls_per_turn,
    total(input_tokens) / count(*) AS input_tokens_per_task,
    total(output_tokens) / count(*) AS output_tokens_per_task,
    total(reasoning_tokens) / count(*) AS reasoning_tokens_per_task,
    share(total(cached_tokens), total(input_tokens)) AS cache_share,
    tidy(avg(seconds)) AS seconds_per_task,
    quantile_cont(seconds, 0.5) AS seconds_median,
    quantile_cont(seconds, 0.95) AS seconds_p95,
    tidy(total(cost_usd)) AS cost_usd,
    tidy(total(cost_usd) / count(*)) AS cost_usd_per_task,
    share(sum(e.turns), count_if(passed)) AS turns_per_success,
    share(sum(tool_calls), count_if(passed)) AS calls_per_success,
    share(total(input_tokens + output_tokens), count_if(passed)) AS tokens_per_success,
    tidy(share(sum(seconds), count_if(passed))) AS seconds_per_success,
    tidy(share(total(cost_usd), count_if(passed))) AS cost_usd_per_success
FROM (SELECT *, unnest(['all', domain]) AS slice FROM episodes) e
GROUP BY model, suite, mode, slice
