"""The staff directory and the department tree."""

from typing import Annotated, Literal

from ebench.world import Page, Row, ToolError, World, tool

from .rules import current_employee, fields, filtered

_LISTED = ("employee_id", "name", "level", "department_id", "manager_id", "contract", "status", "hired_on")


@tool(writes=False)
def search_employees(
    world: World,
    name: Annotated[str, "Part of a name, in any case. People can share a name."] = "",
    department_id: Annotated[str | None, "Its own people only, not those of departments under it."] = None,
    manager_id: Annotated[str | None, "Lists this person's direct reports."] = None,
    building_id: str | None = None,
    status: Literal["active", "left"] | None = None,
) -> Page[Row]:
    """List employees by name. People who have left the company are included unless status is given. A higher
    level is more senior."""
    people = filtered(
        world,
        "employees",
        department_id=department_id,
        manager_id=manager_id,
        building_id=building_id,
        status=status,
    )
    matches = (person for person in people if name.strip().casefold() in person["name"].casefold())
    return Page(sorted(matches, key=lambda person: person["name"]), lambda person: fields(person, *_LISTED))


@tool(writes=False)
def get_employee(world: World, employee_id: str) -> Row:
    """Get one employee's whole record, with their job title and the building they work in."""
    return world.get("employees", employee_id)


@tool(writes=False)
def list_departments(
    world: World,
    name: Annotated[str, "Part of a name, in any case."] = "",
    parent_id: Annotated[str | None, "Lists the departments directly under this one."] = None,
) -> Page[Row]:
    """List departments. They form a tree several levels deep. A department's head is one of its own people."""
    departments = filtered(world, "departments", parent_id=parent_id)
    return Page(
        [one for one in departments if name.strip().casefold() in one["name"].casefold()],
        lambda one: fields(one, "department_id", "name", "parent_id", "head_id"),
    )


@tool(writes=False)
def get_department(world: World, department_id: str) -> Row:
    """Get one department's whole record."""
    return world.get("departments", department_id)


@tool(writes=True)
def set_manager(world: World, employee_id: str, manager_id: str) -> Row:
    """Change who someone in the department you head reports to. The new manager must be in it too."""
    employee, manager = current_employee(world, employee_id), current_employee(world, manager_id)
    if world.get("departments", employee["department_id"])["head_id"] != world.user:
        raise ToolError(f"Only the head of {employee_id}'s department can change their manager.")
    if manager["department_id"] != employee["department_id"]:
        raise ToolError(f"{manager_id} is in another department.")
    above = manager_id
    while above is not None:
        if above == employee_id:
            raise ToolError(f"{employee_id} cannot report to themselves or to someone under them.")
        above = world.get("employees", above)["manager_id"]
    return fields(world.update("employees", employee, manager_id=manager_id), "employee_id", "manager_id")
