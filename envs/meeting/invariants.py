"""What holds after filling, and after every call of a tool."""

from ebench.world import Invariant

heads = Invariant(
    "a department's head works in it",
    """SELECT d.department_id FROM departments d LEFT JOIN employees e ON e.employee_id = d.head_id
       WHERE e.department_id IS DISTINCT FROM d.department_id OR e.status != 'active'""",
)
managers = Invariant(
    "a current employee's manager is a current employee of their department, or for a head of the one above",
    """SELECT e.employee_id FROM employees e JOIN departments d USING (department_id)
       LEFT JOIN employees m ON m.employee_id = e.manager_id
       WHERE e.status = 'active' AND (m.status = 'left' OR e.manager_id = e.employee_id
          OR m.department_id IS DISTINCT FROM if(d.head_id = e.employee_id, d.parent_id, d.department_id))""",
)
leavers = Invariant(
    "only people who have left have a last day, after their first",
    "SELECT employee_id FROM employees WHERE (status = 'left') != (left_on IS NOT NULL) OR left_on <= hired_on",
)
transfer_decisions = Invariant(
    "a transfer joins two departments, and is decided after it is requested",
    """SELECT transfer_id FROM transfers WHERE from_department_id = to_department_id
       OR (status = 'pending') != (decided_at IS NULL) OR decided_at < requested_at""",
)
pending_transfers = Invariant(
    "a person has at most one pending transfer, out of their present department",
    """SELECT employee_id FROM transfers t JOIN employees e USING (employee_id) WHERE t.status = 'pending'
       GROUP BY ALL HAVING count(*) > 1 OR bool_or(from_department_id != department_id)""",
)
days_off = Invariant(
    "a person's time off runs forwards and never overlaps",
    """SELECT a.time_off_id FROM time_off a JOIN time_off b USING (employee_id)
       WHERE a.last_day < a.first_day OR (a.time_off_id < b.time_off_id AND a.status != 'rejected'
         AND b.status != 'rejected' AND a.first_day <= b.last_day AND b.first_day <= a.last_day)""",
)
chat_owners = Invariant(
    "a chat's owner is its one member with that role",
    """SELECT chat_id FROM chats FULL JOIN (FROM chat_members WHERE role = 'owner') USING (chat_id)
       WHERE owner_id IS DISTINCT FROM employee_id""",
)
message_times = Invariant(
    "a message is sent between its chat's creation and now",
    "SELECT message_id FROM messages JOIN chats USING (chat_id) WHERE sent_at NOT BETWEEN created_at AND $now",
)
meeting_times = Invariant(
    "a meeting lies within one day, after its creation, and is held once it is past",
    """SELECT meeting_id FROM meetings WHERE ends_at <= starts_at OR ends_at::DATE != starts_at::DATE
       OR created_at > starts_at OR (status != 'cancelled' AND (status = 'held') != (starts_at < $now))""",
)
organisers = Invariant(
    "a meeting's organiser is its one participant with that role, and has accepted",
    """SELECT meeting_id FROM meetings FULL JOIN (FROM participants WHERE role = 'organiser') USING (meeting_id)
       WHERE organiser_id IS DISTINCT FROM employee_id OR response != 'accepted'""",
)
attendance = Invariant(
    "attendance is recorded for held meetings, and no others",
    """SELECT meeting_id, employee_id FROM participants JOIN meetings USING (meeting_id)
       WHERE (status = 'held') != (attended IS NOT NULL)""",
)
booking_times = Invariant(
    "a booking has the time of a meeting that is not cancelled",
    """SELECT meeting_id FROM bookings b JOIN meetings m USING (meeting_id)
       WHERE status = 'cancelled' OR b.starts_at != m.starts_at OR b.ends_at != m.ends_at""",
)
no_double_booking = Invariant(
    "a room holds one meeting at a time",
    """SELECT meeting_id FROM bookings
       QUALIFY starts_at < lag(ends_at) OVER (PARTITION BY room_id ORDER BY starts_at)""",
)
calendars = Invariant(
    "calendars show exactly the meetings that are neither cancelled nor declined",
    """SELECT meeting_id, employee_id
       FROM (FROM participants JOIN meetings USING (meeting_id)
             WHERE status != 'cancelled' AND response != 'declined') m
       FULL JOIN (FROM calendar_entries WHERE kind = 'meeting') c USING (meeting_id, employee_id)
       WHERE m.title IS DISTINCT FROM c.title OR m.starts_at != c.starts_at OR m.ends_at != c.ends_at""",
)
