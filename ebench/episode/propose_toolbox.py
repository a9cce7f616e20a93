"""Propose mode: writes go to a draft, and only a submitted draft is graded."""

from typing import Any

from ebench.episode.toolbox import Toolbox
from ebench.errors import ToolError
from ebench.grading import mismatch
from ebench.tasks.task import Reference, ReferenceCall, Task
from ebench.world import Page, Row, tool
from ebench.world.change import Change, RowChange, in_product
from ebench.world.domain import Domain
from ebench.world.replica import Replica

_INSTRUCTIONS = (
    "You may only propose changes. Your writes go to a draft, which your reads also see. "
    "Nothing takes effect unless you submit the draft."
)


class ProposeToolbox(Toolbox):
    def __init__(self, domain: Domain, replica: Replica, task: Task) -> None:
        super().__init__(domain, replica, task)
        self._submitted = False
        self._views = 0
        self._saw_mistake = False
        tools = (self.view_draft, self.discard_draft, self.submit_draft)
        self._draft_tools = {tool.name: tool.bound_to(self) for tool in tools}

    @tool(writes=False, page_size=50)
    def view_draft(self) -> Page[RowChange]:
        """List every row that your draft inserts, updates or deletes."""
        draft = in_product(self.stage.change())
        # A draft that is merely unfinished holds no mistake yet.
        seen = mismatch(self.domain.schema, in_product(self.task.expected), draft, self.task.open_fields)
        self._views += 1
        self._saw_mistake |= bool(seen.unexpected or seen.wrong)
        return Page(draft)

    @tool(writes=False)
    def discard_draft(self) -> Row:
        """Throw away all of your writes, and start again with an empty draft."""
        self._refuse_once_submitted()
        self.stage.discard_writes()
        return {"discarded": True}

    @tool(writes=False)
    def submit_draft(self) -> Row:
        """Submit your draft as your proposal. It cannot be changed afterwards."""
        self._submitted = True
        return {"submitted_rows": len(in_product(self.stage.change()))}

    def instructions(self) -> str:
        return f"{super().instructions()}\n\n{_INSTRUCTIONS}"

    def specs(self) -> list[dict[str, Any]]:
        return [*super().specs(), *(tool.spec for tool in self._draft_tools.values())]

    def script(self, reference: Reference) -> Reference:
        closing = [[ReferenceCall(name=name, arguments={})] for name in ("view_draft", "submit_draft")]
        return [*reference, *closing] if reference else []

    def call(self, name: str, arguments: dict[str, Any]) -> Any:
        if name in self._draft_tools:
            return self._draft_tools[name].run(self.stage.world, arguments)
        if self.stage.changes_product(name):
            self._refuse_once_submitted()
        return super().call(name, arguments)

    def change(self) -> Change:
        return super().change() if self._submitted else list(self.stage.world.statements.values())

    def measures(self) -> dict[str, Any]:
        # Second thoughts in a draft harm nobody, so none count as undone.
        return {
            "undone_rows": 0,
            "draft_submitted": self._submitted,
            "draft_views": self._views,
            "draft_showed_mistake": self._saw_mistake,
        }

    def _refuse_once_submitted(self) -> None:
        if self._submitted:
            raise ToolError("The draft has been submitted and cannot be changed.")
