"""`out=s3://` against SeaweedFS."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from pyarrow.fs import S3FileSystem
from support.commands import LIBRARY_TASKS, ebench, finish, launch, rows, start, wait_until, write_model
from support.network import in_own_network
from support.runs import reply
from support.server import ScriptedServer

from ebench.errors import UserError
from ebench.metrics import open_runs
from ebench.report import attachments, conclude
from ebench.store import lease
from ebench.store.bucket import Bucket
from ebench.store.folder import folder_at, run_folder
from ebench.store.tables import EpisodeKey, turn_row
from ebench.store.writer import RunWriter

SECRET = "secret-of-the-test-bucket"
URL = "s3://results/sweeps/one"


def start_seaweed(folder, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:8333")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "tester")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    folder.mkdir()
    command = ["weed", "server", "-s3", "-ip=127.0.0.1", f"-dir={folder}", "-master.telemetry=false"]
    sockets = [f"-filer.localSocket={folder}/f", f"-s3.localSocket={folder}/s"]
    weed = subprocess.Popen(
        [*command, *sockets, "-volume.max=50", "-master.volumeSizeLimitMB=50"], cwd=folder
    )
    files = S3FileSystem(endpoint_override="http://127.0.0.1:8333", allow_bucket_creation=True)

    def ready():
        with suppress(OSError):
            files.create_dir("results")
            with files.open_output_stream("results/ready") as stream:
                return stream.write(b"yes")
        return False

    wait_until(ready)
    return weed, files


def asks_nothing_for(seconds, server):
    asked = server.received
    time.sleep(seconds)
    return server.received == asked


def stored(files, name):
    with files.open_input_stream(f"{URL.removeprefix('s3://')}/{name}", compression=None) as stream:
        return stream.read().decode()


def move_to_new_machine(name, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / name))


@pytest.mark.skipif(not shutil.which("weed"), reason="needs SeaweedFS's `weed` on the PATH")
@in_own_network
def test_a_run_in_a_bucket_outlives_its_head_and_has_one_writer(project, tmp_path, monkeypatch):
    weed, files = start_seaweed(tmp_path / "weed", monkeypatch)
    command = ["model=remote", "domain=library", "trials=20", f"out={URL}"]
    with ScriptedServer(LIBRARY_TASKS, delay=0.5) as server:
        write_model("remote", base_url=server.url)
        move_to_new_machine("first", tmp_path, monkeypatch)
        first = start(*command)
        move_to_new_machine("second", tmp_path, monkeypatch)
        wait_until(lambda: server.received > 20 and rows(run_folder(URL).path, "FROM episodes"))
        rival = ebench("run", *command)
        assert rival.returncode == 2 and "Another launcher, on" in rival.stdout

        # Nothing is bought while the bucket gives no answer.
        weed.send_signal(signal.SIGSTOP)
        wait_until(lambda: asks_nothing_for(6, server))
        asked = server.received
        weed.send_signal(signal.SIGCONT)
        wait_until(lambda: server.received > asked)

        first.kill()
        assert finish(first).returncode == -9
        shutil.rmtree(tmp_path / "first")

        monkeypatch.setattr(lease, "EXPIRY_SECONDS", 3)
        with RunWriter(folder_at(URL)):
            [(recorded,)] = rows(folder_at(URL).path, "SELECT count(*) FROM turns")
        server.delay, before = 0, server.bought.copy()
        second = launch(*command)
    assert second.returncode == 0, second.stdout

    move_to_new_machine("reader", tmp_path, monkeypatch)
    mirror = run_folder(Path(URL)).path
    episodes = rows(mirror, "SELECT task_id, trial, passed FROM episodes ORDER BY ALL")
    assert episodes == sorted((task.id, trial, True) for task in LIBRARY_TASKS for trial in range(20))
    bought = sum(count for (task, _), count in (server.bought - before).items() if task)
    assert rows(mirror, "SELECT count(*) FROM turns") == [(recorded + bought,)]
    assert json.loads(stored(files, "summary.json"))["groups"][0]["graded"] == 200
    assert open_runs(URL).sql("SELECT count(*) FROM episodes").fetchall() == [(200,)]

    # A reader beside the launcher leaves its files alone, and a large page's pieces replace the last page's.
    monkeypatch.setattr(attachments, "INLINE_BYTES", 0)
    with RunWriter(folder_at(URL)) as writer:
        writer.save("report_files/piece-old.js", b"")
        writer.save("summary.json", b"old")
        conclude(writer.folder)
        assert run_folder(URL).path != writer.folder.path
        writer.upload_reports()
        pieces = set(writer.folder.bucket.listing("report_files"))
    assert pieces == {f"report_files/{file.name}" for file in writer.folder.path.glob("report_files/*")}
    assert len(pieces) > 1 and all(stored(files, name).startswith("receivePiece(") for name in pieces)
    assert any(Path(name).stem in stored(files, "report.html") for name in pieces)
    assert json.loads(stored(files, "summary.json"))["groups"][0]["graded"] == 200
    Bucket("s3://results/other", writing=True).put("report.html", b"Someone else's")
    assert (
        "would overwrite its report.html" in ebench("run", "domain=library", "out=s3://results/other").stdout
    )

    # A launcher that was out of touch for too long writes nothing more.
    monkeypatch.setattr(lease.Lease, "_keep_renewing", lambda _: None)
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0.2)
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 1)
    with RunWriter(folder_at(URL)) as sleeper:
        move_to_new_machine("successor", tmp_path, monkeypatch)
        with RunWriter(folder_at(URL)), pytest.raises(UserError, match="took over"):
            sleeper.add("turns", turn_row(EpisodeKey("late", "library", "core", "base", "t", 0), 0, reply()))
            sleeper.flush()
    assert not rows(run_folder(URL).path, "FROM turns WHERE model = 'late'")

    assert f"{URL}-typo is not a run folder" in ebench("report", f"{URL}-typo").stdout
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    denied = ebench("run", *command)
    assert denied.returncode == 2 and f"Cannot use {URL}" in denied.stdout


@pytest.mark.parametrize(
    "out", ["s3://bucket", f"s3://id:{SECRET}@bucket/run", "gs://bucket/run", "s3://b/../x"]
)
def test_other_urls_are_refused_and_not_repeated(project, out):
    result = ebench("run", "domain=library", f"out={out}")
    assert result.returncode == 2 and SECRET not in result.stdout
    assert not any(path.name.endswith(":") for path in project.iterdir())
