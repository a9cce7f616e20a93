"""Grades language-model agents by the exact state they leave in a product's database."""
