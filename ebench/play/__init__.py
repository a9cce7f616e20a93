"""Trying a task by hand, one shell command at a time."""
