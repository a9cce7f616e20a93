"""Grading a stored run again, without calling a model."""
