"""Grades language-model agents by the exact state they leave in a product's database."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ebench.errors import UserError
    from ebench.training.rollouts import Rollout, TaskSet

__all__ = ["Rollout", "TaskSet", "UserError"]


def __getattr__(name: str) -> Any:
    """Loads the API on first use, so that no command waits for it."""
    if name not in __all__:
        raise AttributeError(f"module 'ebench' has no attribute {name!r}")
    return getattr(import_module("ebench.training.rollouts"), name)
