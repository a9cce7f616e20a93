"""Runs a stranger's Python in a confined process. Nothing here knows of worlds. See docs/code-mode.md."""
