"""Tells the user what a launch left undone, and what to do about it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ebench.store.folder import RunFolder
from ebench.sweep.lane import Lane


def shortfalls(folder: RunFolder, lanes: Sequence[Lane], halted: str | None) -> Iterator[str]:
    """Nothing if every episode that the run has planned is graded."""
    unfinished = [lane for lane in lanes if lane.graded < lane.planned]
    if halted:
        yield halted
    for lane in lanes if unfinished else ():
        if lane not in unfinished and lane.stopped and lane.stopped != halted:
            yield f"{lane.name} stopped, and so did any conversation that needs it: {lane.stopped}"
    for lane in unfinished:
        if lane.stopped and lane.stopped != halted:
            yield f"{lane.name} stopped at {lane.graded} of {lane.planned} episodes: {lane.stopped}"
        for cause, count in lane.set_aside.most_common(3):
            yield f"{lane.name}: {count} episode(s) set aside after repeated failures (see errors/): {cause:.300}"
    if unfinished:
        yield "Run the same command again to go on. Nothing that is recorded will be bought twice."
    elif folder.exists():
        missing = folder.manifest().planned_by_model()
        with folder.connect() as database:
            missing -= Counter(
                dict(database.sql("SELECT model, count(*) FROM episodes GROUP BY ALL").fetchall())
            )
        for model, count in missing.items():
            yield f"{model} lacks {count} episode(s) that an earlier launch planned. Run that command again."
