from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import invitees, leavers, my_meetings, pages_by, period, span_of
from .queries import HEADS, MY_HELD, ask, some_period
from .writes import for_each


class UnfinishedBusiness(Family):
    """Open items pick past meetings to repeat, split their attendees into roles, and then fall due anew."""

    capabilities = ["full_data", "aggregation", "boundary", "dependency", "cascade"]
    users = HEADS
    wordings = [
        "For each meeting I organised and held from {first_day} through {last_day} that still has {least} or "
        "more open action items, whoever raised them and even if they are all assigned to me, schedule a "
        'follow-up exactly three weeks later, same time and length, no room, titled "{prefix} " plus the '
        "original title. The open items' assignees other than me, if any, are required and everyone else who "
        "attended is optional; skip people who have left. Then make those of its open items that I raised and "
        "that are overdue due on the follow-up's day.",
        "Some meetings I organised from {first_day} through {last_day} left work undone. Where one that was "
        "held has at least {least} action items still open (raised by anyone and held by anyone, even all by "
        'me), repeat it 21 days later at the same hours, without a room, as "{prefix} <original title>". Of '
        "current employees other than me, invite any holding one of the open items as required, and the other "
        "people who actually attended as optional. Its overdue items that were raised by me should become due "
        "on the day of the repeat.",
        "Go over the held meetings that I organised, {first_day} through {last_day}. Each with no fewer than "
        "{least} open action items, whoever raised or holds them (even if I hold them all), needs a sequel "
        'three weeks on to the minute and just as long, named "{prefix}", a space and the old title. No room. '
        "Required: any assignees of the open items besides me. Optional: the remaining attendees. Nobody who "
        "has left the company. Finally, move the due date of that meeting's overdue items to the sequel's date, "
        "but only for items I raised.",
    ]
    near_misses = {
        "more_than_only": "Skips meetings with exactly that many open items.",
        "absentees_invited": "Invites people who did not attend the first time.",
        "every_item_moved": "Moves the due date of items that are not overdue.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        prefix = rng.choice(["Follow-up:", "Part two:", "Loose ends:"])
        return Params(**some_period(world, rng, 11, 18, past=True), least=rng.choice([2, 3]), prefix=prefix)

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        unfinished = f"""(FROM {MY_HELD} WHERE meeting_id IN (SELECT meeting_id FROM action_items
            WHERE status = 'open'
            GROUP BY ALL HAVING count(*) >= $least + ($variant = 'more_than_only')::INT))"""
        sequels = ask(
            world,
            f"""SELECT title, starts_at + INTERVAL 21 DAY AS s, ends_at + INTERVAL 21 DAY AS e,
                    coalesce(list(employee_id) FILTER (owes AND invited), []),
                    coalesce(list(employee_id) FILTER (NOT owes AND invited), [])
                FROM {unfinished} JOIN (
                    SELECT meeting_id, employee_id, employee_id != $user AND e.status = 'active'
                        AND (attended OR $variant = 'absentees_invited') AS invited,
                        EXISTS (FROM action_items a WHERE a.meeting_id = q.meeting_id AND a.status = 'open'
                                AND assignee_id = q.employee_id) AS owes
                    FROM participants q JOIN employees e USING (employee_id)
                    WHERE meeting_id IN (SELECT meeting_id FROM {MY_HELD})
                ) USING (meeting_id) GROUP BY ALL""",
            p,
            variant,
        )
        items = ask(
            world,
            f"""SELECT item_id, starts_at::DATE + 21 FROM {unfinished} JOIN action_items a USING (meeting_id)
                WHERE a.status = 'open' AND raised_by = $user AND (due_on < $now::DATE
                    OR $variant = 'every_item_moved')""",
            p,
            variant,
        )
        if variant is None and not (items and 5 <= len(sequels) <= 9):
            raise Unfit("too little or too much is unfinished")
        return sequels, items

    def find(self, tools: Tools, p: Params) -> Any:
        meetings = my_meetings(tools, "held", **period(p))
        listed = pages_by(tools, "list_action_items", "meeting_id", meetings, status="open")
        unfinished = {key: items for key, items in listed.items() if len(items) >= p.least}
        skipped, sequels, moves = leavers(tools) | {tools.user}, [], []
        for key, people in invitees(tools, unfinished).items():
            starts, ends = (moment + timedelta(weeks=3) for moment in span_of(meetings[key]))
            required = {item["assignee_id"] for item in unfinished[key]} - skipped
            optional = {one["employee_id"] for one in people if one["attended"]} - skipped - required
            sequels.append((meetings[key]["title"], starts, ends, required, optional))
            overdue = (item for item in unfinished[key] if item["due_on"] < str(tools.now.date()))
            moves += [(item["item_id"], starts.date()) for item in overdue if item["raised_by"] == tools.user]
        return sequels, moves

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        sequels, moves = targets
        meetings = (
            (f"{p.prefix} {title}", starts, ends, sorted(required), sorted(optional))
            for title, starts, ends, required, optional in sequels
        )
        for_each(tools, "create_meeting", "title starts_at ends_at required_ids optional_ids", meetings)
        for_each(tools, "update_action_item", "item_id due_on", moves)
