"""What a model that plays the user knows of itself."""

from ebench.tasks import Params
from ebench.world import World

_NEEDS = {
    "allergy": "I am allergic to {}.",
    "diet": "I only eat {} food.",
    "step_free": "I use a wheelchair.",
    "checked_bag": "I always fly with a suitcase.",
    "automatic_only": "I can only drive automatics.",
    "non_swimmer": "I cannot swim.",
}


class Traveller:
    def profile(self, world: World, p: Params) -> str:
        user = world.get("users", world.user)
        home, work = (world.get("places", user[end])["name"] for end in ("home_id", "work_id"))
        city = world.get("cities", user["city_id"])["name"]
        needs = " ".join(text.format(user[need]) for need, text in _NEEDS.items() if user[need])
        return f"""I am {user["name"]}, born in {user["born_on"].year}, and my job is {user["occupation"]}. I live at
            {home} in {city}, and work at {work}. {needs} All this is in my profile in the app, so I don't bring it
            up unless asked."""
