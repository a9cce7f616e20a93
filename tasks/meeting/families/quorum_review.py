from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import covers, employees, invitees, leavers, my_meetings, overlap, period, span_of
from .queries import HEADS, MY_MEETINGS, ask, is_off, some_period
from .writes import for_each, grouped


class QuorumReview(Family):
    """Absences decide the quorum; that decides promotions, cancellations, where people go and who takes over."""

    capabilities = ["full_data", "aggregation", "dependency", "boundary", "cascade"]
    users = HEADS
    wordings = [
        "Review the upcoming meetings I organise from {first_day} through {last_day}. An invitee is absent if "
        "they have left the company or have approved time off that day, and firm if they have accepted and are "
        "not absent; I am not an invitee. Cancel each meeting with fewer than {quorum} firm invitees, leaving its "
        "list as it is. From the others remove all absent invitees, and where fewer than {quorum} of the firm "
        "ones are required, make just enough firm optional ones required to reach that, most senior first "
        "(highest level, then earliest hire date). The firm invitees of a cancelled meeting get invited, as "
        "optional, to my next meeting in that period that goes ahead and whose title starts with the same word, "
        "if there is one, unless they are on it already or have approved time off on its day. Finally, hand each "
        "meeting that goes ahead and overlaps a focus or personal block of mine to its most senior firm invitee "
        "who is required by then, and decline it for me.",
        "The upcoming meetings I organise from {first_day} through {last_day} each need a quorum of {quorum}, not "
        "counting me. Only those count who have accepted, still work here and have no approved time off that "
        "day. If required and optional invitees together can't make the quorum, just cancel the meeting, and "
        "invite those who did count as optional to the first later surviving meeting of mine in the period with "
        "the same first word in its title, if any (skip people who are already on it or on approved time off on "
        "its day). On surviving meetings, uninvite former employees and anyone with approved time off that day. "
        "If the required invitees alone fall short of the quorum, turn optional ones who count into required "
        "ones until they don't, by highest level and then earliest hire date. After all that, where a surviving "
        "meeting clashes with one of my focus or personal blocks, make the top required invitee who counts, by "
        "the same ranking, its organiser, and put me down as declined.",
        "Sort out my upcoming meetings, the ones I organise, from {first_day} through {last_day}. Call an "
        "invitee other than me confirmed if they accepted, are a current employee and aren't on approved time "
        "off that day. Rank people by level, highest first, then by hire date, earliest first. 1) Under {quorum} "
        "confirmed: cancel, without removing anybody. 2) On the meetings kept, take off everyone who has left "
        "the company or has approved time off that day. 3) Where a kept meeting has under {quorum} confirmed "
        "required invitees, switch its top-ranked confirmed optional ones to required until it has exactly that "
        "many. 4) For each meeting you cancel, find the next kept one in the period whose title has the same "
        "first word, if there is any, and invite the cancelled one's confirmed people to it as optional, except "
        "those on its list already or with approved time off on its day. 5) Any kept meeting that overlaps a "
        "focus or personal block of mine goes to its top-ranked confirmed required invitee, after step 3, and I "
        "decline it.",
    ]
    near_misses = {
        "absent_people_count": "Counts people who accepted but are absent.",
        "promotes_all": "Makes every firm optional invitee required.",
        "first_meeting_not_next": "Sends people to the project's first meeting, not the next one.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 11, 16), quorum=rng.choice([3, 4]))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        tables = f"""WITH invited AS (
                SELECT meeting_id, employee_id, role, starts_at, split_part(m.title, ' ', 1) AS word,
                    e.status = 'left' OR {is_off("e.employee_id", "starts_at::DATE")} AS absent,
                    response, row_number() OVER (ORDER BY level DESC, hired_on, employee_id) AS rank,
                    EXISTS (FROM calendar_entries c WHERE c.employee_id = $user AND kind != 'meeting'
                            AND c.starts_at < m.ends_at AND m.starts_at < c.ends_at) AS blocked
                FROM {MY_MEETINGS} m JOIN participants USING (meeting_id) JOIN employees e USING (employee_id)
                WHERE role != 'organiser'),
            places AS (SELECT *, response = 'accepted' AND (NOT absent OR $variant = 'absent_people_count') AS firm
                       FROM invited),
            kept AS (FROM places QUALIFY count_if(firm) OVER (PARTITION BY meeting_id) >= $quorum),
            core AS (FROM kept WHERE firm QUALIFY role = 'required' OR $variant = 'promotes_all'
                     OR row_number() OVER (PARTITION BY meeting_id ORDER BY role DESC, rank) <= $quorum),
            onward AS (
                SELECT q.employee_id, arg_min(k.meeting_id, k.starts_at) AS meeting_id, min(k.starts_at) AS starts
                FROM places q JOIN kept k USING (word)
                WHERE q.firm AND q.meeting_id NOT IN (SELECT meeting_id FROM kept)
                AND (k.starts_at > q.starts_at OR $variant = 'first_meeting_not_next')
                GROUP BY q.meeting_id, q.employee_id)"""
        queries = (
            f"SELECT meeting_id FROM {MY_MEETINGS} EXCEPT SELECT meeting_id FROM kept",
            "SELECT meeting_id, employee_id FROM kept WHERE absent",
            "SELECT meeting_id, employee_id FROM core WHERE role = 'optional'",
            f"""SELECT DISTINCT meeting_id, employee_id FROM onward w ANTI JOIN places USING (meeting_id, employee_id)
                WHERE NOT {is_off("w.employee_id", "starts::DATE")}""",
            "SELECT meeting_id, arg_min(employee_id, rank) FROM core WHERE blocked GROUP BY ALL",
        )
        parts = []
        for query in queries:
            parts.append(ask(world, f"{tables} {query}", p, variant))
            if variant is None and not parts[-1]:
                raise Unfit("a part has nothing to do")
        return tuple(parts)

    def find(self, tools: Tools, p: Params) -> Any:
        meetings, gone = my_meetings(tools, **period(p)), leavers(tools)
        lists, away = invitees(tools, meetings), tools.pages("list_time_off", status="approved", **period(p))
        blocks = [
            span_of(one) for one in tools.pages("list_calendar", **period(p)) if one["kind"] != "meeting"
        ]
        roles = {key: {one["employee_id"]: one["role"] for one in lists[key]} for key in meetings}
        absent = {
            key: gone | {one["employee_id"] for one in away if covers(one, span_of(meeting)[0].date())}
            for key, meeting in meetings.items()
        }
        firm = {
            key: {one["employee_id"] for one in lists[key] if one["response"] == "accepted"} - absent[key]
            for key in meetings
        }
        order = sorted(meetings, key=lambda key: meetings[key]["starts_at"])
        kept = [key for key in order if len(firm[key]) >= p.quorum]
        required = {key: {one for one in firm[key] if roles[key][one] == "required"} for key in kept}
        blocked = [key for key in kept if any(overlap(span_of(meetings[key]), block) for block in blocks)]
        contested = (key for key in kept if key in blocked or len(required[key]) < p.quorum)
        records = employees(tools, (one for key in contested for one in firm[key]))

        def ranked(people: set[str]) -> list[str]:
            ranks = {one: (-records[one]["level"], records[one]["hired_on"]) for one in people}
            if len(set(ranks.values())) < len(ranks):
                raise Unfit("a tie decides the answer")
            return sorted(people, key=ranks.__getitem__)

        promoted, invited = list[tuple[str, str]](), set[tuple[str, str]]()
        for key in (key for key in kept if len(required[key]) < p.quorum):
            chosen = ranked(firm[key] - required[key])[: p.quorum - len(required[key])]
            required[key].update(chosen)
            promoted += [(key, one) for one in chosen]
        words = {key: meeting["title"].split()[0] for key, meeting in meetings.items()}
        for index, key in enumerate(order):
            later = [other for other in order[index:] if other in kept and words[other] == words[key]]
            if key not in kept and later:
                invited |= {(later[0], one) for one in firm[key] - roles[later[0]].keys() - absent[later[0]]}
        removed = [(key, one) for key in kept for one in absent[key] & roles[key].keys()]
        return (
            meetings.keys() - kept,
            removed,
            promoted,
            invited,
            [(key, ranked(required[key])[0]) for key in blocked],
        )

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        cancelled, removed, promoted, invited, heirs = targets
        for_each(tools, "cancel_meeting", "meeting_id", cancelled)
        for_each(tools, "remove_participant", "meeting_id employee_id", removed)
        for_each(tools, "set_participant_role", "meeting_id employee_id", promoted, role="required")
        for_each(tools, "invite_participants", "meeting_id employee_ids", grouped(invited), role="optional")
        for_each(tools, "hand_over_meeting", "meeting_id employee_id", heirs)
        for_each(tools, "respond_to_meeting", "meeting_id", dict(heirs), response="declined")
