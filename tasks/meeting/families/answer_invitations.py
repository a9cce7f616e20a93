from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools
from ebench.world import World

from .lookups import overlap, period, span_of
from .queries import HEADS, IN_PERIOD, ask, some_period
from .writes import for_each


class AnswerInvitations(Family):
    """Overlaps decide each answer, and the answers decide which focus blocks go."""

    capabilities = ["full_data", "filtering", "boundary", "dependency"]
    users = HEADS
    wordings = [
        "Answer my pending invitations to meetings from {first_day} through {last_day}, ignoring cancelled "
        "ones. Decline any that overlaps one of my personal blocks, or a meeting that is going ahead and "
        "that I organise or had accepted before this request. Of the rest, accept those where I'm required "
        "and answer tentative where I'm optional. Then delete each of my focus blocks that overlaps a "
        "meeting you just accepted.",
        "I'm behind on invitations. For each uncancelled meeting from {first_day} through {last_day} that I"
        " haven't responded to: decline if it clashes with a personal block of mine or with an uncancelled "
        "meeting that I run or have already accepted, as things stand now; otherwise accept if I'm "
        "required, and go tentative if I'm optional. Focus blocks aren't clashes, but delete any that "
        "overlap the meetings you accept.",
        "Please clear my unanswered invitations for {first_day} through {last_day}, skipping cancelled "
        "meetings. Only these count as conflicts: my personal blocks, and uncancelled meetings that I "
        "organise or accepted before today. With a conflict, decline. Without one, it's accepted where I'm "
        "required and tentative where I'm optional. Afterwards remove my focus blocks that overlap a newly "
        "accepted meeting.",
    ]
    near_misses = {
        "back_to_back_as_a_clash": "Declines meetings that only touch another.",
        "focus_as_a_clash": "Declines meetings that overlap a focus block.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 10, 18))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        before = "<=" if variant == "back_to_back_as_a_clash" else "<"
        answers = ask(
            world,
            f"""SELECT meeting_id, CASE WHEN EXISTS (
                        FROM calendar_entries c LEFT JOIN participants q USING (meeting_id, employee_id)
                        WHERE c.employee_id = $user AND c.starts_at {before} m.ends_at
                            AND m.starts_at {before} c.ends_at
                        AND (kind = 'personal' OR q.response = 'accepted' OR kind || '_as_a_clash' = $variant)
                    ) THEN 'declined' WHEN role = 'required' THEN 'accepted' ELSE 'tentative' END
                FROM meetings m JOIN participants USING (meeting_id)
                WHERE employee_id = $user AND response = 'pending' AND status = 'scheduled' AND {IN_PERIOD}""",
            p,
            variant,
        )
        blocks = ask(
            world,
            """SELECT DISTINCT entry_id FROM calendar_entries c, meetings m
               WHERE employee_id = $user AND kind = 'focus' AND list_contains($accepted, m.meeting_id)
               AND c.starts_at < m.ends_at AND m.starts_at < c.ends_at""",
            accepted=[meeting for meeting, answer in answers if answer == "accepted"],
        )
        return answers, blocks

    def find(self, tools: Tools, p: Params) -> Any:
        meetings, entries = tools.pages_together(
            [("list_meetings", {"status": "scheduled", **period(p)}), ("list_calendar", period(p))]
        )
        firm = [one for one in meetings if one["my_response"] == "accepted"]
        firm += [one for one in entries if one["kind"] == "personal"]
        answers, accepted = [], []
        for meeting in (one for one in meetings if one["my_response"] == "pending"):
            answer = "accepted" if meeting["my_role"] == "required" else "tentative"
            if any(overlap(span_of(meeting), span_of(one)) for one in firm):
                answer = "declined"
            answers.append((meeting["meeting_id"], answer))
            accepted += [span_of(meeting)] * (answer == "accepted")
        focus = [one for one in entries if one["kind"] == "focus"]
        return answers, [
            one["entry_id"] for one in focus if any(overlap(span_of(one), span) for span in accepted)
        ]

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for_each(tools, "respond_to_meeting", "meeting_id response", targets[0])
        for_each(tools, "delete_calendar_block", "entry_id", targets[1])
