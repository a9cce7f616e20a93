from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, pick
from ebench.world import World

from .lookups import employees
from .queries import HEADS, ask, some_day
from .writes import for_each


class EscalateItems(Family):
    """Three rules of precedence over action items, each needing the assignee's record."""

    capabilities = ["full_data", "filtering", "boundary"]
    users = HEADS
    wordings = [
        "Go through the open action items I raised. If the assignee has left the company, reassign the item"
        " to the manager on their record and change nothing else. For all other items due on or before "
        "{day}: high-priority ones go to the assignee's manager, and the rest go up one priority step and "
        "stay with their assignee; either way the new due date is {due}. Skip items that are assigned to "
        "me.",
        "Please escalate the open action items that I raised for other people. Those held by a former "
        "employee just pass to that person's last manager, whatever their due date. Those held by a current"
        " employee and due {day} or earlier become due {due}, and also: low turns normal, normal turns "
        "high, and one that was already high is reassigned to the assignee's manager.",
        "Chase up the action items raised by me that are still open and not assigned to me. Where the "
        "assignee still works here and the due date is no later than {day}, set it to {due} and raise the "
        "priority by one level, or, if it is high already, hand it to their manager instead of raising it. "
        "Where the assignee has left, only reassign it, to the manager they had, regardless of when it's "
        "due.",
    ]
    near_misses = {
        "due_on_the_day_left_out": "Skips items due on the date itself.",
        "leavers_treated_like_others": "Applies the due-date rule to items of former employees.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        days = ask(
            world,
            """SELECT due_on FROM action_items WHERE raised_by = $user AND status = 'open'
               AND due_on BETWEEN $now::DATE - 3 AND $now::DATE + 7""",
        )
        return Params(day=pick(rng, days), due=some_day(world, rng, 9, 18))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return ask(
            world,
            """SELECT item_id, if(gone OR priority = 'high', manager_id, assignee_id),
                   CASE WHEN gone THEN priority WHEN priority = 'low' THEN 'normal' ELSE 'high' END,
                   if(gone, due_on, $due)::VARCHAR
               FROM action_items a JOIN (
                   SELECT employee_id, manager_id, status = 'left'
                       AND $variant != 'leavers_treated_like_others' AS gone
                   FROM employees) ON employee_id = assignee_id
               WHERE raised_by = $user AND assignee_id != $user AND a.status = 'open'
               AND (gone OR due_on <= $day - ($variant = 'due_on_the_day_left_out')::INT)""",
            p,
            variant,
        )

    def find(self, tools: Tools, p: Params) -> Any:
        items = [
            one
            for one in tools.pages("list_action_items", raised_by=tools.user, status="open")
            if one["assignee_id"] != tools.user
        ]
        records = employees(tools, (one["assignee_id"] for one in items))
        updates = []
        for item in items:
            assignee, priority = records[item["assignee_id"]], item["priority"]
            if assignee["status"] == "left":
                updates.append((item["item_id"], assignee["manager_id"], priority, item["due_on"]))
            elif item["due_on"] <= str(p.day):
                holder = assignee["manager_id" if priority == "high" else "employee_id"]
                updates.append(
                    (item["item_id"], holder, "normal" if priority == "low" else "high", str(p.due))
                )
        return updates

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for_each(tools, "update_action_item", "item_id assignee_id priority due_on", targets)
