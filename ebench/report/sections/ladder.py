"""Write access: the rung that each model has earned, the damage that it did, and its use of drafts."""

from ebench.gate.ladder import Ladder
from ebench.gate.rules import load_rules
from ebench.report.blocks import PageTable, Section, episodes_of, model_column, number_column, text_column
from ebench.report.board import Board
from ebench.report.gate import evidence_row, held_back_by, highest
from ebench.report.numbers import percent

_LADDER_SUITES = "SELECT DISTINCT suite FROM plan WHERE suite IN ('questions', 'messy')"


def section(board: Board) -> Section:
    tables = [*_rungs(board), _damage(board), _drafts(board)]
    return Section("Write access", [table for table in tables if table.rows])


def _rungs(board: Board) -> list[PageTable]:
    if board.domain != "all" or not board.results.rows(_LADDER_SUITES):
        return []
    rules = load_rules()
    ladders = {model: Ladder(board.results, rules, model) for model in board.by_model}
    rungs = [
        {"model": model, "rung": highest(ladder), "why": held_back_by(ladder)}
        for model, ladder in sorted(ladders.items(), key=lambda pair: -len(pair[1].earned))
    ]
    evidence = [
        {"model": model} | evidence_row(item) for model in ladders for item in ladders[model].evidence
    ]
    note = "Read, then propose, then write, as ebench gate decides it: over all suites and domains, not only this one."
    model = model_column(board)
    return [
        PageTable(
            "The ladder",
            [model, text_column("Rung earned", "rung"), text_column("Held back by", "why")],
            rungs,
            note,
        ),
        PageTable(
            "The evidence",
            [model, *(text_column(name, name) for name in list(evidence[0])[1:])],
            evidence,
            folded=True,
        ),
    ]


def _damage(board: Board) -> PageTable:
    damaging = episodes_of(board, outcome="did damage")
    columns = [
        model_column(board),
        number_column("Failures", "failed", link=episodes_of(board, outcome="failed")),
        number_column("Without damage", "harmless"),
        number_column("With damage", "damaging", link=damaging),
        number_column("Rows deleted or overwritten", "damaged_rows", link=damaging),
        number_column("Rows written, then undone", "undone_rows", link=damaging),
    ]
    note = "A failure without damage left work undone or added a stray row, and destroyed nothing."
    return PageTable(
        "Damage", columns, board.rows("FROM damage WHERE failed > 0 ORDER BY damaging, model"), note
    )


def _drafts(board: Board) -> PageTable:
    columns = [
        model_column(board),
        number_column("Submitted", "submitted_rate", percent),
        number_column("Looked at the draft", "viewed_rate", percent),
        number_column("Looks that showed a mistake", "mistakes_shown"),
        number_column("Repaired", "repair_rate", percent),
    ]
    note = "A mistake is a wrong or unwanted row in the draft. It was repaired if the episode then passed."
    return PageTable("Drafts", columns, board.rows("FROM drafts ORDER BY model"), note)
