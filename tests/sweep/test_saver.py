import asyncio

from support.waiting import until

from ebench.config.compose import load_settings
from ebench.store.folder import RunFolder
from ebench.store.writer import RunWriter
from ebench.sweep.backlog import Backlog
from ebench.sweep.plan import Plan
from ebench.sweep.saver import Saver


def test_a_store_that_is_away_when_a_later_model_becomes_ready_is_waited_for(project, monkeypatch):
    monkeypatch.setattr("ebench.sweep.saver._FLUSH_SECONDS", 0.01)
    monkeypatch.setattr("ebench.sweep.saver._UNSAVED_SECONDS", 0.1)
    folder, halts = RunFolder(project / "run"), []
    manifest = folder.path / "run.json"

    async def outage(saver):
        saving = asyncio.create_task(saver.keep_saving(ended := asyncio.Event()))
        await until(lambda: not saver.is_keeping_up())
        manifest.rmdir()
        ended.set()
        await saving

    with RunWriter(folder) as writer:
        backlog = Backlog(Plan(load_settings(["model=oracle", "domain=library"])), folder)
        saver = Saver(writer, backlog, lambda: 0, halts.append)
        saver.save_plan()
        manifest.unlink()
        manifest.mkdir()
        backlog.manifest.preflight_usd = 0.5
        saver.save_plan()
        asyncio.run(asyncio.wait_for(outage(saver), 60))
    assert not halts and folder.spent_usd() == 0.5
