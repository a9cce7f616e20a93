from datetime import date
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import invitees, leavers, my_meetings, period, span_of
from .queries import HEADS, MY_MEETINGS, STAFF, ask, some_period
from .writes import for_each, grouped


class DuplicateMeetings(Family):
    """Pairs found by title and day; acceptances pick the survivor, which inherits the other's invitees."""

    capabilities = ["full_data", "aggregation", "dependency", "cascade"]
    users = HEADS
    wordings = [
        "I've set some meetings up twice. Among the upcoming meetings I organise from {first_day} through "
        "{last_day}, wherever two uncancelled ones have the same title on the same day, keep the one more "
        "people have accepted (the earlier one if that's level) and cancel the other. Invite to the kept "
        "one, in the role they had, the cancelled one's invitees who aren't on it yet, unless they declined"
        " or have left the company.",
        "Merge my duplicate meetings from {first_day} through {last_day}: still-scheduled ones that I "
        "organise and that share a title and a date. The copy with more acceptances survives, or on a tie "
        "the one that starts first; cancel the other. Current employees who were only on the cancelled copy"
        " and hadn't declined it should be invited to the survivor, required or optional as before.",
        "From {first_day} through {last_day}, look for days on which I organise two scheduled meetings with"
        " an identical title. Cancel the one with fewer accepted responses, or the later one if they're "
        "equal. Carry its invitees over to the remaining one with the same role, skipping those who "
        "declined, who no longer work here, or who are already on the list.",
    ]
    near_misses = {
        "earlier_always_kept": "Keeps the earlier copy whatever the acceptances.",
        "decliners_carried_over": "Invites people who had declined the cancelled copy.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 14, 18))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        copies = ask(
            world,
            f"""SELECT list(meeting_id ORDER BY if($variant = 'earlier_always_kept', 0, accepted) DESC, starts_at)
                FROM (SELECT meeting_id, title, starts_at, count(*) FILTER (response = 'accepted') AS accepted
                      FROM {MY_MEETINGS} JOIN participants USING (meeting_id) GROUP BY ALL)
                GROUP BY title, starts_at::DATE HAVING count(*) > 1""",
            p,
            variant,
        )
        if len(copies) < 3 or any(len(group) > 2 for group in copies):
            raise Unfit("too few pairs, or more than a pair")
        invitations = []
        for kept, dropped in copies:
            invitations += ask(
                world,
                f"""SELECT $kept AS kept, role, employee_id FROM participants JOIN {STAFF} USING (employee_id)
                    WHERE meeting_id = $dropped AND (response != 'declined' OR $variant = 'decliners_carried_over')
                    AND employee_id NOT IN (SELECT employee_id FROM participants WHERE meeting_id = $kept)""",
                p,
                variant,
                kept=kept,
                dropped=dropped,
            )
        return [dropped for _, dropped in copies], invitations

    def find(self, tools: Tools, p: Params) -> Any:
        meetings = sorted(my_meetings(tools, **period(p)).values(), key=span_of)
        alike: dict[tuple[str, date], list[str]] = {}
        for meeting in meetings:
            alike.setdefault((meeting["title"], span_of(meeting)[0].date()), []).append(meeting["meeting_id"])
        pairs = [keys for keys in alike.values() if len(keys) == 2]
        people, gone = invitees(tools, (key for pair in pairs for key in pair)), leavers(tools)
        cancelled, invitations = [], []
        for pair in pairs:
            kept, dropped = sorted(
                pair, key=lambda key: -sum(one["response"] == "accepted" for one in people[key])
            )
            skipped = gone | {one["employee_id"] for one in people[kept]}
            cancelled.append(dropped)
            invitations += [
                (kept, one["role"], one["employee_id"])
                for one in people[dropped]
                if one["response"] != "declined" and one["employee_id"] not in skipped
            ]
        return cancelled, invitations

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        cancelled, invitations = targets
        batches = grouped(((meeting, role), person) for meeting, role, person in invitations)
        for_each(
            tools,
            "invite_participants",
            "meeting_id role employee_ids",
            ((*key, ids) for key, ids in batches),
        )
        for_each(tools, "cancel_meeting", "meeting_id", cancelled)
