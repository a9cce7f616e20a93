"""Bringing a product of your own: a starter domain, a world from its tables, and tasks written as files."""
