-- Formulas that several metrics share. docs/metrics.md gives the reasons.

CREATE MACRO share(part, whole) AS part / nullif(whole, 0);

-- SQL's sum skips nulls, and an unknown amount must not pass for a zero.
CREATE MACRO total(amount) AS CASE WHEN count(amount) = count(*) THEN sum(amount) END;

-- Sums of floats differ in their last bits with the order of the rows, which must not break a tie.
CREATE MACRO tidy(amount) AS round(amount, 12);

-- The 97.5th percentile of Student's t, as a series in 1/df. It is within 1% from 2 degrees of freedom.
CREATE MACRO t_975(df) AS 1.959964 + 2.372272 / df + 2.822499 / df ** 2 + 2.555850 / df ** 3 + 1.589534 / df ** 4;

-- The squared deviations of families from the overall mean, each weighted by its share of the tasks.
-- With families of one size, this is the sum of (family's mean - overall mean)^2.
CREATE MACRO family_scatter(points, size) AS greatest(
    0,
    sum(points * points) - 2 * sum(points * size) * sum(points) / sum(size)
        + sum(size * size) * (sum(points) / sum(size)) ** 2
) / avg(size) ** 2;

-- How many independent observations a rate is worth. Near 0 and 1 a sample may hold none of the families
-- that go the other way, so some scatter is added there.
CREATE MACRO effective_size(rate, scatter, families, even_families, episode_count) AS CASE
    WHEN families < 2 OR rate <= 0 OR rate >= 1 THEN even_families
    ELSE least(episode_count, greatest(
        even_families,
        families * (families - 1) * rate * (1 - rate) / (scatter + (2 * rate - 1) ** 2 / 2 + 1e-12)
            * (1.959964 / t_975(families - 1)) ** 2
    ))
END;

-- One end of Wilson's 95% interval: side is -1 or 1.
CREATE MACRO wilson(rate, n, side) AS tidy(least(1, greatest(0,
    (rate + 1.959964 ** 2 / (2 * n) + side * 1.959964 * sqrt((rate * (1 - rate) + 1.959964 ** 2 / (4 * n)) / n))
        / (1 + 1.959964 ** 2 / n)
)));

-- Half the width of a 95% interval for a mean paired difference. Families that happen to agree exactly
-- don't prove that all would, so the scatter has a floor.
CREATE MACRO paired_margin(scatter, families) AS CASE
    WHEN families < 2 THEN 2
    ELSE t_975(families - 1) * sqrt(greatest(scatter, 0.5) / (families * (families - 1)))
END;

-- An episode's key as one line of text.
CREATE MACRO episode_key(model, suite, mode, domain, task_id, trial) AS
    to_json([model, suite, mode, domain, task_id, trial::TEXT])::TEXT;

CREATE MACRO mess_slices(mess, clean) AS CASE
    WHEN mess IS NULL THEN [] WHEN clean THEN ['clean_twins'] ELSE ['messy', mess]
END;

-- How each request of a conversation went, a line for each.
CREATE MACRO request_lines(requests) AS list_aggregate([
    printf('%d. %s: %s', number, r.kind, if(r.passed, 'passed',
        'failed (' || array_to_string(if(r.state_ok, [], ['wrong state or answer']) || r.broken_rubrics, '; ') || ')'
    )) FOR r, number IN requests
], 'string_agg', chr(10));
