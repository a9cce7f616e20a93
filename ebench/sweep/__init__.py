"""Runs a grid of episodes on Ray actors."""
