"""A run folder: its plan, its Parquet tables, and the one writer that adds to them."""
