"""A mode is a way of offering a domain's tools."""

from ebench.episode.code_toolbox import CodeToolbox
from ebench.episode.propose_toolbox import ProposeToolbox
from ebench.episode.toolbox import Toolbox
from ebench.errors import UserError, unknown
from ebench.sandbox.zygote import why_no_sandbox
from ebench.tasks.suites import suite_named

MODES: dict[str, type[Toolbox]] = {"base": Toolbox, "code": CodeToolbox, "propose": ProposeToolbox}


def modes_of(suite: str) -> list[str]:
    return list(suite_named(suite).modes)


def toolbox_type(suite: str, mode: str) -> type[Toolbox]:
    if mode not in modes_of(suite):
        raise unknown(f"{suite} mode", mode, modes_of(suite))
    if reason := why_unavailable(mode):
        raise UserError(reason)
    return MODES[mode]


def why_unavailable(mode: str) -> str | None:
    """Why this machine cannot run the mode, if it cannot."""
    return why_no_sandbox() if mode == "code" else None
