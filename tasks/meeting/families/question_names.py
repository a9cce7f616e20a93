"""Questions whose answer is a name or other text."""

from collections import Counter
from random import Random

from ebench.tasks import Params, Question, Tools, best, pick
from ebench.world import World

from .lookups import building_id, employees, flat, minutes_of, pages_by, period
from .queries import HEADS, IN_PERIOD, ask, building_named, some_period


class BusiestRoom(Question):
    """Booked minutes per room, among rooms with certain fittings."""

    answer_type = "text"
    capabilities = ["full_data", "filtering", "aggregation"]
    users = HEADS
    wordings = [
        "Of the rooms in {building} that have a whiteboard and at least {seats} seats, which is booked for the "
        "most minutes, by anyone, from {first_day} through {last_day}? Give just the room's name.",
        "Add up everyone's booked time per room in {building} from {first_day} through {last_day}. Which room "
        "leads among those with a whiteboard and {seats} or more seats? Answer with its name alone.",
        "I need the name, and only that, of the most heavily used whiteboard room in {building} seating {seats} "
        "or more, going by the total length of all its bookings from {first_day} through {last_day}.",
    ]
    near_misses = {
        "counts_bookings": "Counts bookings, not minutes.",
        "any_room": "Ignores size and fittings.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        building = pick(rng, ask(world, "SELECT name FROM buildings"))
        return Params(**some_period(world, rng, 2, 4), building=building, seats=rng.choice([5, 6, 8, 10, 12]))

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        rooms = ask(
            world,
            f"""SELECT name, sum(if($variant = 'counts_bookings', 1, date_diff('minute', starts_at, ends_at)))
                FROM bookings JOIN rooms USING (room_id) WHERE building_id = $site AND {IN_PERIOD}
                AND (has_whiteboard AND seats >= $seats OR $variant = 'any_room') GROUP BY name""",
            p,
            variant,
            site=building_named(world, p.building),
        )
        return str(best(rooms, lambda room: room[1])[0])

    def find(self, tools: Tools, p: Params) -> str:
        here = {"building_id": building_id(tools, p.building)}
        rooms, bookings = tools.pages_together([("list_rooms", here), ("list_bookings", here | period(p))])
        minutes: Counter[str] = Counter()
        for booking in bookings:
            minutes[booking["room_id"]] += minutes_of(booking)
        fitting = (room for room in rooms if room["has_whiteboard"] and room["seats"] >= p.seats)
        return str(best(fitting, lambda room: minutes[room["room_id"]])["name"])


class TopPoster(Question):
    """Messages counted across chats, for people whom the chats don't tell apart."""

    answer_type = "text"
    capabilities = ["full_data", "filtering", "aggregation"]
    users = HEADS
    wordings = [
        "Across all the unarchived chats I'm in, which current employee at level {level} or below, not me, posted the "
        "most messages from {first_day} through {last_day}? On a tie, take the earliest hired. Give just "
        "their email address.",
        "Count the messages sent from {first_day} through {last_day} in every chat of mine that isn't archived, "
        "whoever owns it. Among the other senders who still work here and are at most level {level}, who has "
        "the most (if several, the longest-serving)? Answer with the email address alone.",
        "I want the email address, nothing else, of the most active poster from {first_day} through {last_day}, "
        "by total messages in the unarchived chats that I belong to. Leave out me, former employees and anyone "
        "above level {level}, and break a tie by earliest hire date.",
    ]
    near_misses = {
        "own_chats_only": "Reads only the chats that the user owns.",
        "any_date": "Ignores the period.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 10, 17, past=True), level=rng.choice([6, 7]))

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        senders = ask(
            world,
            """SELECT email, -count(*), min(hired_on) FROM messages JOIN chats USING (chat_id)
               JOIN chat_members me USING (chat_id) JOIN employees e ON e.employee_id = sender_id
               WHERE me.employee_id = $user AND NOT archived AND status = 'active' AND level <= $level
               AND sender_id != $user AND (role = 'owner' OR $variant != 'own_chats_only')
               AND (sent_at::DATE BETWEEN $first_day AND $last_day OR $variant = 'any_date') GROUP BY email
               ORDER BY email""",
            p,
            variant,
        )
        return str(best(senders, lambda sender: sender[1:], lowest=True)[0])

    def find(self, tools: Tools, p: Params) -> str:
        chats = (chat["chat_id"] for chat in tools.pages("list_chats") if not chat["archived"])
        posts = Counter(
            one["sender_id"] for one in flat(pages_by(tools, "list_messages", "chat_id", chats, **period(p)))
        )
        leaders = []
        for count in sorted(set(posts.values()), reverse=True):
            people = employees(
                tools, (key for key in posts if posts[key] == count and key != tools.user)
            ).values()
            if leaders := [one for one in people if one["status"] == "active" and one["level"] <= p.level]:
                break
        return str(best(leaders, lambda one: one["hired_on"], lowest=True)["email"])
