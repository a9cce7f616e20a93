"""What a test needs to keep in step with a launch that is under way, however quick or slow the machine."""

import asyncio
from pathlib import Path

from ebench.store.folder import RunFolder


async def until(condition):
    """Holds a server's reply."""
    while not condition():
        await asyncio.sleep(0.01)


def live_rows(run, query):
    """A plain glob over `turns` or `errors` can fail while a launch writes."""
    with RunFolder(Path(run)).connect() as database:
        return database.execute(query).fetchall()
