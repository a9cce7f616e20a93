"""The columns of a run's three tables, and how records become rows and rows become records."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import UTC, datetime
from typing import Any, NamedTuple

import orjson
import pyarrow as pa

from ebench.episode.turn import EXEC_CODE, Call, Turn, Usage
from ebench.episode.verdict import Verdict
from ebench.tasks.task import Task


class EpisodeKey(NamedTuple):
    model: str
    domain: str
    suite: str
    mode: str
    task_id: str
    trial: int
    user: str = ""
    """Who played the user of a conversation: `SCRIPTED`, or a model's name."""

    def __str__(self) -> str:
        return f"{self.model} {self.task_id} {self.mode} trial {self.trial}" + (
            self.user and f" user {self.user}"
        )


Record = dict[str, Any]
SCRIPTED = "scripted"

_TEXT, _COUNT, _AMOUNT, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()
_KEY = {name: _COUNT if name == "trial" else _TEXT for name in EpisodeKey._fields}
_TOKENS = {field.name: _COUNT for field in fields(Usage)}
_INNER_CALL = dict.fromkeys(["id", "name", "arguments", "result", "status"], _TEXT)
_CALL = _INNER_CALL | {"inner": pa.list_(pa.struct(_INNER_CALL))}
_REQUEST = {"kind": _TEXT, "broken_rubrics": pa.list_(_TEXT), "progress": _AMOUNT} | dict.fromkeys(
    ["passed", "state_ok", "fewest_turns"], _FLAG
)
_DIAGNOSTICS = [
    f"{what}_{score}" for what in ("tool", "parameter") for score in ("precision", "recall", "f1")
]
_CONVERSATION = (
    {"requests": pa.list_(pa.struct(_REQUEST)), "user_turns": _COUNT, "user_faults": pa.list_(_TEXT)}
    | {"helpfulness": _COUNT, "coherence": _COUNT, "t1_pass": _FLAG}
    | dict.fromkeys([*_DIAGNOSTICS, "output_match", "user_cost_usd", "judge_cost_usd"], _AMOUNT)
)
# UTC, but stored with no zone: DuckDB needs an extra package to hand zoned times to Python.
_AT = {"recorded_at": pa.timestamp("ms")}

SCHEMAS = {
    "turns": pa.schema(
        _KEY
        | {"turn": _COUNT, "speaker": _TEXT, "text": _TEXT, "calls": pa.list_(pa.struct(_CALL))}
        | {
            "finish": _TEXT,
            "cue": _TEXT,
            "fault": _TEXT,
            "unparsed": _FLAG,
            "reply": _TEXT,
            "served_model": _TEXT,
        }
        | _TOKENS
        | {"seconds": _AMOUNT, "gpu_seconds": _AMOUNT, "cost_usd": _AMOUNT, "charged_usd": _AMOUNT}
        | _AT
    ),
    "errors": pa.schema(
        _KEY
        | {"turn": _COUNT, "kind": _TEXT, "cause": _TEXT, "set_aside": _FLAG, "charged_usd": _AMOUNT}
        | _AT
    ),
    "episodes": pa.schema(
        _KEY
        | {"family": _TEXT, "passed": _FLAG, "state_ok": _FLAG, "trajectory_ok": _FLAG, "stop": _TEXT}
        | dict.fromkeys(["turns", "tool_calls", "code_calls", "inner_calls", "unparsed_turns"], _COUNT)
        | _TOKENS
        | {"cost_usd": _AMOUNT, "seconds": _AMOUNT, "gpu_seconds": _AMOUNT, "served_models": pa.list_(_TEXT)}
        | dict.fromkeys(["change", "missing", "unexpected", "wrong", "change_hash", "near_miss"], _TEXT)
        | {"damaged_rows": _COUNT, "undone_rows": _COUNT}
        | {"draft_submitted": _FLAG, "draft_views": _COUNT, "draft_showed_mistake": _FLAG}
        | _CONVERSATION
        | _AT
    ),
}
"""In the order in which they are written, so that an episode's turns are durable before its row is."""

_PLAIN_TURN_FIELDS = [field.name for field in fields(Turn) if field.name not in ("calls", "usage")]


def turn_row(key: EpisodeKey, number: int, turn: Turn, charged_usd: float = 0) -> Record:
    """`charged_usd` is what the budget counted: the cost, or an estimate where the usage is unknown."""
    return {
        **_stamped(key),
        **{name: getattr(turn, name) for name in _PLAIN_TURN_FIELDS},
        **{name: getattr(turn.usage, name, None) for name in _TOKENS},
        "turn": number,
        "calls": [_call_row(call) | {"inner": list(map(_call_row, call.inner))} for call in turn.calls],
        "charged_usd": charged_usd,
    }


def turn_from(row: Record) -> Turn:
    return Turn(
        **{name: row[name] for name in _PLAIN_TURN_FIELDS},
        calls=[Call(**call | {"inner": [Call(**inner) for inner in call["inner"]]}) for call in row["calls"]],
        usage=None if row["input_tokens"] is None else Usage(**{name: row[name] for name in _TOKENS}),
    )


def error_row(
    key: EpisodeKey, turn: int, kind: str, cause: str, *, charged_usd: float = 0, set_aside: bool = False
) -> Record:
    details = {"turn": turn, "kind": kind, "cause": cause, "set_aside": set_aside, "charged_usd": charged_usd}
    return _stamped(key) | details


def episode_row(key: EpisodeKey, task: Task, turns: Sequence[Turn], verdict: Verdict) -> Record:
    replies = [turn for turn in turns if turn.speaker == "agent" and turn.finish != "context"]
    calls = [call for turn in replies for call in turn.calls]
    changes = {"change": verdict.change, **vars(verdict.mismatch)}
    return {
        **_stamped(key),
        **vars(verdict),
        **verdict.measures,
        **{name: orjson.dumps(rows).decode() for name, rows in changes.items()},
        **{name: _total([getattr(turn.usage, name, None) for turn in replies]) for name in _TOKENS},
        **(_conversation(turns, verdict) if verdict.requests else {"requests": None}),
        "family": task.family,
        "turns": len(replies),
        "tool_calls": len(calls),
        "code_calls": sum(call.name == EXEC_CODE for call in calls),
        "inner_calls": sum(len(call.inner) for call in calls),
        "unparsed_turns": sum(turn.unparsed for turn in replies),
        "cost_usd": _total([turn.cost_usd for turn in replies]),
        "seconds": sum(turn.seconds for turn in turns if turn.speaker == "agent"),
        "gpu_seconds": _total([turn.gpu_seconds for turn in replies]),
        "served_models": sorted({turn.served_model for turn in replies if turn.served_model}),
    }


def _conversation(turns: Sequence[Turn], verdict: Verdict) -> Record:
    """The other columns count the agent alone."""
    bought = {
        role: [t for t in turns if t.speaker == role and t.reply is not None] for role in ("user", "judge")
    }
    return {
        **{f"{role}_cost_usd": _total([turn.cost_usd for turn in own]) for role, own in bought.items()},
        "requests": list(map(vars, verdict.requests)),
        "user_turns": len(bought["user"]),
        "user_faults": [turn.fault for turn in turns if turn.fault],
    }


def _call_row(call: Call) -> Record:
    return {name: getattr(call, name) for name in _INNER_CALL}


def _total(amounts: list[Any]) -> Any:
    """One unknown makes the total unknown: it must never pass for a zero."""
    return None if None in amounts else sum(amounts)


def _stamped(key: EpisodeKey) -> Record:
    return {**key._asdict(), "recorded_at": datetime.now(UTC).replace(tzinfo=None)}
