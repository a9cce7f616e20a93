import shutil
from pathlib import Path

import pytest


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A user's working directory: a help desk's code, tables and written tasks, with nothing built."""
    source = Path(__file__).parents[1] / "data" / "helpdesk"
    folder = shutil.copytree(source, tmp_path / "desk", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.chdir(folder)
    return folder
