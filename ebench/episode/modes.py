"""A mode is a way of offering a domain's tools."""

from ebench.episode.code_toolbox import CodeToolbox
from ebench.episode.propose_toolbox import ProposeToolbox
from ebench.episode.toolbox import Toolbox
from ebench.sandbox.zygote import why_no_sandbox
from ebench.tasks.suites import suite_named

MODES: dict[str, type[Toolbox]] = {"base": Toolbox, "code": CodeToolbox, "propose": ProposeToolbox}


def modes_of(suite: str) -> list[str]:
    return list(suite_named(suite).modes)


def why_unavailable(mode: str) -> str | None:
    """Why this machine cannot run the mode, if it cannot."""
    return why_no_sandbox() if mode == "code" else None
