"""Sends a run's numbers to Weights & Biases, from a process of its own."""
