"""Moves between departments: one head asks, and the other decides."""

from typing import Literal

from ebench.world import Page, Row, ToolError, World, tool

from .rules import current_employee, fields, filtered, optional

_LISTED = ("transfer_id", "employee_id", "from_department_id", "to_department_id", "status", "requested_at")


@tool(writes=False, page_size=10)
def list_transfers(
    world: World,
    employee_id: str | None = None,
    from_department_id: str | None = None,
    to_department_id: str | None = None,
    status: Literal["pending", "approved", "rejected"] | None = None,
) -> Page[Row]:
    """List transfer requests, newest first."""
    transfers = filtered(
        world,
        "transfers",
        employee_id=employee_id,
        from_department_id=from_department_id,
        to_department_id=to_department_id,
        status=status,
    )
    transfers.sort(key=lambda transfer: transfer["requested_at"], reverse=True)
    return Page(transfers, lambda transfer: fields(transfer, *_LISTED, "reason", "decided_at"))


@tool(writes=True)
def request_transfer(world: World, employee_id: str, to_department_id: str, reason: str | None = None) -> Row:
    """Ask to move someone out of the department you head. A person can have only one pending transfer, and a
    head cannot be moved. Nothing changes for them until it is approved."""
    home = world.get("departments", current_employee(world, employee_id)["department_id"])
    if home["head_id"] != world.user:
        raise ToolError(f"Only the head of {employee_id}'s department can request their transfer.")
    if employee_id == world.user:
        raise ToolError("A department's head cannot be transferred.")
    if to_department_id == home["department_id"]:
        raise ToolError(f"{employee_id} is already in that department.")
    if world.first("transfers", employee_id=employee_id, status="pending"):
        raise ToolError(f"{employee_id} already has a pending transfer.")
    transfer = world.insert(
        "transfers",
        employee_id=employee_id,
        from_department_id=home["department_id"],
        to_department_id=to_department_id,
        requested_by=world.user,
        requested_at=world.now,
        reason=optional(reason, "reason"),
    )
    return fields(transfer, *_LISTED)


@tool(writes=True)
def decide_transfer(world: World, transfer_id: str, decision: Literal["approved", "rejected"]) -> Row:
    """Decide a pending transfer into the department you head. This is final. Approval moves the person at once
    and makes you their manager; anyone who reported to them passes to their old manager. Their chats and
    meetings don't change."""
    transfer = _pending(world, transfer_id)
    if world.get("departments", transfer["to_department_id"])["head_id"] != world.user:
        raise ToolError("Only the head of the receiving department can decide a transfer.")
    if decision == "approved":
        mover = current_employee(world, transfer["employee_id"])
        for report in world.where("employees", manager_id=mover["employee_id"], status="active"):
            world.update("employees", report, manager_id=mover["manager_id"])
        world.update("employees", mover, department_id=transfer["to_department_id"], manager_id=world.user)
    decided = world.update(
        "transfers", transfer, status=decision, decided_by=world.user, decided_at=world.now
    )
    return fields(decided, "transfer_id", "status")


@tool(writes=True)
def withdraw_transfer(world: World, transfer_id: str) -> Row:
    """Delete a pending transfer that you requested."""
    transfer = _pending(world, transfer_id)
    if transfer["requested_by"] != world.user:
        raise ToolError(f"Someone else requested {transfer_id}.")
    world.delete("transfers", transfer)
    return {"withdrawn": transfer_id}


def _pending(world: World, transfer_id: str) -> Row:
    transfer = world.get("transfers", transfer_id)
    if transfer["status"] != "pending":
        raise ToolError(f"{transfer_id} has already been {transfer['status']}.")
    return transfer
