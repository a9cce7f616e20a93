"""Tasks and the families that make them. These names are what a family's author uses."""

from ebench.tasks.family import Family, Params, Unfit, best, only, pick, top
from ebench.tasks.recorder import Tools

__all__ = ["Family", "Params", "Tools", "Unfit", "best", "only", "pick", "top"]
