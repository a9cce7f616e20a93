"""One model's try at one task. Nothing here knows of Ray, Hydra or files."""
