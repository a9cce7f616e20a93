-- The turns of one Parquet part, as lines for the page. Encrypted reasoning is left out.
SELECT episode_key(model, suite, mode, domain, task_id, trial) AS episode, concat(episode, chr(9), to_json({
    turn: turn, speaker: speaker, text: text, finish: finish, cue: cue, fault: fault, calls: calls,
    reasoning: CASE
        WHEN contains(reply, '"summary_text"') THEN array_to_string(json_extract_string(reply, '$..summary[*].text'), chr(10))
        WHEN contains(reply, '"reasoning') THEN list_any_value(json_extract_string(reply, ['$.reasoning_content', '$.reasoning']))
    END
}), chr(10)) AS line
FROM part
