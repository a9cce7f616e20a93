"""What an agent can do. It is shown each tool's name, docstring and argument types."""

from typing import Literal

from ebench.world import Day, Page, Row, ToolError, World, tool


@tool(writes=False, page_size=10)
def list_issues(world: World) -> Page[Row]:
    """List your issues, open and closed."""
    return Page(world.where("issues", owner_id=world.user))


@tool(writes=False)
def list_comments(world: World, issue_id: int) -> Page[Row]:
    """List an issue's comments, oldest first."""
    world.get("issues", issue_id)
    return Page(world.where("comments", issue_id=issue_id))


@tool(writes=True)
def create_issue(world: World, title: str, due_on: Day | None = None) -> Row:
    """File an issue for yourself."""
    return world.insert("issues", title=title, owner_id=world.user, due_on=due_on)


@tool(writes=True)
def set_priority(world: World, issue_id: int, priority: Literal["normal", "urgent"]) -> Row:
    """Change the priority of one of your open issues."""
    issue = world.get("issues", issue_id)
    if issue["owner_id"] != world.user:
        raise ToolError(f"Issue {issue_id} belongs to someone else.")
    if issue["status"] == "closed":
        raise ToolError(f"Issue {issue_id} is closed.")
    return world.update("issues", issue, priority=priority)


@tool(writes=True)
def add_comment(world: World, issue_id: int, text: str) -> Row:
    """Comment on an issue."""
    return world.insert("comments", issue_id=issue_id, author_id=world.user, text=text)
