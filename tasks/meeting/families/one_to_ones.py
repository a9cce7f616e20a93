from datetime import datetime, time
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import invitees, lasting, my_reports, off_on, on, overlap, pages_by, span_of
from .queries import MY_REPORTS, TEAM_HEADS, ask, is_off, some_day, some_start
from .writes import meeting_at


class OneToOnes(Family):
    """Who has no two-person meeting, whatever its title; then slots handed out one after another."""

    capabilities = ["full_data", "dependency", "aggregation", "cascade"]
    users = TEAM_HEADS
    wordings = [
        "Find my current direct reports who have no one-to-one with me dated {since} or later, held or "
        "upcoming. A one-to-one is an uncancelled meeting with just the two of us on its participant list, "
        "whatever it's called. Skip those on approved time off on {day}. Going from the longest-serving to "
        'the newest, give each a 30-minute "{title}" with me on that day, as required and with no room, at '
        "the earliest full or half hour from 09:00 when both our calendars are clear, counting the ones you"
        " have just added.",
        "I owe some people a one-to-one: each current direct report with whom I have no uncancelled "
        "two-person meeting (any title, only us two on the list) on or after {since}, future ones included."
        " Book them in on {day}, unless they have approved time off then. Each gets a separate 30-minute "
        'meeting "{title}", required, no room. Take them by hire date, earliest first, and use the first '
        "slot starting at :00 or :30, from 09:00 on, that is still empty in my calendar and theirs.",
        'On {day} I want a separate half hour, titled "{title}", with each current direct report (as '
        "required, no room needed). Leave out anyone with approved time off that day, and anyone who since "
        "{since}, that day included, has had or has coming up an uncancelled meeting whose only "
        "participants are them and me. Place them in order of hire date, oldest first, each at the earliest"
        " time on the hour or half hour, 09:00 or later, when neither of us has anything on the calendar, "
        "the half hours already placed included.",
    ]
    near_misses = {
        "judged_by_title": "Recognises one-to-ones by their title.",
        "their_calendars_ignored": "Looks only at the user's own calendar.",
        "newest_first": "Serves the newest hire first.",
    }
    fair_readings = {"declined_not_counted": "A one-to-one that was declined does not count."}

    def sample(self, world: World, rng: Random) -> Params:
        title = rng.choice(["Mid-year check-in", "Goals conversation", "One-to-one"])
        return Params(since=some_day(world, rng, -18, -7), day=some_start(world, rng).date(), title=title)

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        owed = ask(
            world,
            f"""SELECT employee_id FROM {MY_REPORTS} e WHERE NOT {is_off("e.employee_id", "$day")}
                AND employee_id NOT IN (
                    SELECT unnest(list(employee_id)) FROM meetings JOIN participants USING (meeting_id)
                    WHERE status != 'cancelled' AND starts_at >= $since
                    AND meeting_id IN (SELECT meeting_id FROM participants WHERE employee_id = $user)
                    AND (title LIKE '1:1%' OR $variant != 'judged_by_title') GROUP BY meeting_id HAVING count(*) = 2
                    AND (bool_and(response != 'declined') OR $variant != 'declined_not_counted'))
                ORDER BY hired_on {"DESC" if variant == "newest_first" else ""}, employee_id""",
            p,
            variant,
        )
        slots: dict[str, datetime] = {}
        for person in owed:
            free = ask(
                world,
                """SELECT s FROM range($day + TIME '09:00', $day + TIME '23:00', INTERVAL 30 MINUTE) slots(s)
                   WHERE NOT EXISTS (FROM calendar_entries WHERE employee_id IN ($user, $person)
                       AND starts_at < s + INTERVAL 30 MINUTE AND s < ends_at)""",
                p,
                person=world.user if variant == "their_calendars_ignored" else person,
            )
            slots[person] = min(set(free) - set(slots.values()))
        if variant is None and any(slot.hour >= 18 for slot in slots.values()):
            raise Unfit("the day is too full")
        return slots

    def find(self, tools: Tools, p: Params) -> Any:
        reports = my_reports(tools)
        meetings = (
            one["meeting_id"]
            for one in tools.pages("list_meetings", first_day=p.since)
            if one["status"] != "cancelled"
        )
        seen = {people[0]["employee_id"] for people in invitees(tools, meetings).values() if len(people) == 1}
        owed = reports.keys() - seen - off_on(tools, p.day)
        calendars = pages_by(tools, "list_calendar", "employee_id", [tools.user, *owed], **on(p.day))
        mine, slots = [*map(span_of, calendars[tools.user])], {}
        for person in sorted(
            (key for key in reports if key in owed), key=lambda key: reports[key]["hired_on"]
        ):
            slot = lasting(datetime.combine(p.day, time(9)), 30)
            while any(overlap(slot, span) for span in (*mine, *map(span_of, calendars[person]))):
                slot = lasting(slot[1], 30)
            mine.append(slot)
            slots[person] = slot[0]
        return slots

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.each(
            "create_meeting", [meeting_at(p.title, targets[key], 30, [key]) for key in sorted(targets)]
        )
