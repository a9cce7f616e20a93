"""Models behind OpenAI-compatible HTTP endpoints."""
