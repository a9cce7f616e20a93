import pytest
from support.serving import Pretend


@pytest.fixture
def pretend(project, tmp_path, monkeypatch):
    (tmp_path / "pretend").mkdir()
    made = Pretend(tmp_path / "pretend")
    for name, value in made.env.items():
        monkeypatch.setenv(name, value)
    return made
