from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, top
from ebench.world import World

from .lookups import employees, invitees, period
from .queries import HEADS, IN_PERIOD, MY_MEETINGS, STAFF, ask, some_period
from .writes import for_each


class AwayHandover(Family):
    """A successor per meeting by two-level ranking, or cancellation; handing over makes more to decline."""

    capabilities = ["full_data", "filtering", "dependency", "cascade"]
    users = HEADS
    wordings = [
        "I'm away from {first_day} through {last_day}. Hand each meeting I organise on those days to the "
        "highest-level current employee among its required invitees who have accepted; if levels tie, the "
        "one hired first. Cancel it if there is nobody like that. Then decline every meeting still going "
        "ahead on those days that I'm on, including the ones you handed over. Don't file any time off.",
        "Cover my absence, {first_day} through {last_day} (no need to request time off). Each meeting I "
        "organise then goes to a required invitee who has accepted and still works here: highest level "
        "first, earliest hire date to break a tie. With no such person, cancel it. Afterwards I should be "
        "down as declined on all uncancelled meetings of mine in that period, handed-over ones too.",
        "I can't attend anything from {first_day} through {last_day}. For the meetings I organise in that "
        "time, make the most senior required invitee who accepted the new organiser (by level, then by "
        "longest service; not anyone who has left the company), and cancel those that have none. Then "
        "decline all my remaining uncancelled meetings on those days, including those I used to organise. "
        "Leave time off out of it.",
    ]
    near_misses = {
        "optional_invitee_chosen": "Hands a meeting to an optional invitee.",
        "newest_hire_wins": "Breaks a tie of levels the wrong way.",
        "handed_over_not_declined": "Stays on the meetings that were handed over.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 9, 14))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        heirs = ask(
            world,
            f"""SELECT meeting_id, (SELECT employee_id FROM participants q JOIN {STAFF} USING (employee_id)
                    WHERE q.meeting_id = m.meeting_id AND response = 'accepted' AND employee_id != $user
                    AND (role = 'required' OR $variant = 'optional_invitee_chosen')
                    ORDER BY level DESC, hired_on {"DESC" if variant == "newest_hire_wins" else ""},
                        employee_id LIMIT 1)
                FROM {MY_MEETINGS} m""",
            p,
            variant,
        )
        declined = ask(
            world,
            f"""SELECT meeting_id FROM meetings JOIN participants USING (meeting_id) WHERE {IN_PERIOD}
                AND employee_id = $user AND role != 'organiser' AND status = 'scheduled'
                    AND response != 'declined'""",
            p,
        )
        handed = [meeting for meeting, heir in heirs if heir and variant != "handed_over_not_declined"]
        return dict(heirs), declined + handed

    def find(self, tools: Tools, p: Params) -> Any:
        meetings = tools.pages("list_meetings", status="scheduled", **period(p))
        mine = invitees(tools, (one["meeting_id"] for one in meetings if one["my_role"] == "organiser"))
        willing = {
            key: [
                one["employee_id"]
                for one in people
                if (one["role"], one["response"]) == ("required", "accepted")
            ]
            for key, people in mine.items()
        }
        records = employees(tools, (person for people in willing.values() for person in people))
        ranks = {
            key: (-one["level"], one["hired_on"]) for key, one in records.items() if one["status"] == "active"
        }
        heirs = {
            key: next(iter(top(ranks.keys() & people, 1, ranks.__getitem__, lowest=True)), None)
            for key, people in willing.items()
        }
        attending = (one["meeting_id"] for one in meetings if one["my_response"] != "declined")
        return heirs, [key for key in attending if heirs.get(key, True)]

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        heirs, declined = targets
        for_each(
            tools, "hand_over_meeting", "meeting_id employee_id", (pair for pair in heirs.items() if pair[1])
        )
        for_each(tools, "cancel_meeting", "meeting_id", (key for key, heir in heirs.items() if not heir))
        for_each(tools, "respond_to_meeting", "meeting_id", declined, response="declined")
