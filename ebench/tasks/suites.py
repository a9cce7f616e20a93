"""How the suites differ. A suite that isn't listed, such as a user's own, works as `core` does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suite:
    modes: tuple[str, ...] = ("base", "code", "propose")
    read_only: bool = False
    """Write tools are offered but refused, and trying one fails the task."""
    reports: bool = False
    """The agent gets a tool for saying what it left undone, and why."""
    memory: bool = False
    """The agent gets the result cache and its two tools."""
    advice: str = (
        "They cannot answer questions, so don't ask for confirmation. "
        "You can make several tool calls at once. When you have finished, reply without calling a tool."
    )
    """What the agent is told of how to deal with the user."""
    simulated: bool = False
    """A model may play the user. Otherwise the user's words are always those written in the task."""


_TALKING = (
    "You can make several tool calls at once. A reply with no tool call goes to the user, who may answer. "
    "If they say that more is coming, wait for it. If a request lacks something that only they can tell you, "
    "ask before you change anything. Otherwise act, without asking for confirmation. "
)
_SUITES = {
    "dialogues": Suite(
        modes=("base", "code"),
        memory=True,
        simulated=True,
        advice=f"{_TALKING}Whatever their profile says of their needs holds, even if they don't repeat it.",
    ),
    "threads": Suite(
        modes=("base", "code"),
        memory=True,
        advice=f"{_TALKING}When they ask for a fact from the product, give it through submit_answer. "
        "Answer small talk without any tool.",
    ),
    "questions": Suite(modes=("base", "code"), read_only=True),
    "messy": Suite(reports=True),
}


def suite_named(name: str) -> Suite:
    return _SUITES.get(name, Suite())
