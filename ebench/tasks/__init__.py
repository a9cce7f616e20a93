"""Tasks and the families that make them. These names are what a family's author uses."""

from ebench.tasks.family import Family, MessyFamily, Params, Question, Unfit, best, only, pick, top
from ebench.tasks.recorder import Tools
from ebench.tasks.task import Fault

__all__ = [
    "Family",
    "Fault",
    "MessyFamily",
    "Params",
    "Question",
    "Tools",
    "Unfit",
    "best",
    "only",
    "pick",
    "top",
]
