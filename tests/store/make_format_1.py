"""Makes tests/data/format-1 anew: `cd tests && python -m store.make_format_1`.

Never run it once format 1 is released. From then on the folder stands for what users have on their disks.
"""

import os
import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from support.commands import ebench, launch, write_model
from support.replies import error
from support.server import ScriptedServer
from support.serving import Pretend
from support.talks import as_user_or_judge, playing
from support.worlds import LIBRARY

from ebench.store.spending import SPENDING, Spending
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


def make_run_of_every_suite():
    """With conversations, drafts, a served model and a paid user and judge, which `notes` is too small for."""
    with TemporaryDirectory() as scratch, chdir(shutil.copytree(LIBRARY, Path(scratch, "project"))):
        pretend = Pretend(Path.cwd())
        here = {"executable": "./vllm", "weights": "./served"}
        pretend.model("served", {"role": "agent"}, usd_per_gpu_hour=2, **here)
        with ScriptedServer(respond=playing(as_user_or_judge)) as server:
            write_model("cast", base_url=server.url, price={"input": 1, "output": 2})
            both = ["domain=library", "trials=1", "limit=2", "user=cast", "judge=cast", "out=run"]
            print(launch("+sweep=conversations", "model=served", *both, env=pretend.env).stdout)
            grid = ["suite=[questions,messy,threads]", "mode=[base,propose]"]
            print(launch("model=[oracle,idle]", *grid, *both).stdout)
        # As a killed launch leaves it.
        Path("run", SPENDING).write_text(Spending(unrecorded_usd=0.25).model_dump_json())
        shutil.move("run", FIXTURE / "every-suite")


if __name__ == "__main__":
    os.chdir(FIXTURE)
    for made in ("run", "every-suite", "tasks", "envs/notes/world"):
        shutil.rmtree(made, ignore_errors=True)
    print(ebench("fill", "notes").stdout)
    write_tasks(Path("tasks/notes/core.jsonl"), made := list(tasks()))
    print(launch("model=oracle", "mode=code", "domain=notes", "trials=2", "out=run").stdout)
    with ScriptedServer(made, respond=refuse_the_last_turn_of_one_task) as server:
        print(launch(*command(server.url)).stdout)
    make_run_of_every_suite()
    for unneeded in [*Path().glob("*/.lock"), *Path().glob("*/report.html")]:
        unneeded.unlink()
