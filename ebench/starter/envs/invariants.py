"""Rules that every state of the world must keep. Each query lists the rows that break its rule."""

from ebench.world import Invariant

titled = Invariant("every issue has a title", "SELECT issue_id FROM issues WHERE trim(title) = ''")
