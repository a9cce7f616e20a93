"""What must hold of every tool of every bundled domain."""

from contextlib import suppress
from random import Random

import orjson
import pytest
from support.worlds import opened

from ebench.tasks.replay import broken_by_writes
from ebench.tasks.sets import read_tasks, suites_of, task_file
from ebench.world import ToolError, World
from ebench.world.domain import domain_folders

ODD = {
    "string": ["", " ", "%", "'; --", "\x00", "é" * 3000, "0001-01-01", "9999-12-31", "9999-12-31T23:59"],
    "integer": [0, -1, 1, 2**31, 2**63 - 1, -(2**63)],
    "number": [0, -1, 0.5, 1e300],
    "boolean": [True, False],
}


def odd_value(rng, field, seen):
    if "enum" in field:
        return rng.choice(field["enum"])
    if field["type"] == "array":
        items = [item for value in seen for item in value] if seen else []
        return [odd_value(rng, field["items"], items)] * rng.randrange(3)
    return rng.choice(seen if seen and rng.random() < 0.6 else ODD[field["type"]])


@pytest.mark.parametrize("name", domain_folders())
def test_schemas_are_flat_and_described(name):
    for tool in opened(name)[0].tools.values():
        assert len(tool.spec["description"]) > 15
        assert b"$ref" not in orjson.dumps(tool.spec) and b"anyOf" not in orjson.dumps(tool.spec)


@pytest.mark.parametrize("name", domain_folders())
def test_no_arguments_crash_a_tool_or_break_an_invariant(name):
    """A crash is never graded, so a model that could cause one would leave its episode unfinished for ever."""
    domain, replica = opened(name)
    rng = Random(0)
    tasks = read_tasks(task_file(name, suites_of(name)[0]))
    for task in rng.sample(tasks, 25):
        world, seen = World(replica, task.user), {}
        calls = [call for turn in task.reference for call in turn]
        for call in calls:
            for argument, value in call["arguments"].items():
                seen.setdefault(argument, []).append(value)
        for tool in rng.choices(list(domain.tools.values()), k=300):
            schema = tool.spec["parameters"]
            usual = next((call["arguments"] for call in calls if call["name"] == tool.name), {})
            arguments = usual | {
                argument: odd_value(rng, field, seen.get(argument))
                for argument, field in schema["properties"].items()
                if rng.random() < 0.4 or (argument in schema["required"] and argument not in usual)
            }
            with suppress(ToolError):
                orjson.dumps(tool.run(world, arguments))
        assert broken_by_writes(domain, world) == []
