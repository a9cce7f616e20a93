"""Training data from runs, and episodes for reinforcement learning."""
