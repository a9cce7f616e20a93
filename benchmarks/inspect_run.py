"""Runs recorded episodes through Inspect: `python benchmarks/inspect_run.py EPISODES.json COUNT URL LOG_DIR`.

Its tools return recorded results and its scorer only counts calls, so it runs no database and no grader.
"""

import json
import sys
from pathlib import Path
from typing import Any

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.solver import generate, use_tools
from inspect_ai.solver._task_state import sample_state
from inspect_ai.tool import ToolDef, ToolParams

CONCURRENCY = 64


def recorded_tool(spec: dict[str, Any], results: dict[str, dict[str, str]]) -> Any:
    async def execute(**kwargs: Any) -> str:
        return results[sample_state().sample_id][json.dumps([spec["name"], kwargs], sort_keys=True)]

    fields = {name: {"description": name} | field for name, field in spec["parameters"]["properties"].items()}
    parameters = ToolParams.model_validate(spec["parameters"] | {"properties": fields})
    return ToolDef(execute, spec["name"], spec["description"], parameters, parallel=True, max_output=0)


def made_every_call() -> Any:
    async def score(state: Any, target: Any) -> Any:
        answered = sum(message.role == "tool" and not message.error for message in state.messages)
        return Score(value=int(answered == int(target.text)))

    return score


def main(path: str, count: str, url: str, log_dir: str) -> None:
    recording = json.loads(Path(path).read_text())
    episodes = recording["episodes"][: int(count)]
    results = {episode["id"]: episode["results"] for episode in episodes}
    task = Task(
        dataset=[Sample(one["request"], id=one["id"], target=str(one["calls"])) for one in episodes],
        solver=[use_tools([recorded_tool(spec, results) for spec in recording["tools"]]), generate()],
        scorer=scorer(metrics=[accuracy()])(made_every_call)(),
    )
    model = get_model("openai-api/scripted/scripted", base_url=url, api_key="none", strict_tools=False)
    [log] = eval(
        task,
        model,
        log_dir=log_dir,
        display="none",
        max_connections=CONCURRENCY,
        system_message=recording["system"],
    )
    if log.status != "success" or log.results.scores[0].metrics["accuracy"].value != 1:
        sys.exit(f"Inspect did not make every call: {log.error or log.results}")


if __name__ == "__main__":
    main(*sys.argv[1:])
