"""Opening a domain's frozen world in a test, and calling its tools as an agent would."""

from functools import cache
from pathlib import Path

import orjson
import pytest

from ebench.tasks.replay import broken_by_writes
from ebench.world import ToolError, World
from ebench.world.change import change_in
from ebench.world.domain import load_domain
from ebench.world.frozen import load_world, world_folder

LIBRARY = Path(__file__).parents[1] / "data" / "library"


@cache
def opened(name):
    data = LIBRARY if name == "library" else None
    domain = load_domain(name, data)
    return domain, load_world(domain, world_folder(domain, data))


def query(name, sql, **values):
    return World(opened(name)[1]).sql(sql, **values)


class Account:
    """One user's fresh view of a world. Every write is followed by a check of the invariants."""

    def __init__(self, name, user):
        self.domain, replica = opened(name)
        self.world = World(replica, user)

    def call(self, name, /, **arguments):
        tool = self.domain.tools[name]
        result = tool.run(self.world, orjson.loads(orjson.dumps(arguments)))
        if tool.writes:
            assert broken_by_writes(self.domain, self.world) == []
        return orjson.loads(orjson.dumps(result))

    def pages(self, name, /, **arguments):
        page = self.call(name, **arguments)
        items = page["items"]
        while page["has_more"]:
            page = self.call(name, **arguments, page=page["page"] + 1)
            items += page["items"]
        return items

    def refused(self, message, name, /, **arguments):
        before = self.change()
        with pytest.raises(ToolError, match=message):
            self.call(name, **arguments)
        assert self.change() == before

    def change(self):
        return change_in(self.world)
