-- The turns of one Parquet part, as lines for the page. Encrypted reasoning is left out.
SELECT episode, encode(episode || chr(9) || to_json({
    turn: turn, speaker: speaker, text: text, finish: finish, calls: calls,
    reasoning: CASE WHEN contains(reply, '"reasoning') THEN nullif(array_to_string(
        try(json_extract_string(reply, '$..reasoning_content') || json_extract_string(reply, '$..reasoning')
            || json_extract_string(reply, '$..summary[*].text')),
        chr(10)
    ), '') END
}))
FROM part JOIN (SELECT episode, model, suite, mode, domain, task_id, trial FROM graded_episodes)
USING (model, suite, mode, domain, task_id, trial)
