"""Questions whose answer is a set of ids."""

from datetime import date
from random import Random

from ebench.tasks import Params, Question, Tools, Unfit
from ebench.world import World

from .lookups import building_id, covers, employees, flat, invitees, my_meetings, pages_by, period
from .queries import HEADS, MY_MEETINGS, ask, building_named, my_building, some_period


def _several(ids: list[str], variant: str | None) -> list[str]:
    if variant is None and len(ids) < 2:
        raise Unfit("too short an answer")
    return ids


class DueWhileAway(Question):
    """Action items joined to their assignees' time off."""

    answer_type = "ids"
    capabilities = ["full_data", "filtering", "boundary"]
    users = HEADS
    wordings = [
        "Which open action items that I raised, due {since} or later, fall due on a day for which their assignee "
        "has approved or pending time off? Give the items' ids.",
        "List the ids of the action items raised by me that are still open, have a due date on or after {since}, "
        "and whose assignee has time off, pending or approved, that includes that due date.",
        "Some deadlines I set may land in people's time off, counting requests that are approved or still "
        "pending. Of the open action items I raised with a due date from {since} on, which are due while the "
        "assignee would be away? I need their item ids.",
    ]
    near_misses = {"approved_only": "Leaves out pending requests.", "closed_items_too": "Lists closed items."}

    def sample(self, world: World, rng: Random) -> Params:
        return Params(since=some_period(world, rng, 3, 10, past=True)["last_day"])

    def derive(self, world: World, p: Params, variant: str | None) -> list[str]:
        query = """SELECT item_id FROM action_items a JOIN time_off o ON employee_id = assignee_id
            WHERE raised_by = $user AND due_on >= $since AND due_on BETWEEN first_day AND last_day
            AND (a.status = 'open' OR $variant = 'closed_items_too')
            AND (o.status = 'approved' OR o.status = 'pending' AND $variant != 'approved_only') ORDER BY 1"""
        return _several(ask(world, query, p, variant), variant)

    def find(self, tools: Tools, p: Params) -> list[str]:
        raised = tools.pages("list_action_items", raised_by=tools.user, status="open")
        items = [one for one in raised if one["due_on"] >= str(p.since)]
        away = pages_by(tools, "list_time_off", "employee_id", (one["assignee_id"] for one in items))
        return [
            item["item_id"]
            for item in items
            for one in away[item["assignee_id"]]
            if one["status"] != "rejected" and covers(one, date.fromisoformat(item["due_on"]))
        ]


class NeedsVideo(Question):
    """Meetings joined to their rooms' fittings and to where their people work."""

    answer_type = "ids"
    capabilities = ["full_data", "filtering", "aggregation"]
    users = HEADS
    wordings = [
        "Which upcoming meetings that I organise from {first_day} through {last_day} are booked into a room in "
        "{building} without video, although at least {least} current employees based outside {building} have "
        "accepted? Give the meeting ids.",
        "List the ids of my upcoming meetings (I'm the organiser), {first_day} through {last_day}, whose room is "
        "in {building} and has no video, and that {least} or more people have accepted who still work here and "
        "are based anywhere but {building}.",
        "Remote people need video. Among the upcoming meetings I organise from {first_day} through {last_day} in "
        "rooms of {building} that lack it, which have acceptances from no fewer than {least} current employees "
        "whose own building is not {building}? Answer with the meetings' ids.",
    ]
    near_misses = {
        "any_room": "Lists meetings whose room has video.",
        "any_response": "Counts every invitee.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            **some_period(world, rng, 14, 18), building=my_building(world), least=rng.choice([2, 3])
        )

    def derive(self, world: World, p: Params, variant: str | None) -> list[str]:
        query = f"""SELECT meeting_id FROM {MY_MEETINGS} JOIN bookings USING (meeting_id) JOIN rooms r USING (room_id)
            JOIN participants USING (meeting_id) JOIN employees e USING (employee_id)
            WHERE r.building_id = $site AND e.building_id != $site AND e.status = 'active'
            AND (NOT has_video OR $variant = 'any_room') AND (response = 'accepted' OR $variant = 'any_response')
            GROUP BY meeting_id HAVING count(*) >= $least ORDER BY 1"""
        return _several(ask(world, query, p, variant, site=building_named(world, p.building)), variant)

    def find(self, tools: Tools, p: Params) -> list[str]:
        site = building_id(tools, p.building)
        plain = {
            room["room_id"] for room in tools.pages("list_rooms", building_id=site) if not room["has_video"]
        }
        lists = invitees(
            tools, (key for key, one in my_meetings(tools, **period(p)).items() if one["room_id"] in plain)
        )
        records = employees(
            tools, (one["employee_id"] for one in flat(lists) if one["response"] == "accepted")
        )
        remote = {
            key for key, one in records.items() if one["status"] == "active" and one["building_id"] != site
        }
        return [
            key
            for key, people in lists.items()
            if sum(one["response"] == "accepted" and one["employee_id"] in remote for one in people)
            >= p.least
        ]
