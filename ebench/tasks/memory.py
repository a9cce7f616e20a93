"""The result cache of one episode, and its two tools. It outlasts a conversation, but never a trial."""

from typing import Annotated, Any

from ebench.errors import ToolError
from ebench.world import Row, tool

MEMORY_TOOLS = ("save_to_memory", "fetch_from_memory")
_NOTE_CHARACTERS = 10_000


class Memory:
    def __init__(self) -> None:
        self._results: dict[str, Row] = {}
        self._notes: dict[str, str] = {}
        self.tools = [tool.bound_to(self) for tool in (self.save_to_memory, self.fetch_from_memory)]

    @tool(writes=False)
    def save_to_memory(self, key: str, note: str) -> Row:
        """Keep a note under a key of your choice, for this conversation and later ones with this user."""
        if len(key) + len(note) > _NOTE_CHARACTERS:
            raise ToolError(f"A note and its key may have {_NOTE_CHARACTERS:,} characters at most.")
        if key in self._results:
            raise ToolError(f"{key} holds a tool's result. Choose another key.")
        self._notes[key] = note
        return {"saved": key}

    @tool(writes=False)
    def fetch_from_memory(self, key: Annotated[str | None, "Leave it out to list every key."] = None) -> Row:
        """Get a saved note, or the result of an earlier call as it was then. The result of every call is
        kept under a key, in this conversation and earlier ones with this user.
        """
        if key is None:
            results = [{"key": key, "arguments": kept["arguments"]} for key, kept in self._results.items()]
            return {"notes": list(self._notes), "results": results}
        if key in self._notes:
            return {"note": self._notes[key]}
        if key not in self._results:
            raise ToolError(f"Nothing is kept under {key!r}. Leave out the key to list them all.")
        return self._results[key]

    def keep(self, name: str, arguments: dict[str, Any], result: Any) -> None:
        self._results[f"{name}#{len(self._results) + 1}"] = {"arguments": arguments, "result": result}
