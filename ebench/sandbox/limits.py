"""What one cell may use."""

from dataclasses import dataclass

OUT_OF_MEMORY_STATUS = 12


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 10
    blocked_seconds: float = 2
    """Spent waiting for something other than the host or a free core."""
    memory_mb: int = 256
    shown_characters: int = 20_000
    sent_mb: int = 10
    """Output and arguments together."""
    calls: int = 2_000
    calls_in_all_cells: int = 20_000


class SandboxError(Exception):
    """The machine's fault or ours, never the code's."""


class Killed(Exception):
    """The code's fault, and the end of its process. The message is for its author."""
