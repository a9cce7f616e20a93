from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import Ask, AskQuestion, Params, SmallTalk, Thread, Tools, Unfit, only
from ebench.world import World

from .lookups import minutes_of, my_meetings, period, span_of
from .queries import HEADS, IN_PERIOD, MY_UPCOMING, ask
from .writes import for_each


class BookHoliday(Ask):
    wordings = [
        "Request holiday for me from {first_day} through {last_day}, and decline the upcoming meetings that "
        "others have invited me to on those days.",
        "I'm taking {first_day} through {last_day} as holiday. Put in the request, and have me down as declined "
        "on every uncancelled meeting in that time that someone else organises.",
        "Please ask for holiday covering {first_day} through {last_day}. Any invitation of mine to a meeting "
        "still scheduled for those days should be declined, even if I had said yes.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> list[str]:
        query = f"""SELECT meeting_id FROM meetings JOIN participants USING (meeting_id) WHERE employee_id = $user
            AND status = 'scheduled' AND role != 'organiser' AND response != 'declined' AND {IN_PERIOD}"""
        return ask(world, query, Params(**period(p)))

    def find(self, tools: Tools, p: Params) -> list[str]:
        meetings = tools.pages("list_meetings", status="scheduled", **period(p))
        return [
            one["meeting_id"]
            for one in meetings
            if one["my_role"] != "organiser" and one["my_response"] != "declined"
        ]

    def act(self, tools: Tools, p: Params, targets: list[str]) -> str:
        for_each(tools, "respond_to_meeting", "meeting_id", targets, response="declined")
        return str(tools.call("request_time_off", **period(p))["time_off_id"])


class ComeBackSooner(Ask):
    wordings = [
        "Bad news: I have to cut it short. Replace that request with one that ends on {new_last_day}, and accept "
        "the meetings you just declined that fall after that.",
        "Change of plan, my last day off will be {new_last_day}. Withdraw the request and file the shorter one. "
        "Of the meetings that you declined for me, accept those on the days I'm now back.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> list[str]:
        query = """SELECT meeting_id FROM meetings WHERE list_contains($declined::TEXT[], meeting_id)
            AND (starts_at::DATE > $day OR $variant = 'accepts_all')"""
        meetings = ask(world, query, None, variant, declined=list(p.earlier[0]), day=p.new_last_day)
        if len(meetings) < 2:
            raise Unfit("too few meetings to accept")
        return meetings

    def find(self, tools: Tools, p: Params) -> list[str]:
        meetings = tools.pages("list_meetings", status="scheduled", **period(p))
        later = (one["meeting_id"] for one in meetings if span_of(one)[0].date() > p.new_last_day)
        return [key for key in later if key in p.earlier[0]]

    def act(self, tools: Tools, p: Params, targets: list[str]) -> None:
        tools.call("withdraw_time_off", time_off_id=p.made[0])
        tools.call("request_time_off", first_day=p.first_day, last_day=p.new_last_day)
        for_each(tools, "respond_to_meeting", "meeting_id", targets, response="accepted")


class MinutesLeftUncovered(AskQuestion):
    wordings = [
        "And the uncancelled meetings that I organise myself while I'm away: how many minutes do they add up to?",
        "What's the total length, in minutes, of the still-scheduled meetings I organise during the holiday?",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = f"SELECT sum(date_diff('minute', starts_at, ends_at)) FROM {MY_UPCOMING} WHERE {IN_PERIOD}"
        last_day = p.last_day if variant == "old_dates" else p.new_last_day
        if (minutes := only(ask(world, query, first_day=p.first_day, last_day=last_day)) or 0) < 150:
            raise Unfit("too few meetings")
        return minutes

    def find(self, tools: Tools, p: Params) -> int:
        return sum(
            map(minutes_of, my_meetings(tools, first_day=p.first_day, last_day=p.new_last_day).values())
        )


class ShorterHoliday(Thread):
    """A change of mind undoes part of the first request, and changes what the last question means."""

    capabilities = ["dependency", "boundary", "cascade"]
    users = HEADS
    requests = [
        BookHoliday(),
        SmallTalk(
            "Lovely. I can almost smell the sea already.", "Thanks! I haven't had a proper break in ages."
        ),
        ComeBackSooner(),
        MinutesLeftUncovered(),
    ]
    near_misses = {
        "accepts_all": "Accepts every meeting that it had declined.",
        "old_dates": "Answers for the holiday as it was first planned.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        monday = world.now.date() + timedelta(7 - world.now.weekday())
        first_day = monday + timedelta(rng.choice([0, 1]))
        return Params(
            first_day=first_day,
            last_day=monday + timedelta(rng.choice([9, 10, 11])),
            new_last_day=monday + timedelta(rng.choice([3, 4])),
        )
