"""Serving a task to an outside agent over the Model Context Protocol."""
