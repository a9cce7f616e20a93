"""Days away: an employee asks, and their manager decides."""

from typing import Annotated, Literal

from ebench.world import Day, Page, Row, ToolError, World, tool

from .rules import day_range, fields, filtered, optional, touching_days

_LISTED = ("time_off_id", "employee_id", "kind", "first_day", "last_day", "status", "requested_at")


@tool(writes=False)
def list_time_off(
    world: World,
    employee_id: str | None = None,
    department_id: Annotated[str | None, "Its own people only, not those of departments under it."] = None,
    status: Literal["pending", "approved", "rejected"] | None = None,
    first_day: Day | None = None,
    last_day: Day | None = None,
) -> Page[Row]:
    """List anyone's time off that touches the days given, earliest first. First and last days are included.
    Only approved time off means that someone is off. Time off does not show on calendars."""
    requests = filtered(world, "time_off", employee_id=employee_id, status=status)
    if department_id is not None:
        staff = {
            person["employee_id"] for person in filtered(world, "employees", department_id=department_id)
        }
        requests = [request for request in requests if request["employee_id"] in staff]
    return Page(touching_days(requests, first_day, last_day), lambda one: fields(one, *_LISTED, "note"))


@tool(writes=True)
def request_time_off(
    world: World,
    first_day: Day,
    last_day: Day,
    kind: Literal["holiday", "training", "family"] = "holiday",
    note: str | None = None,
) -> Row:
    """Ask your manager for days off, the first and last included. They cannot overlap your pending or approved
    time off. Your meetings don't change."""
    day_range(first_day, last_day)
    if first_day < world.now.date():
        raise ToolError("Time off cannot start in the past.")
    for other in touching_days(world.where("time_off", employee_id=world.user), first_day, last_day):
        if other["status"] != "rejected":
            raise ToolError(f"Those days overlap your {other['status']} time off {other['time_off_id']}.")
    days = {"first_day": first_day, "last_day": last_day}
    request = world.insert(
        "time_off",
        employee_id=world.user,
        kind=kind,
        note=optional(note, "note"),
        requested_at=world.now,
        **days,
    )
    return fields(request, *_LISTED)


@tool(writes=True)
def decide_time_off(world: World, time_off_id: str, decision: Literal["approved", "rejected"]) -> Row:
    """Decide a direct report's pending time off. This is final. Their meetings don't change."""
    request = world.get("time_off", time_off_id)
    if world.get("employees", request["employee_id"])["manager_id"] != world.user:
        raise ToolError(f"Only the manager of {request['employee_id']} can decide their time off.")
    if request["status"] != "pending":
        raise ToolError(f"{time_off_id} has already been {request['status']}.")
    decided = world.update("time_off", request, status=decision, decided_by=world.user)
    return fields(decided, "time_off_id", "status")


@tool(writes=True)
def withdraw_time_off(world: World, time_off_id: str) -> Row:
    """Delete time off of your own that has not begun."""
    request = world.get("time_off", time_off_id)
    if request["employee_id"] != world.user:
        raise ToolError(f"{time_off_id} is someone else's.")
    if request["first_day"] < world.now.date():
        raise ToolError(f"{time_off_id} has already begun.")
    world.delete("time_off", request)
    return {"withdrawn": time_off_id}
