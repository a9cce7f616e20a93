"""What a reader must know before trusting a score."""

from collections.abc import Iterator, Sequence

from ebench.metrics.results import Row
from ebench.report.numbers import percent

# Above this, a server's settings are as likely a cause as the model.
SUSPICIOUS_RATE = 0.05


def is_suspicious(rate: float | None) -> bool:
    return rate is not None and rate > SUSPICIOUS_RATE


def caveats(groups: Sequence[Row]) -> Iterator[str]:
    """For the groups of one leaderboard."""
    for group in groups:
        label = group["label"]
        if not group["complete"]:
            yield f"{label} is incomplete: {group['graded']:,} of {group['planned']:,} episodes are graded."
        if is_suspicious(rate := group["limit_stop_rate"]):
            yield f"{label} stopped at a limit in {percent(rate)} of episodes. Check max_turns and token limits."
        if is_suspicious(rate := group["unparsed_rate"]):
            yield f"{label} had unparsed tool calls in {percent(rate)} of episodes. Check the server's tool parser."
        if len(served := group["served_models"]) > 1:
            yield f"The served model changed for {label}: {', '.join(served)}."
    if not all(group["complete"] for group in groups):
        yield "An incomplete score lies between two bounds, and ranks by the lower."
    if len({group["task_set"] for group in groups if group["ranked"]}) > 1:
        yield "The models were not all given the same tasks. Compare them on the tasks that all completed."
