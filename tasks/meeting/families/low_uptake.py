from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import invitees, my_meetings, period
from .queries import HEADS, MY_MEETINGS, ask, some_period
from .writes import for_each


class LowUptake(Family):
    """A share of acceptances per meeting splits them into cancelled and cleaned."""

    capabilities = ["full_data", "aggregation", "boundary", "cascade", "dependency"]
    users = HEADS
    wordings = [
        "Look at the meetings I organise from {first_day} through {last_day}. Cancel each one that fewer "
        "than half of its required invitees have accepted; I don't count as an invitee, and tentative isn't"
        " accepted. From the ones that go ahead, remove everyone who has declined.",
        "For {first_day} through {last_day}, keep a meeting that I organise only if at least half of its "
        "required invitees (not counting me) have a response of accepted, and cancel it otherwise. On the "
        "meetings you keep, and only those, take off all who declined, required or optional.",
        "Thin out the meetings I'm organising from {first_day} through {last_day}. Where under 50% of the "
        "required invitees, me aside, have firmly accepted, cancel the meeting and leave its list as it is."
        " In the others that are still on, uninvite anybody who declined.",
    ]
    near_misses = {
        "half_cancelled": "Cancels meetings that exactly half have accepted.",
        "optional_counted": "Counts optional invitees too.",
        "tentative_counted": "Counts tentative as accepted.",
    }
    fair_readings = {"leavers_not_counted": "Invitees who have left the company are left out of the share."}

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 15, 18))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        meetings = ask(
            world,
            f"""SELECT meeting_id, list(employee_id) FILTER (response = 'declined'),
                    avg((response = 'accepted' OR response || '_counted' = $variant)::INT) FILTER (
                        (role = 'required' OR role || '_counted' = $variant)
                        AND (e.status = 'active' OR $variant != 'leavers_not_counted'))
                FROM {MY_MEETINGS} JOIN participants USING (meeting_id) JOIN employees e USING (employee_id)
                GROUP BY ALL""",
            p,
            variant,
        )
        if any(share is None for _, _, share in meetings):
            raise Unfit("a meeting has no required invitee")
        weak = [
            key for key, _, share in meetings if share < 0.5 or (share == 0.5 and variant == "half_cancelled")
        ]
        return weak, [
            (key, one) for key, decliners, _ in meetings if key not in weak for one in decliners or ()
        ]

    def find(self, tools: Tools, p: Params) -> Any:
        weak, removals = [], []
        for key, people in invitees(tools, my_meetings(tools, **period(p))).items():
            required = [one["response"] for one in people if one["role"] == "required"]
            if 2 * required.count("accepted") < len(required):
                weak.append(key)
            else:
                removals += [(key, one["employee_id"]) for one in people if one["response"] == "declined"]
        return weak, removals

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for_each(tools, "cancel_meeting", "meeting_id", targets[0])
        for_each(tools, "remove_participant", "meeting_id employee_id", targets[1])
