from datetime import datetime, time, timedelta
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools
from ebench.world import World

from .lookups import overlap, period, span_of
from .queries import HEADS, IN_PERIOD, ask, some_period
from .writes import for_each


class ProtectFocus(Family):
    """Spoilt blocks go first; then the longest gap in what remains is found for each day left without one."""

    capabilities = ["full_data", "aggregation", "boundary", "dependency"]
    users = HEADS
    wordings = [
        "Fix my focus time from {first_day} through {last_day}. First delete each focus block that overlaps"
        " a meeting on my calendar. Then, on every weekday in that period left with no focus block, add one"
        ' titled "{title}" that fills the longest empty stretch of my calendar between 09:00 and 17:00 (the'
        " earlier one if tied), provided it is at least {minutes} minutes long. Disregard time off.",
        "For {first_day} through {last_day}: remove my focus blocks that clash with any meeting on my "
        "calendar. After that, look at each weekday that has no focus block, days off included. If its "
        "longest gap with nothing on my calendar, within 09:00-17:00, lasts {minutes} minutes or more, "
        'cover that whole gap with a focus block "{title}". Of equally long gaps, take the first.',
        "Meetings have landed on some of my focus blocks. From {first_day} through {last_day}, delete the "
        "ones that overlap a meeting I haven't declined and that isn't cancelled. Then give each weekday in"
        ' that range that is without a focus block (never mind time off) a new one, "{title}", spanning '
        "exactly the day's longest free stretch on my calendar from 09:00 to 17:00, earliest on a tie. Skip"
        " days where that is under {minutes} minutes.",
    ]
    near_misses = {
        "longer_than_only": "Skips a gap of exactly the least length.",
        "emptied_days_skipped": "Adds nothing on days whose block was just deleted.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        title = rng.choice(["Deep work", "Heads down", "Thinking time"])
        return Params(
            **some_period(world, rng, 11, 18), title=title, minutes=rng.choice([120, 150, 180, 210, 240])
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        mine = f"(FROM calendar_entries WHERE employee_id = $user AND {IN_PERIOD})"
        spoilt = ask(
            world,
            f"""SELECT DISTINCT f.entry_id FROM {mine} f, {mine} m WHERE f.kind = 'focus' AND m.kind = 'meeting'
                AND f.starts_at < m.ends_at AND m.starts_at < f.ends_at""",
            p,
        )
        gaps = ask(
            world,
            f"""WITH days AS (
                    SELECT d::DATE AS day FROM generate_series($first_day, $last_day, INTERVAL 1 DAY) t(d)
                    WHERE isodow(d) <= 5 AND d::DATE NOT IN (SELECT starts_at::DATE FROM {mine} WHERE kind = 'focus'
                        AND (NOT list_contains($spoilt, entry_id) OR $variant = 'emptied_days_skipped'))
                ), busy AS (
                    SELECT day, starts_at, ends_at FROM days JOIN {mine} ON starts_at::DATE = day
                        WHERE kind != 'focus'
                    UNION ALL SELECT day, day + TIME '00:00', day + TIME '09:00' FROM days
                    UNION ALL SELECT day, day + TIME '17:00', day + TIME '23:59' FROM days
                ), gaps AS (
                    SELECT day, starts_at AS e, max(ends_at) OVER (PARTITION BY day ORDER BY starts_at
                        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS s FROM busy
                )
                SELECT s, e FROM gaps WHERE epoch(e - s) >= 60 * $minutes + ($variant = 'longer_than_only')::INT
                QUALIFY row_number() OVER (PARTITION BY day ORDER BY e - s DESC, s) = 1""",
            p,
            variant,
            spoilt=spoilt,
        )
        return spoilt, gaps

    def find(self, tools: Tools, p: Params) -> Any:
        entries = tools.pages("list_calendar", **period(p))
        meetings = [span_of(one) for one in entries if one["kind"] == "meeting"]
        spoilt = [
            one
            for one in entries
            if one["kind"] == "focus" and any(overlap(span_of(one), span) for span in meetings)
        ]
        blocks = []
        for day in (p.first_day + timedelta(ahead) for ahead in range((p.last_day - p.first_day).days + 1)):
            kept = [one for one in entries if one not in spoilt and span_of(one)[0].date() == day]
            if day.weekday() >= 5 or any(one["kind"] == "focus" for one in kept):
                continue
            free_from, closing, gaps = datetime.combine(day, time(9)), datetime.combine(day, time(17)), []
            for starts, ends in [*sorted(map(span_of, kept)), (closing, closing)]:
                gaps.append((free_from, min(starts, closing)))
                free_from = max(free_from, ends)
            starts, ends = max(gaps, key=lambda gap: gap[1] - gap[0])
            if ends - starts >= timedelta(minutes=p.minutes):
                blocks.append((starts, ends))
        return [one["entry_id"] for one in spoilt], blocks

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for_each(tools, "delete_calendar_block", "entry_id", targets[0])
        for_each(tools, "add_calendar_block", "starts_at ends_at", targets[1], title=p.title)
