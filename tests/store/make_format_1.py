"""Makes tests/data/format-1 anew: `cd tests && python -m store.make_format_1`.

Never run it once format 1 is released. From then on the folder stands for what users have on their disks.
"""

import os
import shutil
from pathlib import Path

from support.commands import ebench, launch
from support.replies import error
from support.server import ScriptedServer

from ebench.tasks.sets import write_tasks
from ebench.tasks.task import Task
from ebench.world import World
from ebench.world.change import change_in
from ebench.world.domain import load_domain
from ebench.world.frozen import load_world, world_folder

FIXTURE = Path(__file__).parents[1] / "data" / "format-1"


def command(url):
    endpoint = {"base_url": url, "id": "remote", "price.input": 1, "price.output": 2}
    settings = [f"model.endpoint.{name}={value}" for name, value in endpoint.items()]
    return ["model=[idle,endpoint]", *settings, "domain=notes", "trials=2", "out=run"]


def tasks():
    domain = load_domain("notes")
    replica = load_world(domain, world_folder(domain))
    for note in World(replica).where("notes"):
        world, arguments = World(replica, note["person_id"]), {"note_id": note["note_id"]}
        domain.tools["pin_note"].run(world, arguments)
        yield Task(
            id=f"notes-pin-{note['text']}",
            domain="notes",
            suite="core",
            family="pin",
            world=replica.hash,
            user=note["person_id"],
            now=world.now,
            request=f"Pin my note about {note['text']}.",
            expected=change_in(world),
            reference=[
                [{"name": "list_notes", "arguments": {}}],
                [{"name": "pin_note", "arguments": arguments}],
            ],
        )


def refuse_the_last_turn_of_one_task(request):
    if request.task and request.task.id == "notes-pin-tyres" and request.turn == 2:
        return error(400, "The server could not read this request.")
    return None


if __name__ == "__main__":
    os.chdir(FIXTURE)
    for made in ("run", "tasks", "envs/notes/world"):
        shutil.rmtree(made, ignore_errors=True)
    print(ebench("fill", "notes").stdout)
    write_tasks(Path("tasks/notes/core.jsonl"), made := list(tasks()))
    print(launch("model=oracle", "mode=code", "domain=notes", "trials=2", "out=run").stdout)
    with ScriptedServer(made, respond=refuse_the_last_turn_of_one_task) as server:
        print(launch(*command(server.url)).stdout)
    Path("run/.lock").unlink(missing_ok=True)
    Path("run/report.html").unlink(missing_ok=True)
