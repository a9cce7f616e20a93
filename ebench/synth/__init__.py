"""Worlds and tasks made by models, on the sweep's own episode loop."""
