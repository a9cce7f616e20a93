"""The write-access ladder: which rung a model's results have earned."""
