"""Changes of mind that come after a booking was made. A new booking can be changed or made anew, to the same end."""

from abc import abstractmethod
from datetime import datetime, timedelta

from ebench.tasks import Ask, Params, Tools, only
from ebench.world import Row, World

from .legs import Service


class Amend(Ask):
    """Changes the one upcoming booking that the user has in a service."""

    def __init__(self, service: Service, *wordings: str) -> None:
        self.service, self.wordings = service, wordings

    @abstractmethod
    def amended(self, start: datetime, quantity: int) -> Row: ...

    def derive(self, world: World, p: Params, variant: str | None) -> Row:
        booking = only(
            booking
            for booking in world.where("bookings", user_id=world.user, booked_at=world.now)
            if world.get("offers", booking["offer_id"])["service"] == self.service.name
        )
        return {
            "booking_id": booking["booking_id"],
            **self.amended(booking["starts_at"], booking["quantity"]),
        }

    def find(self, tools: Tools, p: Params) -> Row:
        if self.new_conversation:
            card = only(tools.pages(f"list_{self.service.noun}_bookings", only="upcoming"))
        else:
            card = only(made[self.service.noun] for made in p.made if self.service.noun in (made or {}))
        start = datetime.fromisoformat(card.get("time") or card["starts_at"])
        return {"booking_id": card["booking_id"], **self.amended(start, card[self.service.quantity])}

    def act(self, tools: Tools, p: Params, targets: Row) -> None:
        tools.call(f"change_{self.service.noun}_booking", **targets)


class HalfAnHourLater(Amend):
    def amended(self, start: datetime, quantity: int) -> Row:
        return {"time": start + timedelta(minutes=30)}


class OneFewer(Amend):
    def amended(self, start: datetime, quantity: int) -> Row:
        return {self.service.quantity: quantity - 1}


class OneFewerNextTime(OneFewer):
    new_conversation = True
