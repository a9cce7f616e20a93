import pytest


@pytest.fixture(autouse=True)
def write_conf(tmp_path, monkeypatch):
    """An empty working directory. Call it to write a file of the user's own under conf/."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / "conf" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    return write
