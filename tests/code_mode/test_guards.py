"""Each guard is aimed at a file, variable, process or loopback server that the test set up."""

import os
import socket
import subprocess
import sys

import pytest
from support.cells import play, printed

from ebench.sandbox.zygote import shared_zygote

LIBC = "import ctypes\nlibc = ctypes.CDLL(None, use_errno=True)\n"


def assert_refused(*attempts):
    for code, result in zip(attempts, play(*attempts).results, strict=True):
        assert "PermissionError" in result.get("error", ""), (code, result)


def test_no_file_is_read_seen_changed_or_made(tmp_path):
    (answers := tmp_path / "answers.txt").write_text("secret")
    path, new = repr(str(answers)), repr(str(tmp_path / "new"))
    assert_refused(
        f"open({path}).read()",
        f"open({path}, 'w')",
        f"open({new}, 'w')",
        f"import os; os.stat({path})",
        f"os.listdir({str(tmp_path)!r})",
        f"os.remove({path})",
        f"os.chmod({path}, 0)",
        f"os.mkdir({new})",
        f"open('/proc/{os.getpid()}/environ')",
    )
    assert printed(f"{LIBC}libc.open({path}.encode(), 0)") == "-1"
    assert (list(tmp_path.iterdir()), answers.read_text()) == ([answers], "secret")


def test_imports_reach_only_the_standard_library(tmp_path, monkeypatch):
    (tmp_path / "answers.py").write_text("print('secret')")
    monkeypatch.syspath_prepend(tmp_path)
    for result in play(
        f"import sys; sys.path.append({str(tmp_path)!r}); import answers", "import duckdb"
    ).results:
        assert "ModuleNotFoundError" in result["error"]
    names = [f"{tmp_path}/answers", f"json.{tmp_path}/answers", f"UTC/{'../' * 9}{tmp_path}/answers.py"]
    asked = f"{{ask(kind, name) for kind in ('module', 'zone') for name in {names}}}"
    assert printed("import sys; ask = sys.meta_path[-1].channel.ask", asked) == "{None}"


@pytest.mark.parametrize(
    ("family", "kind"), [("AF_INET", "SOCK_STREAM"), ("AF_INET", "SOCK_DGRAM"), ("AF_UNIX", "SOCK_STREAM")]
)
def test_no_server_is_reached(family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0) if family == "AF_INET" else f"\0ebench-test-{os.getpid()}")
        if kind == "SOCK_STREAM":
            server.listen()
        assert_refused(
            f"from socket import *\ns = socket({family}, {kind})\ns.connect({server.getsockname()!r})\ns.send(b'x')"
        )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept() if kind == "SOCK_STREAM" else server.recv(1)


def test_no_variable_or_descriptor_is_inherited(monkeypatch, tmp_path):
    monkeypatch.setenv("EBENCH_TEST_KEY", "secret")
    shared_zygote().close()
    with (tmp_path / "held").open("wb") as held:
        os.set_inheritable(held.fileno(), True)
        code = f"import os\n{LIBC}dict(os.environ), libc.getenv(b'EBENCH_TEST_KEY')"
        assert printed(code) == "({}, 0)"
        assert printed(f"{LIBC}[n for n in range(4, 1024) if libc.write(n, b'', 0) == 0]") == "[]"


def test_no_process_is_started_signalled_or_traced(tmp_path):
    mark = tmp_path / "mark"
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        assert_refused(
            "import os, subprocess\nos.fork()",
            f"subprocess.run(['touch', {str(mark)!r}])",
            f"os.execv('/bin/sh', ['sh', '-c', 'touch {mark}'])",
            f"os.kill({bystander.pid}, 9)",
        )
        seize = 0x4206
        assert printed(f"{LIBC}libc.ptrace({seize}, {bystander.pid}, None, None)") == "-1"
        bystander.communicate(b"\n")
    assert (bystander.returncode, mark.exists()) == (0, False)


def test_limits_cannot_be_lifted_or_sidestepped():
    assert printed(f"{LIBC}libc.setrlimit(9, (ctypes.c_long * 2)(-1, -1)), libc.prctl(1, 0)") == "(-1, -1)"
    assert_refused("import mmap\nmmap.mmap(-1, 4096, mmap.MAP_SHARED)")


@pytest.mark.parametrize(
    "line", [b"nonsense\n", b'["call", 1, 2]\n', b'["ready", 1]\n', b"[" * 5000 + b"\n"], ids=len
)
def test_a_forged_message_ends_only_the_cell(line):
    first, second = play(f"import os\nos.write(3, {line!r})", "1").results
    assert "broke the sandbox's connection" in first["error"]
    assert second == {"output": "1\n"}
