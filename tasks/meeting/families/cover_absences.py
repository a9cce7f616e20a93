from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import covers, employees, invitees, leavers, my_meetings, period, span_of
from .queries import HEADS, MY_MEETINGS, ask, is_off, some_period
from .writes import for_each, grouped


class CoverAbsences(Family):
    """Each absent invitee is replaced by the nearest person up their reporting line who can come."""

    capabilities = ["full_data", "filtering", "dependency", "cascade"]
    users = HEADS
    wordings = [
        "In the meetings I organise from {first_day} through {last_day}, remove every invitee who has left "
        "the company or has approved time off on the meeting's day. For each one removed who was required "
        "and hadn't declined, invite the manager on their record as required, or if that manager is off "
        "that day too, the next one up the line who isn't. If that person is already on the meeting, me "
        "included, change nothing for them.",
        "Some invitees of the meetings I organise from {first_day} through {last_day} can't come, because "
        "they no longer work here or are on approved time off that day. Take them all off. Those who were "
        "required and had not declined need cover: go up their chain of managers to the first person "
        "without approved time off that day, and invite that person as required, unless it's me or someone "
        "already on the list in any role.",
        "Please arrange cover for the meetings that I organise, {first_day} through {last_day}. Former "
        "employees and people with approved time off on the day come off each meeting, whatever their role "
        "or response. A required one who hadn't declined is replaced by their manager, as required; where "
        "the manager is off as well, use the manager's manager, and so on. When the replacement is a "
        "participant already, leave their place as it is and add nobody.",
    ]
    near_misses = {
        "absent_manager_invited": "Invites a manager who is off that day too.",
        "optional_covered": "Finds cover for optional invitees.",
        "leavers_kept": "Overlooks invitees who have left the company.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 11, 18))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        if ask(world, f"FROM {MY_MEETINGS} m WHERE {is_off('$user', 'm.starts_at::DATE')}", p):
            raise Unfit("the organiser is off")
        absent = f"""(SELECT meeting_id, employee_id, manager_id, role, response, starts_at::DATE AS day
            FROM {MY_MEETINGS} JOIN participants USING (meeting_id) JOIN employees e USING (employee_id)
            WHERE e.status = 'left' AND $variant != 'leavers_kept' OR {is_off("e.employee_id", "starts_at::DATE")})"""
        passed_over = f"($variant != 'absent_manager_invited' AND {is_off('line.person', 'line.day')})"
        cover = ask(
            world,
            f"""WITH RECURSIVE line AS (
                    SELECT meeting_id, day, manager_id AS person FROM {absent}
                    WHERE response != 'declined' AND (role = 'required' OR $variant = 'optional_covered')
                    UNION SELECT meeting_id, day, manager_id FROM line JOIN employees ON employee_id = person
                    WHERE {passed_over}
                ) SELECT meeting_id, person FROM line WHERE NOT {passed_over}
                EXCEPT SELECT meeting_id, employee_id FROM participants""",
            p,
            variant,
        )
        return ask(world, f"SELECT meeting_id, employee_id FROM {absent}", p, variant), cover

    def find(self, tools: Tools, p: Params) -> Any:
        meetings = my_meetings(tools, **period(p))
        lists, gone = invitees(tools, meetings), leavers(tools)
        away = tools.pages("list_time_off", status="approved", **period(p))
        removals, cover, managers = [], set(), dict[str, str]()
        for key, people in lists.items():
            off = {one["employee_id"] for one in away if covers(one, span_of(meetings[key])[0].date())}
            absent = [one for one in people if one["employee_id"] in off | gone]
            removals += [(key, one["employee_id"]) for one in absent]
            line = {
                one["employee_id"]
                for one in absent
                if one["role"] == "required" and one["response"] != "declined"
            }
            while line:
                managers |= {
                    key: one["manager_id"] for key, one in employees(tools, line - managers.keys()).items()
                }
                above = {managers[person] for person in line} - {tools.user}
                cover |= {(key, person) for person in above - off - {one["employee_id"] for one in people}}
                line = above & off
        return removals, cover

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        removals, cover = targets
        for_each(tools, "remove_participant", "meeting_id employee_id", removals)
        for_each(tools, "invite_participants", "meeting_id employee_ids", grouped(cover))
