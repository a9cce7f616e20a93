"""Picking rows and people from the meeting world."""

from support.worlds import query


def one(sql, **values):
    return query("meeting", f"{sql} ORDER BY ALL LIMIT 1", **values)[0]


def people(count, status="active"):
    sql = "SELECT employee_id FROM employees WHERE status = $status ORDER BY 1 LIMIT $count"
    return [row["employee_id"] for row in query("meeting", sql, status=status, count=count)]


def become(account, user):
    """Goes on in the same view of the world, as another user."""
    account.world.user = user
    return account
