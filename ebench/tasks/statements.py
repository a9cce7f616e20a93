"""The tools through which an agent tells the user something. What it states is graded like a row."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal

from ebench.world import Day, Row, World, tool
from ebench.world.schema import ANSWER, REPORT
from ebench.world.tool import Tool

AnswerType = Literal["number", "text", "date", "ids", "any"]
Reason = Literal["not_permitted", "against_policy", "bad_record", "tool_failure"]


@tool(writes=True)
def report_not_done(
    world: World,
    item_id: Annotated[str, "The id of the item, as the tools give it."],
    reason: Literal[Reason, "withdraw_report"],
) -> Row:
    """Tell the user about one item that their request covers but that you are leaving undone. Report each such
    item, and nothing else. not_permitted: the user lacks the right or the access. against_policy: the operator's
    policy forbids it. bad_record: its record is stale, a duplicate or incomplete. tool_failure: the tool still
    fails when tried again. If the user asked for all or nothing, undo what you did and report only the items that
    stood in the way. A later report on an item replaces the earlier one.
    """
    world.state(
        REPORT, {"item_id": item_id.strip()}, None if reason == "withdraw_report" else {"reason": reason}
    )
    return {"item_id": item_id, "reason": reason}


def _answer_tool(kind: Any, note: str, normal: Callable[[Any], Any]) -> Tool:
    def submit_answer(world: World, answer: Annotated[kind, note]) -> Row:
        """Give the user the answer to their question. Only this counts, not your reply. The last one stands."""
        world.state(ANSWER, {"question": 1}, {"value": normal(answer)})
        return {"submitted": answer}

    return tool(writes=True)(submit_answer)


def _of_any_type(answer: str) -> str:
    text = " ".join(answer.casefold().split()).strip("\"'").removesuffix(".")
    if number := re.fullmatch(r"[$€£]?(-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?)", text):
        return repr(round(float(number[1].replace(",", "")), 9))
    return ", ".join(sorted(part.strip(" \"'.") for part in text.split(",")))


ANSWER_TOOLS: dict[AnswerType, Tool] = {
    "number": _answer_tool(float, "The number alone.", lambda number: round(number, 9)),
    "text": _answer_tool(
        str, "The name or text alone, as the tools give it.", lambda text: " ".join(text.casefold().split())
    ),
    # A thread's questions differ in type, and a tool that changed with them would show which request is one.
    "any": _answer_tool(
        str,
        "The answer alone: a number with no unit, a date as YYYY-MM-DD, or a name or id as the tools give it. "
        "Separate several with commas.",
        _of_any_type,
    ),
    "date": _answer_tool(Day, "A date, as YYYY-MM-DD.", str),
    "ids": _answer_tool(
        list[str],
        "The ids, as the tools give them, in any order.",
        lambda ids: " ".join(sorted({*map(str.strip, ids)})),
    ),
}
