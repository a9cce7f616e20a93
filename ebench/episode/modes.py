"""A mode is a way of offering a domain's tools."""

from ebench.episode.toolbox import Toolbox

MODES: dict[str, type[Toolbox]] = {"base": Toolbox}


def modes_of(suite: str) -> list[str]:
    return list(MODES)


def why_unavailable(mode: str) -> str | None:
    """Why this machine cannot run the mode, if it cannot."""
    return None
