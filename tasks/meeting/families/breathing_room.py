from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import invitees, minutes_of, my_meetings, pages_by, period, span_of
from .queries import HEADS, MY_MEETINGS, ask, some_period
from .writes import for_each


class BreathingRoom(Family):
    """Exact adjacency in other people's calendars decides which meetings are shortened."""

    capabilities = ["full_data", "boundary", "dependency", "cascade"]
    users = HEADS
    wordings = [
        "Check the meetings I organise from {first_day} through {last_day} that last {length} minutes or "
        "longer. If I, or any invitee who has accepted, have another meeting on the calendar that starts "
        'exactly when it ends, make it end {cut} minutes earlier and add the note "{text}" to it. Focus and'
        " personal blocks don't count.",
        "I want gaps between meetings. For each one I organise from {first_day} through {last_day} with a "
        "length of at least {length} minutes: where the calendar of someone who accepted it (me included) "
        "shows a meeting, not a block, beginning at the very minute it finishes, keep its start, take {cut}"
        ' minutes off its end, and write the meeting note "{text}"',
        "From {first_day} through {last_day}, trim the last {cut} minutes off the meetings I organise that "
        "run straight into another meeting, meaning one starts precisely at its end time on my calendar or "
        "that of an invitee whose response is accepted. Leave meetings shorter than {length} minutes alone,"
        ' and ignore calendar blocks. Put a note on each one you trim: "{text}"',
    ]
    near_misses = {
        "blocks_counted": "Treats a focus or personal block as a meeting.",
        "own_calendar_only": "Looks only at the organiser's calendar.",
        "unconfirmed_counted": "Counts invitees who have not accepted.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        text = rng.choice(["Ending early so that people get a break.", "Shortened to leave a gap."])
        return Params(
            **some_period(world, rng, 14, 18),
            length=rng.choice([45, 60]),
            cut=rng.choice([10, 15]),
            text=text,
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        meetings = ask(
            world,
            f"""SELECT DISTINCT m.meeting_id, m.starts_at, m.ends_at - to_minutes($cut) AS ends
                FROM {MY_MEETINGS} m JOIN participants q USING (meeting_id)
                JOIN calendar_entries c ON c.employee_id = q.employee_id AND c.starts_at = m.ends_at
                WHERE m.ends_at - m.starts_at >= to_minutes($length) AND (kind = 'meeting'
                    OR $variant = 'blocks_counted')
                AND (response = 'accepted' OR $variant = 'unconfirmed_counted')
                AND (role = 'organiser' OR $variant != 'own_calendar_only')""",
            p,
            variant,
        )
        if variant is None and len(meetings) < 2:
            raise Unfit("too few meetings run into another")
        return meetings

    def find(self, tools: Tools, p: Params) -> Any:
        meetings = {
            key: one for key, one in my_meetings(tools, **period(p)).items() if minutes_of(one) >= p.length
        }
        coming = {
            key: [tools.user, *(one["employee_id"] for one in people if one["response"] == "accepted")]
            for key, people in invitees(tools, meetings).items()
        }
        everyone = (person for people in coming.values() for person in people)
        calendars = pages_by(tools, "list_calendar", "employee_id", everyone, **period(p))
        starts = {
            (key, one["starts_at"]) for key in calendars for one in calendars[key] if one["kind"] == "meeting"
        }
        return [
            (key, span_of(meeting)[0], span_of(meeting)[1] - timedelta(minutes=p.cut))
            for key, meeting in meetings.items()
            if any((person, meeting["ends_at"]) in starts for person in coming[key])
        ]

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for_each(tools, "reschedule_meeting", "meeting_id starts_at ends_at", targets)
        for_each(tools, "add_meeting_note", "meeting_id", (key for key, _, _ in targets), text=p.text)
