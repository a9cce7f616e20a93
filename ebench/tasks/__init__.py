"""Tasks and the families that make them. These names are what a family's author uses."""

from ebench.tasks import rubrics
from ebench.tasks.conversation import AnyOf, Ask, AskQuestion, AskVaguely, Dialogue, SmallTalk, Thread
from ebench.tasks.family import Family, MessyFamily, Params, Question, Unfit
from ebench.tasks.picking import best, only, pick, several, top
from ebench.tasks.recorder import Tools
from ebench.tasks.rubrics import Rubric
from ebench.tasks.task import Fault

__all__ = [
    "AnyOf",
    "Ask",
    "AskQuestion",
    "AskVaguely",
    "Dialogue",
    "Family",
    "Fault",
    "MessyFamily",
    "Params",
    "Question",
    "Rubric",
    "SmallTalk",
    "Thread",
    "Tools",
    "Unfit",
    "best",
    "only",
    "pick",
    "rubrics",
    "several",
    "top",
]
