"""The workers that are ready, and which of them an episode goes to.

One lost worker is taken for an accident. Episodes that lose a second at the same turn are split among wards, and
those of a ward that dies are split again, until the one that kills its worker is alone.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ebench.sweep.lane import Episode, Lane

if TYPE_CHECKING:
    from ebench.sweep.link import Link

_WARDS = 4


class Roster:
    def __init__(self, lanes: Sequence[Lane]) -> None:
        self.links: list[Link] = []
        self.wards: list[Link] = []
        self._lanes = lanes

    def add(self, link: "Link") -> None:
        (self.wards if link.is_ward else self.links).append(link)

    def lose(self, link: "Link") -> None:
        for links in (self.links, self.wards):
            if link in links:
                links.remove(link)
        for episode in link.episodes:
            episode.losses += 1
            episode.room = math.ceil(len(link.episodes) / _WARDS) if episode.losses > 1 else None

    def links_for(self, model: str) -> list["Link"]:
        """The workers that can reach the model. If none can, the endpoint is down, and any may find that out."""
        return [link for link in self.links if model not in link.unreachable] or self.links

    def least_busy(self, model: str) -> "Link":
        return min(self.links_for(model), key=lambda link: len(link.episodes))

    def is_misplaced(self, episode: Episode) -> bool:
        """Its worker cannot reach the model, and another can."""
        model = episode.via.name
        cut_off = episode.link is not None and model in episode.link.unreachable
        return cut_off and any(model not in link.unreachable for link in self.links)

    def ward_for(self, episode: Episode) -> "Link | None":
        for ward in self.wards:
            if all(len(ward.episodes) < (other.room or 1) for other in (episode, *ward.episodes)):
                return ward
        return None

    def wards_wanted(self) -> int:
        waiting = (episode for lane in self._lanes if not lane.stopped for episode in lane.suspects)
        busy = sum(bool(ward.episodes) for ward in self.wards)
        return min(_WARDS, busy + math.ceil(sum(1 / (episode.room or 1) for episode in waiting)))
